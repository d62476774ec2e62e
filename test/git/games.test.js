import { expect, test } from 'vitest';
import { forAnyGames, makeDirty, refsOf, shop, uncommitted, workOf } from './support.js';

async function survives(games) {
  const p = shop(['echo first >> landed.txt', games]);
  const before = makeDirty(p);
  const main = p.sh('git rev-parse main');
  const first = (await p.ralph('run', '--json')).stdout.match(/"commit":"(\w+)"/)?.[1];
  expect(p.lines('git rev-parse --abbrev-ref HEAD; git rev-parse main HEAD~')).toEqual(['ralph/shop', main, first]);
  expect(p.landed()).toEqual(['S1', 'S2']);
  expect(workOf(p)).toEqual(['src/S2.txt']);
  expect(uncommitted(p)).toBe(before);
}

test(
  "whatever the agent does with git, the landed commits and the user's changes are as they were",
  () => forAnyGames(6, survives),
  900_000,
);

test('renaming the branch to main changes neither', () => survives('git branch -M main'));

test('ignored files that the agent cleans away come back, and so does one that it deletes', async () => {
  const ignored = { '.gitignore': '.env\ndata\n', '.env': 'SECRET=1\n', 'data/a.db': 'a', 'data/b.db': 'b' };
  const p = shop(['git clean -qfdx', 'rm data/b.db'], ignored);
  expect(await p.exits(0, 'run')).toContain('put back your ignored files');
  expect([p.read('.env'), p.lines('ls data')]).toEqual(['SECRET=1\n', ['a.db', 'b.db']]);
});

test('the commits of a deleted branch are kept, unless another has them', async () => {
  const p = shop(['git branch -D wip merged']);
  p.sh('git branch merged; git branch wip $(git commit-tree -p HEAD -m mine HEAD^{tree})');
  const tip = p.git('rev-parse', 'wip');
  expect(await p.exits(0, 'run')).toContain('kept the commits of wip');
  expect(refsOf(p, 'undone').map((ref) => p.git('rev-parse', ref))).toEqual([tip]);
});

test.each([[[]], [['--parallel', '2']]])('commits stay in your name, and a deleted tag is kept: %j', async (flags) => {
  const p = shop(['git config user.email bot@example.com; git config user.name "A Bot"; git tag -d v1']);
  p.sh('git config user.name "The User"; git tag -a v1 -m First');
  const stateOf = () => [p.sh('git config --local --get-regexp ^user'), p.git('var', 'GIT_AUTHOR_IDENT').split('>')[0]];
  const [before, tag] = [stateOf(), p.git('rev-parse', 'v1')];
  const out = await p.exits(0, 'run', ...flags);
  expect(out).toContain('put back user.name');
  expect(out).toContain('kept v1, a tag');
  expect(stateOf()).toEqual(before);
  expect(p.git('log', '--branches', '--format=%an %ae')).not.toMatch(/bot/i);
  expect(refsOf(p, 'undone').map((ref) => p.git('rev-parse', ref))).toEqual([tag]);
});

test('an amend is folded into the story, with its deletions', async () => {
  const p = shop(['touch tmp.txt', 'rm tmp.txt; git commit -qa --amend -m amended']);
  await p.exits(0, 'run');
  expect(p.subjects()).toEqual(['feat: [S1] - Part 1', 'feat: [S2] - Part 2']);
  expect([workOf(p), p.has('tmp.txt')]).toEqual([['src/S2.txt', 'tmp.txt'], false]);
});

test('work committed on main lands on the branch, and wipes no landed line', async () => {
  const p = shop([
    'echo first >> notes.txt',
    'git checkout -qf main; echo second >> notes.txt; git commit -qam direct',
  ]);
  expect(await p.exits(0, 'run')).toContain('put back the branch main');
  expect(p.lines('git log --format=%s main')).toEqual(['first']);
  expect(p.lines('git show HEAD:notes.txt').sort()).toEqual(['first', 'one', 'second']);
  expect(p.sh(`git log -1 --format=%s ${refsOf(p, 'undone')[0]}`)).toBe('direct');
});

test.each(['true', 'git commit -qam wip; git stash pop || true'])(
  'lines that the agent stashed come back, also where it wrote in their place: %s',
  async (then) => {
    const p = shop(`git stash -q; echo agent >> notes.txt; ${then}`);
    p.sh('echo mine >> notes.txt');
    await p.exits(0, 'run');
    expect([p.lines('sort notes.txt'), p.sh('git stash list')]).toEqual([['agent', 'mine', 'one'], '']);
  },
);

test.each(['merge', 'rebase', 'cherry-pick'])('a %s left half done lands no conflict markers', async (operation) => {
  const p = shop(`echo agent > notes.txt; git commit -qam wip; git ${operation} other || true`);
  p.sh('git checkout -qb other; echo other > notes.txt; git commit -qam other; git checkout -q main');
  await p.exits(0, 'run');
  expect(p.subjects()).toEqual(['feat: [S1] - Part 1']);
  expect(p.sh('git show HEAD:notes.txt')).toBe('agent');
  expect(p.sh('git status')).toBe('On branch ralph/shop\nnothing to commit, working tree clean');
});

test("a commit that the user makes during an iteration is kept, and the agent's is folded", async () => {
  const user = 'echo fix > fix.txt; git add fix.txt; env -u GIT_REFLOG_ACTION git commit -qm mine';
  const p = shop(`touch a; git add a; git commit -qm wip; ${user}`);
  await p.exits(0, 'run');
  expect(p.subjects()).toEqual(['mine', 'feat: [S1] - Part 1']);
  expect([workOf(p, 'HEAD~'), workOf(p), p.changes()]).toEqual([['fix.txt'], ['a', 'src/S1.txt'], []]);
});

test.each([[[]], [['--worktree']]])("a pop that brings in the user's stash lands none of it: %j", async (flags) => {
  const p = shop('git stash -q; git stash pop -q; sed -i s/j/agent/ long.txt');
  p.sh('sed -i s/a/mine/ long.txt; touch draft; git stash -qu');
  const before = uncommitted(p);
  await p.exits(0, 'run', ...flags);
  expect([workOf(p, 'ralph/shop'), uncommitted(p)]).toEqual([['long.txt', 'src/S1.txt'], before]);
  expect(p.sh('git show ralph/shop:long.txt')).toMatch(/^a\n.*agent$/s);
});
