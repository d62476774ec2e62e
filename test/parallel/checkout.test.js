// The user's own checkout, beside a run in worktrees.
import { expect, test } from 'vitest';
import { makeDirty, TEN_LINES, uncommitted } from '../git/support.js';
import { plan, story } from '../support/project.js';
import { leftovers, meanwhile, shop } from './support.js';

const CHAIN = [story(1), story(2, { dependsOn: ['S1'] }), story(3, { dependsOn: ['S2'] })];
const PAUSE_AT_S2 = '[ $S != S2 ] || { raise ready; await go; }';

test('a dirty checkout follows the branch, and keeps its changes', async () => {
  const p = shop(2, '[ $S = S1 ] || sed -i s/j/agent/ long.txt', { 'long.txt': TEN_LINES });
  const before = makeDirty(p);
  await p.exits(0, 'run', '--parallel', '2');
  expect(uncommitted(p)).toBe(before);
  expect([p.has('src/S1.txt'), p.read('long.txt')]).toEqual([true, expect.stringMatching(/^staged.*agent/s)]);
  expect(p.sh('git log')).not.toContain('dirty');
});

test("a story never overwrites the user's lines, or an untracked or ignored file", async () => {
  const p = shop(1, ': > .gitignore; for f in notes.txt draft secret; do echo agent > $f; done', {
    '.gitignore': 'secret\n',
  });
  p.sh('for f in notes.txt draft secret; do echo mine > $f; done');
  expect(await p.exits(0, 'run', '--parallel', '2')).toContain('your own version of draft, notes.txt, secret');
  expect(p.lines('cat notes.txt draft secret')).toEqual(['mine', 'mine', 'mine']);
  expect(p.changes()).toEqual([' M draft', ' M notes.txt', ' M secret']);
});

test('with --worktree, the user commits, pops a stash and adds a story meanwhile', async () => {
  const p = shop(CHAIN, PAUSE_AT_S2);
  p.sh('echo mine >> notes.txt; git stash -q');
  const finish = await meanwhile(p, '--worktree');
  expect(await p.states()).toEqual(['done', 'running', 'open']);
  p.sh('git stash pop -q; git commit -qam mine');
  p.write('prd.json', p.read('prd.json').replace(/\]\n}/, `, ${JSON.stringify(story(4))}]\n}`));
  await finish();
  expect(p.landed('ralph/shop').sort()).toEqual(['S1', 'S2', 'S3', 'S4']);
  expect([p.lines('git log --format=%s'), p.changes(), p.sh('git stash list')]).toEqual([
    ['mine', 'first'],
    [' M prd.json'],
    '',
  ]);
});

test.each([
  [['--parallel', '2'], 'main'],
  [['--worktree'], 'ralph/shop'],
])('with %j, the user switches to %s meanwhile', async (flags, branch) => {
  const p = shop(CHAIN, PAUSE_AT_S2);
  const finish = await meanwhile(p, ...flags);
  p.sh(`git switch -q ${branch}`);
  await finish();
  expect([p.asked(), p.landed('ralph/shop')]).toEqual([
    ['S1', 'S2', 'S3'],
    ['S1', 'S2', 'S3'],
  ]);
  expect([p.changes(), await p.states()]).toEqual([[], ['done', 'done', 'done']]);
});

test('a commit that the user makes on the branch meanwhile is built on', async () => {
  const p = shop(CHAIN, PAUSE_AT_S2);
  const finish = await meanwhile(p, '--parallel', '2');
  p.sh('echo mine >> notes.txt; git commit -qam mine');
  await finish();
  expect([p.subjects()[1], p.landed().length, p.changes()]).toEqual(['mine', 3, []]);
});

test('a merge that the user is in the middle of stops no landing', async () => {
  const p = shop(CHAIN, PAUSE_AT_S2);
  p.sh(
    'git checkout -qb other; echo a > notes.txt; git commit -qam a; git checkout -q main; echo b > notes.txt; git commit -qam b',
  );
  const finish = await meanwhile(p, '--parallel', '2');
  p.sh('git merge other; echo mine > src/S2.txt');
  expect(await finish()).toContain('your own version of src/S2.txt');
  expect([p.landed().length, p.changes()]).toEqual([3, ['UU notes.txt', ' M src/S2.txt']]);
});

test('the next runs take the state from the branch, in a worktree and then in place', async () => {
  const p = shop(3, '');
  await p.exits(1, 'run', '--worktree', '1');
  await p.exits(1, 'run', '--worktree', '1');
  expect([p.changes(), await p.states()]).toEqual([[], ['done', 'done', 'open']]);
  await p.exits(0, 'run');
  expect([p.asked(), p.landed(), p.changes()]).toEqual([['S1', 'S2', 'S3'], ['S1', 'S2', 'S3'], []]);
});

test('without a branchName, the work is found again after a run of another kind', async () => {
  const p = shop(2, '', { 'prd.json': plan(2, { branchName: undefined }) });
  p.sh('git checkout -qb topic');
  await p.exits(1, 'run', '--worktree', '--parallel', '2', '1');
  await p.exits(0, 'run', 'Something else');
  await p.exits(0, 'run', '--worktree');
  expect([p.landed('topic').length, p.landed('ralph/shop'), await p.states()]).toEqual([
    1,
    ['S1', 'S2'],
    ['done', 'done'],
  ]);
});

test('a story that the user reopened without committing is done once', async () => {
  const p = shop([story(1, { passes: true })], '');
  p.write('prd.json', plan(1));
  await p.exits(0, 'run', '--worktree');
  await p.exits(0, 'run', '--worktree');
  expect([p.asked(), await p.states()]).toEqual([['S1'], ['done']]);
  p.sh('git checkout -q prd.json; git merge -q ralph/shop');
  p.write('prd.json', plan(1));
  expect(await p.states()).toEqual(['open']);
});

test.each([
  [
    ['--parallel', '2'],
    ['--parallel', '2'],
  ],
  [['--parallel', '2'], []],
  [[], ['--worktree']],
])('work interrupted with %j goes on with %j', async (first, second) => {
  const p = shop(2, '').script((a) => {
    if (a.story === 'S2' || a.attempt > 1) return a.finish();
    a.write('half.txt', 'half\n');
    return a.stall();
  });
  expect((await p.interrupt('SIGTERM', ['run', ...first])).code).toBe(143);
  await p.exits(0, 'run', ...second);
  expect(p.landed().sort()).toEqual(['S1', 'S2']);
  expect(p.sh('git log --format=%s -- half.txt')).toBe('feat: [S1] - Part 1');
  expect([p.changes(), leftovers(p)]).toEqual([[], []]);
});

test('stories are skipped, added and rejected while agents are at work', async () => {
  const p = shop(3, '[ $S != S2 ] || await go; [ $S != S3 ] || { landed S1; raise ready; await never; }');
  const finish = await meanwhile(p, '--worktree', '--parallel', '3');
  await p.until(async () => (await p.states())[0] === 'done');
  await p.exits(0, 'story', 'skip', 'S3');
  await p.exits(0, 'story', 'reject', 'S1', 'too plain');
  await p.exits(0, 'story', 'add', 'One more');
  await p.until(() => p.calls().length === 5);
  await finish();
  expect(await p.states()).toEqual(['done', 'done', 'skipped', 'done']);
  expect(p.landed('ralph/shop').sort()).toEqual(['S1', 'S1', 'S2', 'S4']);
  expect(p.calls().findLast(({ story }) => story === 'S1').prompt).toContain('too plain');
  expect([p.sh('git branch --show-current'), p.changes(), leftovers(p)]).toEqual(['main', [], []]);
});
