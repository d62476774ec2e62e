// What the user does with a finished branch: check, audit, reject.
import { expect, test } from 'vitest';
import { CONFIG, plan, project, story } from '../support/project.js';
import { oneStory } from './support.js';

test('check runs every gate on the files as they are', async () => {
  const p = project({ '.ralph/config.yaml': `${CONFIG}  build: "true"\n` });
  await p.exits(0, 'check');
  p.write('src/a.txt', 'bad\n');
  expect(await p.exits(1, 'check')).toMatch(/src\/a\.txt:bad.*build/s);
  p.sh('rm -r .ralph');
  expect(await p.exits(2, 'check')).toContain('ralph init');
});

test('audit works on a bare machine with a fresh clone, and names the commit that does not hold', async () => {
  const p = project({ 'prd.json': plan([story(1), story(2, { verify: 'test -e src/S2.txt' })]) });
  await p.exits(0, 'run');
  p.sh('git rm -q src/S2.txt && git commit -q --amend --no-edit && git clone -q . ../clone');
  p.sh('rm ../bin/claude ~/.gitconfig');
  const { code, stdout } = await p.start(['audit', '--json'], { cwd: '../clone' }).done;
  const verdicts = JSON.parse(stdout).commits.map(({ story, holds }) => [story, holds]);
  expect([code, Object.fromEntries(verdicts)]).toEqual([1, { S1: true, S2: false }]);
  expect(p.lines('cd ../clone; git worktree list; git status --porcelain')).toHaveLength(1);
  await p.exits(0, 'audit', 'main..HEAD~1');
});

test('audit finds work that only passed thanks to an ignored file', async () => {
  const p = oneStory({ '.gitignore': 'local.txt\n', 'local.txt': '', 'check.sh': 'test -e local.txt\n' });
  await p.exits(0, 'run');
  expect(await p.exits(1, 'audit')).toContain('S1 does not hold');
});

test("the next plan reuses ids, and is not taken for this one's", async () => {
  const p = oneStory({ '.gitignore': 'prd.json\nprogress.txt\n' }, { verify: 'true' });
  await p.exits(0, 'run');
  p.write(
    'prd.json',
    plan([story(1, { title: 'Other work', verify: 'false', passes: true })], { branchName: 'ralph/next' }),
  );
  await p.exits(0, 'audit');
  expect(await p.exits(2, 'story', 'reject', 'S1', 'No')).toContain('No commit');
});

test('reject reverts a story in a new commit, warns of dependants, and tells the next attempt why', async () => {
  const p = project({ 'prd.json': plan([story(1), story(2, { dependsOn: ['S1'] })]) });
  await p.exits(0, 'run');
  p.sh("sed 's/Part 1/Reworded/' prd.json > new; mv new prd.json; git commit -qam reword; echo mine >> notes.txt");
  await p.exits(2, 'story', 'reject', 'S1', ' ');
  expect(await p.exits(0, 'story', 'reject', 's1', 'Use the shared writer')).toMatch(/built on it.*S2/);
  expect([p.subjects().at(-1), p.has('src/S1.txt'), p.changes()]).toEqual([
    'Revert "feat: [S1] - Part 1"',
    false,
    [' M notes.txt'],
  ]);
  await p.exits(0, 'run');
  expect(p.calls()[2].prompt).toContain('rejected an earlier implementation: Use the shared writer');
  expect(p.landed()).toEqual(['S1', 'S2', 'S1']);
});

test('reject changes nothing on a conflict', async () => {
  const p = project().script((a) => {
    a.write('notes.txt', `${a.story}\n`);
    a.finish();
  });
  await p.exits(0, 'run');
  const tip = p.sh('git rev-parse HEAD');
  expect(await p.exits(2, 'story', 'reject', 'S1', 'No')).toMatch(/conflicts.*notes\.txt.*Nothing was changed/s);
  expect([p.sh('git rev-parse HEAD'), p.changes(), await p.states()]).toEqual([tip, [], ['done', 'done']]);
});

test('a revert that cannot be finished is taken back whole', async () => {
  const p = project();
  await p.exits(0, 'run');
  p.write('.git/index.lock', '');
  expect(await p.exits(1, 'story', 'reject', 'S1', 'No')).toContain('index.lock');
  expect([p.subjects().length, p.changes(), await p.states()]).toEqual([2, [], ['done', 'done']]);
});
