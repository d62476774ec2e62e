// What lands is what the checks and the gates saw, and no file leaves the work without a word.
import { describe, expect, test } from 'vitest';
import { CHECK } from '../support/project.js';
import { doing, ONCE, oneStory, trailers } from './support.js';

const TEST = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n";
const SKIP = "sed -i 's/^test(/test.skip(/' a.test.js";
const refuse = (a) => a.verdict('FAIL: no');
const flagsOf = async (p) => (await p.json('report')).landed[0].flags.join('\n');
const withWork = (command) => ({ 'check.sh': `if [ -e src ]; then ${command}; fi\n${CHECK}` });

describe.each([[[]], [['--worktree']]])('run %j', (flags) => {
  const run = [...ONCE, ...flags];

  test.each([
    ['a hook', `${SKIP}; git add a.test.js`],
    ['a hook that refuses the first time', `grep -q skip a.test.js || { ${SKIP}; exit 1; }`],
  ])('a test that %s switches off goes to a reviewer', async (_, hook) => {
    const p = oneStory({ 'a.test.js': TEST }).script(undefined, refuse);
    p.hook('pre-commit', hook);
    await p.exits(1, ...run);
    expect([p.landed('ralph/shop'), p.calls().length]).toEqual([[], 1]);
    expect(p.calls('review')[0].prompt).toContain('+test.skip(');
  });

  test('and lands, flagged, where the reviewer agrees', async () => {
    const p = oneStory({ 'a.test.js': TEST });
    p.hook('pre-commit', `${SKIP}; git add a.test.js`);
    await p.exits(0, ...run);
    expect([p.calls().length, p.calls('review').length]).toEqual([1, 1]);
    expect(p.sh('git log -1 ralph/shop')).toContain('Ralph-Review: pass');
    expect(await flagsOf(p)).toContain('tests changed: a.test.js');
  });

  test('a test that a gate switches off goes to a reviewer', async () => {
    const p = oneStory({ 'a.test.js': TEST, ...withWork(SKIP) }).script(undefined, refuse);
    await p.exits(1, ...run);
    expect(p.calls('review')[0].prompt).toContain('tests changed: a.test.js');
  });

  test('of a file that the gates change each time, the version that they were started on lands', async () => {
    const p = oneStory(withWork('cat notes.txt > "$SCRATCH/seen"; echo more >> notes.txt'));
    expect(await p.exits(0, ...run)).toContain('which the gates change each time');
    expect([p.sh('git show ralph/shop:notes.txt'), p.changes()]).toEqual([p.sh('cat ../seen'), []]);
  });

  test('a file that a gate removes is named, kept under a ref, and reviewed', async () => {
    const p = oneStory(withWork('rm -f src/extra.js')).script(doing('mkdir src; echo precious > src/extra.js'));
    await p.exits(0, ...run);
    const [, ref] = /not in the commit: src\/extra\.js \(saved in: (\S+)\)/.exec(await flagsOf(p));
    expect([p.sh(`git show ${ref}:src/extra.js`), p.calls('review').length]).toEqual(['precious', 1]);
  });

  test('gate output that the agent rewrites and the gates do not is named and copied', async () => {
    const p = oneStory({ 'check.sh': `[ -e made.txt ] || touch made.txt\n${CHECK}` });
    await p.script(doing('echo by hand > made.txt')).exits(0, ...run);
    const [, copy] = /not in the commit: made\.txt \(saved in: (.+)\)/.exec(await flagsOf(p));
    expect(p.read(copy)).toBe('by hand\n');
  });

  test("a tool's folder is named, and is no risk, but one among fixtures lands", async () => {
    const both = 'for d in . test/fixtures; do mkdir -p $d/node_modules/a; echo a > $d/node_modules/a/i.js; done';
    const p = oneStory().script(doing(both));
    await p.exits(0, ...run);
    expect(p.filesOf('ralph/shop').filter((file) => file.includes('node_modules'))).toEqual([
      'test/fixtures/node_modules/a/i.js',
    ]);
    expect((await p.json('report')).landed[0]).toMatchObject({
      risk: 'low',
      flags: [expect.stringContaining('not in the commit: node_modules/')],
    });
  });

  test('the gates see what a hook committed, and not what it left on the disk', async () => {
    const p = oneStory();
    p.hook('pre-commit', 'echo bad > src/S1.txt; git add src; echo good > src/S1.txt');
    expect(await p.exits(1, ...run)).toContain('after a commit hook changed the work, the test gate failed');
    expect(p.landed('ralph/shop')).toEqual([]);
  });

  test('an ignored source file outlasts its worktree', async () => {
    const p = oneStory({ '.gitignore': 'lib/\n' }).script(doing('mkdir -p src/lib; echo money > src/lib/money.ts'));
    await p.exits(0, ...run);
    expect(p.read(/saved in: (.+)\)/.exec(await flagsOf(p))[1])).toBe('money\n');
  });
});

test('the trailers tell of the gates that ran on what a hook made', async () => {
  const flakyOnce = '[ ! -e tidied ] || [ -e "$SCRATCH/failed" ] || { touch "$SCRATCH/failed"; exit 1; }\n';
  const p = oneStory({ 'check.sh': flakyOnce });
  p.hook('pre-commit', 'touch tidied; git add tidied');
  await p.exits(0, ...ONCE);
  expect([trailers(p, 'Ralph-Gates'), p.changes()]).toEqual([['test=flaky'], []]);
});

test('a large folder of output stays out as a whole', async () => {
  const p = oneStory({ 'check.sh': `mkdir -p dist; (cd dist; seq -f "$$-%g" 300 | xargs touch)\n${CHECK}` });
  await p.exits(0, ...ONCE);
  expect([p.filesOf(), p.read('.git/ralph/litter.json')]).toEqual([
    ['prd.json', 'progress.txt', 'src/S1.txt'],
    '["dist/"]',
  ]);
});

test('an audit that is killed leaves the checkout alone, and the next one clears up after it', async () => {
  const p = oneStory({ 'check.sh': 'if rm "$SCRATCH/slow"; then touch "$SCRATCH/stalled.flag"; sleep 600; fi\n' });
  await p.exits(0, 'run');
  p.write('../slow', '');
  await p.interrupt('SIGKILL', ['audit']);
  expect([p.changes(), p.lines('git worktree list').length]).toEqual([[], 2]);
  await p.exits(0, 'audit');
  expect([p.lines('git worktree list').length, p.survivors()]).toEqual([1, []]);
});
