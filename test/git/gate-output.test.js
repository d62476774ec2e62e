import { expect, test } from 'vitest';
import { CHECK } from '../support/project.js';
import { giveUp, shop, workOf } from './support.js';

test('what first appears during a gate never lands, also where an agent rewrites it, or in a later run', async () => {
  const p = shop(['sh check.sh; git add -A; git commit -qm wip', 'sh check.sh'], {
    'check.sh': `touch 'ü [1].tmp'; mkdir -p coverage; date +%N > coverage/all.json\n${CHECK}`,
  });
  await p.exits(1, 'run', '1');
  await p.exits(0, 'run');
  expect([workOf(p, 'HEAD~'), workOf(p)]).toEqual([['src/S1.txt'], ['src/S2.txt']]);
  expect(p.sh('git log')).not.toContain('dirty');
  expect(p.has('coverage/all.json')).toBe(true);
});

test.each([[[]], [['--worktree']]])(
  "the agent's files land, whatever their names, as a gate formats them: %j",
  async (flags) => {
    const files = ['build/plan.js', 'coverage/policy.js', 'dist/README.md', 'reports/total.js', 'results.json'];
    const format = `for f in ${files.join(' ')}; do [ ! -e $f ] || echo formatted > $f; done`;
    const p = shop(`mkdir -p build coverage dist reports; for f in ${files.join(' ')}; do echo raw > $f; done`, {
      'check.sh': `mkdir -p coverage; date +%N > coverage/all.json; ${format}\n${CHECK}`,
    });
    await p.exits(0, 'run', ...flags);
    expect(workOf(p, 'ralph/shop')).toEqual([...files, 'src/S1.txt']);
    for (const file of files) expect(p.sh(`git show ralph/shop:${file}`)).toBe('formatted');
  },
);

test('a file that the user has deleted is litter no more', async () => {
  const p = shop(['true', 'echo real > data.json']);
  await p.exits(1, 'run', '1', '--verify-command', 'touch data.json');
  p.sh('rm data.json');
  await p.exits(0, 'run');
  expect(workOf(p)).toEqual(['data.json', 'src/S2.txt']);
});

const IGNORING = { '.gitignore': '.env\nvendor/\n', '.env': 'SECRET=1\n', 'vendor/x/y.js': 'y\n' };
const OVERWRITE = 'echo tmp > .gitignore; echo MORE=1 >> .env; mv long.txt moved.txt; echo k >> moved.txt';

test.each([[[]], [['--worktree']]])('an overwritten .gitignore lets no ignored file land: %j', async (flags) => {
  const p = shop([OVERWRITE, 'true'], {
    ...IGNORING,
    '.ralph/config.yaml': 'copy: [.env]\ncommands: {test: test -f .env}',
  });
  await p.exits(0, 'run', ...flags);
  expect(p.lines('git diff --no-renames --name-only main ralph/shop -- . ":!src" ":!pr*"')).toEqual([
    '.gitignore',
    'long.txt',
    'moved.txt',
  ]);
});

test('nor does shelving then take one away', async () => {
  const p = shop(OVERWRITE, IGNORING);
  giveUp(p);
  await p.exits(1, 'run');
  expect([p.read('.env'), p.has('vendor/x/y.js'), p.has('moved.txt')]).toEqual(['SECRET=1\nMORE=1\n', true, false]);
});

test('an edit to a file that is tracked although ignored lands, and an unignored node_modules does not', async () => {
  const p = shop('echo z >> vendor/x/y.js; mkdir -p node_modules/a; touch node_modules/a/i.js', IGNORING);
  p.sh('git add -f vendor; git commit -qm vendor');
  await p.exits(0, 'run');
  expect(workOf(p)).toEqual(['src/S1.txt', 'vendor/x/y.js']);
});

test("a make build that trips over the last one's files is judged on a clean checkout, and they are not the user's", async () => {
  const make = '#!/bin/sh\ncat src/* > all.o\ntest ! -e src/S1.txt || ln -s all.o lib.so\n';
  const p = shop('true', { '.gitignore': '*.o\n*.so\n', '.ralph/config.yaml': 'commands:\n  build: make all\n' });
  p.writeAll({ '../bin/make': make, 'all.o': 'old', 'lib.so': 'old' });
  p.script((a) => {
    a.write('all.o', 'compiled by the agent');
    a.finish();
  });
  const out = await p.exits(0, 'run', '--max-attempts', '1');
  expect([p.landed(), out.includes('kept your version')]).toEqual([['S1'], false]);
});
