import { expect, test } from 'vitest';
import { catchUpOf } from '../../src/git/catch-up.ts';
import { Git } from '../../src/git/git.ts';
import { readRefs } from '../../src/git/refs.ts';
import { exec } from '../../src/sys/exec.ts';
import { plan, project } from '../support/project.js';

const STEPS = `story() { echo $1 > $1; git add -A; git commit -qm "feat: $1" -m "Ralph-Story: $1
Ralph-Run: r"; }
later() { echo $1 > $1; git add -A; git commit -qm $1; }
pushed() { git update-ref refs/remotes/origin/$1 $1; }
squash() { git switch -q main; git merge -q --squash work; }
git switch -qc work; story a; story b`;

test.each([
  ['not merged', 'git switch -q main; later c', undefined],
  ['squashed, with more in the squash', 'squash; later c; later d', 'main'],
  ['squashed with a changed file', 'squash; echo x > a; git commit -qa --no-edit', 'main'],
  ['squashed, then worked on', 'squash; git commit -qm s; git switch -q work; story c', undefined],
  ['rebased', 'git switch -q main; later c; git cherry-pick ..work; later a2', 'main'],
  ['merged and only fetched', 'squash; later c; pushed main; git reset -q --hard HEAD~', 'main'],
  ['merged while it is checked out', 'squash; later c; git switch -q work', 'main'],
  ['only on the remote', 'pushed work; git switch -q main; git branch -qD work', 'origin/work'],
  ['merged, and left on the remote', 'pushed work; squash; later c; git branch -qD work', 'main'],
  ['further on the remote', 'git switch -qc x; story c; git update-ref refs/remotes/origin/work x', 'origin/work'],
  ['reset by the user', 'pushed work; git reset -q --hard HEAD~', undefined],
])('a branch that is %s', async (_, steps, place) => {
  const p = project();
  p.sh(`set -e; ${STEPS}; ${steps}`);
  const git = new Git(p.root, p.env);
  expect((await catchUpOf(git, await readRefs(git), 'work'))?.to.name).toBe(place);
});

test('a second clone goes on with a branch that Ralph named, and the first with main once that is squashed there', async () => {
  const p = project({ 'prd.json': plan(3, { branchName: undefined }) });
  await p.ralph('run', '1');
  p.sh('git clone -qb main . ../second');
  await p.start(['run', '1'], { cwd: '../second' }).done;
  p.sh(`cd ../second; git switch -q main; git merge -q --squash ralph/shop; git commit -qm "Shop (#1)"
    echo x > hotfix; git add hotfix; git commit -qm hotfix`);
  p.sh(`git remote add origin ../second; git update-ref refs/remotes/origin/main main
    git update-ref refs/remotes/origin/ralph/shop ralph/shop; echo mine >> notes.txt`);
  expect(await p.exits(0, 'run')).toContain('ralph/shop has been merged');
  expect([p.asked(), p.has('hotfix'), p.changes()]).toEqual([['S1', 'S2', 'S3'], true, [' M notes.txt']]);
  expect(p.landed('origin/main..')).toEqual(['S3']);

  p.sh(
    'git branch -f main origin/main; git switch -q main; git merge -q --squash ralph/shop; git commit -qm "Shop (#2)"',
  );
  await p.exits(2, 'story', 'reject', 'S3', 'No');
  expect(p.landed('origin/main..ralph/shop')).toEqual(['S3']);
  expect(p.lines('git log -1 --format=%s ralph/shop')[0]).not.toMatch(/revert/i);
});

test('a time limit also ends a child that holds the pipes, as the ssh of a stalled fetch does', async () => {
  expect((await exec('sh', ['-c', 'sleep 600 & wait'], { timeoutMs: 100 })).code).toBe(-1);
});
