// What the crash test and the soak have in common: a project in mid-edit, and what must hold once it is finished.
import assert from 'node:assert/strict';
import { CHECK, plan, Scratch, story } from '../support/scratch.js';

const IDS = ['S1', 'S2', 'S3'];

/** Numbers from 0 up to 1, the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const usersWork = (p) => p.sh('git status --porcelain; git diff; git diff --cached; cat idea.txt');

/** Three stories, a gate that leaves a file behind, and staged, unstaged and untracked work of the user's. */
export function busyProject() {
  const p = new Scratch({
    'prd.json': plan([story(1), story(2), story(3, { dependsOn: ['S1', 'S2'] })]),
    'check.sh': `echo $$ > left-by-gate\n${CHECK}`,
    'staged.txt': 'one\n',
  });
  p.sh('echo two >> notes.txt; echo two >> staged.txt; git add staged.txt; echo mine > idea.txt');
  p.usersWork = usersWork(p);
  return p;
}

export function assertUnharmed(p) {
  assert.deepEqual(p.landed().sort(), IDS, 'each story lands exactly once');
  assert.equal(p.subjects().length, IDS.length, 'there is no other commit');
  for (const id of IDS) {
    const files = p.filesOf(p.sh(`git log --format=%H --grep='^Ralph-Story: ${id}'`));
    assert.deepEqual(files, ['prd.json', 'progress.txt', `src/${id}.txt`]);
    assert.equal(p.read('progress.txt').split(`Wrote ${id}.`).length, 2, `one progress entry for ${id}`);
  }
  assert.ok(JSON.parse(p.read('prd.json')).userStories.every(({ passes }) => passes));
  p.sh('rm -f left-by-gate');
  assert.equal(usersWork(p), p.usersWork, "the user's work is as it was");
  assert.equal(p.lines('git worktree list').length, 1, 'no worktree is left');
  assert.deepEqual(p.lines('git for-each-ref refs/ralph/work'), [], 'no work is left over');
  assert.deepEqual(p.survivors(), [], 'no process is left');
}
