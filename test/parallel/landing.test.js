import { expect, test } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { withoutAgent } from '../../src/git/reflog.ts';
import { refsOf } from '../git/support.js';
import { CHECK, story } from '../support/project.js';
import { leftovers, shop } from './support.js';

test('stories run at once, the longest chain first, and each commit is a tree that the gates saw', async () => {
  const stories = [story(1), story(2), story(3), story(4, { dependsOn: ['S3'] })];
  const p = shop(
    stories,
    `case $S in S1|S3) together S1 S3;; S4) test -f src/S3.txt;; esac
    printf '\\n## %s\\n- lesson of %s\\n---\\n' $S $S >> progress.txt`,
    { 'check.sh': `echo $(ls src) >> "$SCRATCH/gated"\n${CHECK}` },
  );
  await p.exits(0, 'run', '--parallel', '2');
  expect(p.asked().slice(0, 2).sort()).toEqual(['S1', 'S3']);
  expect(new Set(p.calls().map(({ env, cwd }) => `${env.RALPH_SLOT} ${cwd.at(-1)}`))).toEqual(new Set(['1 1', '2 2']));
  const commits = p.lines('git rev-list main..');
  expect([commits.length, p.calls().length]).toEqual([4, 4]);
  for (const commit of commits)
    expect(p.lines('cat ../gated')).toContain(p.sh(`echo $(git ls-tree --name-only ${commit}:src)`));
  expect(p.read('progress.txt').match(/lesson of/g)).toHaveLength(4);
  expect([p.changes(), leftovers(p)]).toEqual([[], []]);
});

test('a conflict goes to a fresh agent with its earlier work, and costs no attempt', async () => {
  const p = shop(
    2,
    'together S1 S2; [ $S = S1 ] || landed S1; echo line of $S >> notes.txt; [ $TRY = 2 ] || touch $S.first',
  );
  expect(await p.exits(0, 'run', '--parallel', '2', '--max-attempts', '1')).toContain('declares no dependencies');
  expect(p.read('notes.txt')).toBe('one\nline of S1\nline of S2\n');
  expect(p.calls()[2].prompt).toMatch(/\+line of S2/);
  expect([p.has('S2.first'), p.changes(), leftovers(p)]).toEqual([true, [], []]);
});

test('work that is green alone and red together goes back with the reason', async () => {
  const p = shop(2, 'together S1 S2; [ $S = S1 ] || landed S1; echo 300$TRY > $S.port', {
    'check.sh': 'if cat *.port | sort | uniq -d | grep .; then echo used twice; exit 1; fi',
  });
  await p.exits(0, 'run', '--parallel', '2', '--max-attempts', '1');
  expect(p.calls()[2].prompt).toContain('used twice');
  expect(p.lines('cat *.port')).toEqual(['3001', '3002']);
});

test('work is gated once where it passes on the newest tip', async () => {
  const p = shop(2, 'together S1 S2; [ $S = S1 ] || landed S1', {
    'check.sh': 'echo gated $(ls src) >> "$SCRATCH/gated"',
  });
  await p.exits(0, 'run', '--parallel', '2');
  expect(p.lines('cat ../gated')).toEqual(['gated', 'gated S1.txt', 'gated S1.txt S2.txt']);
});

test('work that is red alone costs its attempt, and is shelved alone', async () => {
  const p = shop(2, 'together S1 S2; [ $S = S1 ] || { landed S1; mkdir -p src; echo bad > src/extra; }');
  await p.exits(1, 'run', '--parallel', '2', '--max-attempts', '1');
  expect([p.calls().length, await p.states()]).toEqual([2, ['done', 'blocked']]);
  expect(p.filesOf(refsOf(p, 'shelved')[0])).toEqual(['src/S2.txt', 'src/extra']);
});

test('a blocked story is shelved, and leaves nothing to the next in its worktree', async () => {
  const stories = [story(1), story(2), story(3, { dependsOn: ['S1'] })];
  const p = shop(
    stories,
    `if [ $S = S1 ]; then touch half hidden; echo hidden > .gitignore; echo give up; else test ! -e half -a ! -e hidden; fi`,
  );
  await p.exits(1, 'run', '--worktree');
  expect(await p.states()).toEqual(['blocked', 'done', 'open']);
  expect(p.filesOf(refsOf(p, 'shelved')[0])).toEqual(['.gitignore', 'half']);
  expect([p.filesOf('ralph/shop'), leftovers(p)]).toEqual([['prd.json', 'progress.txt', 'src/S2.txt'], []]);
  expect(p.sh('git log ralph/shop')).not.toContain('dirty');
});

test.each([
  'git checkout -q ralph/shop; git add -A; git commit -qm wip',
  'git add -A; git commit -qm wip; git branch -f ralph/shop HEAD',
  'git branch -qD ralph/shop',
  'git add -A; git commit -qm wip; git push -q . HEAD:ralph/shop',
  'git add -A; git commit -qm wip; git branch -f ralph/shop HEAD; git commit -q --allow-empty -m more',
])('only Ralph moves the branch: %s', async (game) => {
  const p = shop(2, `touch $S.txt; ${game}`);
  await p.exits(0, 'run', '--worktree');
  expect(p.lines('git log --format=%s main..ralph/shop')).toEqual(['feat: [S2] - Part 2', 'feat: [S1] - Part 1']);
  expect(p.filesOf('ralph/shop')).toContain('S2.txt');
});

test("a landing in the middle of a look at the branch is not taken for an agent's doing", async () => {
  const p = shop(1, '');
  const land = () => p.sh('GIT_REFLOG_ACTION=ralph git commit -q --allow-empty -m land; git rev-parse HEAD');
  const [from, to] = [land(), land(), land()];
  const scope = { git: new Git(p.root) };
  expect(await withoutAgent(scope, { ref: 'refs/heads/main', from, to, suspect: false })).toBe(to);
});

test('a usage limit pauses every slot', async () => {
  const p = shop(3, '').script(async (a) => {
    if (a.story === 'S1' && a.attempt === 1) return a.limit(1);
    if (a.story === 'S2') await a.wait('go');
    a.finish();
  });
  const { done } = p.start(['run', '--parallel', '2', '--json']);
  await p.until(async () => (await p.json('status')).run?.wait || p.calls().length > 2);
  p.raise('go');
  const events = (await done).stdout.trim().split('\n').map(JSON.parse);
  const wait = events.find(({ type }) => type === 'wait-started');
  const later = events.filter(({ type }) => type === 'attempt-started').slice(2);
  expect(later.map(({ at }) => at >= wait.until)).toEqual([true, true]);
  expect(p.landed()).toHaveLength(3);
});
