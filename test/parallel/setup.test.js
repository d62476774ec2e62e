import { expect, test } from 'vitest';
import { leftovers, shop } from './support.js';

const READY = {
  config:
    'setup: mkdir -p deps && cp Cargo.lock deps/ && touch stray && basename "$PWD" | sed "s/.*-//" >> "$SCRATCH/setups"\ncopy: [.env, certs/*.pem]\n',
  '.gitignore': 'deps\n.env\ncerts\n',
  'Cargo.lock': 'one\n',
  'certs/a.pem': 'key\n',
  'check.sh': 'grep -q PORT .env && test -f certs/a.pem && cmp Cargo.lock deps/Cargo.lock',
};

function ready(stories, script) {
  const p = shop(stories, script, READY);
  p.sh('echo PORT=1 > ../env; ln -s ../env .env');
  return p;
}

test('the setup runs once for a worktree, and again when a lockfile has changed', async () => {
  const p = ready(4, '[ $S != S2 ] || echo two | tee Cargo.lock > deps/Cargo.lock');
  await p.exits(0, 'run', '--worktree', '--max-attempts', '1');
  expect(p.lines('cat ../setups')).toEqual(['1', '1', 'spare']);
  expect(p.sh('git diff --name-only main ralph/shop')).not.toMatch(/stray|env|certs/);
});

test("what a shelved story installed is not the next one's", async () => {
  const p = ready(2, '[ $S = S2 ] || { echo two | tee Cargo.lock > deps/Cargo.lock; echo give up; }');
  await p.exits(1, 'run', '--worktree', '--max-attempts', '1');
  expect(await p.states()).toEqual(['blocked', 'done']);
});

test('what an agent has cleaned away is supplied again', async () => {
  const p = ready(1, '[ $TRY = 2 ] || git clean -qfdx');
  await p.exits(0, 'run', '--worktree');
  expect([p.asked(), p.lines('cat ../setups')]).toEqual([
    ['S1', 'S1'],
    ['1', '1', 'spare'],
  ]);
});

test('a setup that fails stops the run before any agent, with the remedy', async () => {
  const p = shop(2, '', { config: 'setup: echo no registry; false\n' });
  const { code, out } = await p.ralph('run', '--parallel', '2');
  expect(out).toMatch(/no registry[\s\S]*Set `setup`/);
  expect([code, p.calls(), leftovers(p)]).toEqual([2, [], []]);
});

test('the opening gates run in a worktree, so that a missing file shows', async () => {
  const p = shop(1, 'touch .env', { '.gitignore': '.env\n', '.env': '', 'check.sh': 'cat .env' });
  expect(await p.exits(1, 'run', '--worktree', '--max-attempts', '1')).toContain('fails in a fresh clone');
  expect(p.calls()[0].prompt).toContain('.env: No such file');
});
