import { expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';

const branch = (p) => p.sh('git branch --show-current');

test.each([
  ['the default branch gets a branch beside it', 'true', [], 'ralph/shop'],
  ['another branch is worked on', 'git checkout -qb topic', [], 'topic'],
  [
    "the remote's default branch counts",
    'git branch -m dev; git update-ref refs/remotes/o/dev HEAD; git symbolic-ref refs/remotes/o/HEAD refs/remotes/o/dev',
    [],
    'ralph/shop',
  ],
  ['--branch wins', 'git checkout -qb topic', ['--branch', 'night'], 'night'],
])('without a branchName, %s', async (_, setUp, flags, expected) => {
  const p = project({ 'prd.json': plan(1, { branchName: undefined }) });
  p.sh(setUp);
  await p.exits(0, 'run', ...flags);
  expect([branch(p), p.landed()]).toEqual([expected, ['S1']]);
});

test.each(['main', 'release'])('--branch %s does not merge the current branch into it', async (name) => {
  const p = project({ 'prd.json': plan(1) });
  p.sh('git branch release; git checkout -qb topic; git commit -q --allow-empty -m unreviewed');
  await p.exits(0, 'run', '--branch', name);
  expect(p.lines(`git log --format=%s ${name}`)).toEqual(['feat: [S1] - Part 1', 'first']);
});

test('from main, the next run goes on where the branch is, and a merged branch starts afresh', async () => {
  const p = project({ 'prd.json': plan(3) });
  await p.exits(1, 'run', '1');
  p.sh('git checkout -q main; echo mine >> notes.txt');
  await p.exits(1, 'run', '1');
  expect(p.changes()).toEqual([' M notes.txt']);
  p.sh('git checkout -q main; git merge -q ralph/shop; git commit -qam mine');
  await p.exits(0, 'run');
  expect([p.asked(), p.subjects()]).toEqual([['S1', 'S2', 'S3'], ['feat: [S3] - Part 3']]);
});

const nextPlan = plan([story(1, { title: 'Cart' }), story(2, { title: 'Till' })], { branchName: 'ralph/cart' });
const PROGRESS = '## Codebase Patterns\n- use tabs\n\n## 2025-01-01 - S0\n- old news\n---\n';

test.each([[[]], [['--worktree']], [['--parallel', '2']]])(
  'a new branchName archives the previous plan: %j',
  async (flags) => {
    const p = project({ 'prd.json': plan(1), 'progress.txt': PROGRESS });
    await p.exits(0, 'run');
    p.write('prd.json', nextPlan);
    p.sh('git commit -qam next');
    await p.exits(0, 'run', ...flags);
    const [oldPlan, oldProgress] = p.lines('git ls-tree -r --name-only ralph/cart archive');
    expect(oldPlan).toMatch(/^archive\/\d{4}-\d\d-\d\d-shop\/prd\.json$/);
    expect(p.sh(`git show ralph/cart:${oldPlan}`)).toMatch(/Part 1[\s\S]*"passes": true/);
    expect(p.sh(`git show ralph/cart:${oldProgress}`)).toContain('old news');
    expect(p.sh('git show ralph/cart:progress.txt')).toContain('use tabs');
    expect(p.sh('git show ralph/cart:progress.txt')).not.toContain('old news');
    expect(p.changes()).toEqual([]);
  },
);

test("going back to an earlier plan's branch archives nothing", async () => {
  const p = project();
  await p.exits(1, 'run', '1');
  p.sh('git checkout -q main');
  p.write('prd.json', nextPlan);
  await p.exits(1, 'run', '1');
  p.sh('git checkout -q ralph/shop');
  await p.exits(0, 'run');
  expect(p.has('archive')).toBe(false);
  expect(p.read('progress.txt')).toMatch(/Wrote S1[\s\S]*Wrote S2/);
});

test('the archive of an ignored plan stays out of commits', async () => {
  const p = project({ 'prd.json': plan(1), '.gitignore': '/prd.json\n/progress.txt\n' });
  await p.exits(0, 'run');
  p.write('prd.json', nextPlan);
  await p.exits(0, 'run');
  expect(p.lines('ls archive/*')).toEqual(['prd.json', 'progress.txt']);
  expect(p.sh('git log --format= --name-only main..')).not.toContain('archive');
});
