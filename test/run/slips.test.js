// What a newcomer runs into.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { plan, project } from '../support/project.js';

test.each([[[]], [['--worktree']]])('folders in place of the plan and the progress are put aside %j', async (flags) => {
  const p = project({ 'prd.json': plan(1), 'progress.txt': 'Earlier.\n' }).script((a) => {
    a.sh('for f in prd.json progress.txt; do rm $f; mkdir $f; echo inside > $f/x; done');
    a.finish();
  });
  expect(await p.exits(0, 'run', ...flags)).toMatch(/removed the folder that the agent put in place of prd\.json/);
  expect(p.filesOf('ralph/shop')).toEqual(['prd.json', 'progress.txt', 'src/S1.txt']);
  expect(p.sh('git show ralph/shop:progress.txt')).toContain('Earlier.');
  expect(p.sh('cat .git/ralph/runs/*/undone/*/prd.json.folder/x')).toBe('inside');
});

test('a link in place of the plan or the progress is not written through', async () => {
  const p = project({ 'prd.json': plan(1), '../outside.txt': 'mine\n' }).script((a) => {
    a.sh('ln -sf notes.txt prd.json; ln -sf ../outside.txt progress.txt');
    a.finish();
  });
  await p.exits(0, 'run');
  expect([p.read('notes.txt'), p.read('../outside.txt')]).toEqual(['one\n', 'mine\n']);
  expect(await p.states()).toEqual(['done']);
  expect(p.changes()).toEqual([]);
});

test("the user's own link to the plan comes back", async () => {
  const p = project({ 'prd.json': null, 'specs/shop.json': plan(1) }).script((a) => {
    a.sh('ln -sf notes.txt prd.json');
    a.finish();
  });
  p.sh('ln -s specs/shop.json prd.json && git add -A && git commit -qm link');
  await p.exits(0, 'run');
  expect([fs.readlinkSync(p.at('prd.json')), p.read('notes.txt')]).toEqual(['specs/shop.json', 'one\n']);
  expect(await p.states()).toEqual(['done']);
});

test('outside git there is no branch, whatever the plan says', async () => {
  expect((await project({}, { git: false }).json('status')).branch).toBeNull();
});

test('a loop closes with its outcome', async () => {
  const out = await project().exits(0, 'loop', 'Tidy', '--max-iterations', '1');
  expect(out).not.toContain('The run has ended');
  expect(out).toContain('Ran 1 iteration.');
});

test('the command that installs a missing engine ends its line', async () => {
  const p = project({ '.ralph/config.yaml': 'engine: amp\n' });
  expect(await p.exits(3, 'run')).toMatch(/amp is not installed\.\n.*@ampcode\/cli\n/);
  expect(await p.exits(1, 'doctor')).toMatch(/@ampcode\/cli\n {2}Or /);
});

test('a story rejected during the run that landed it starts again at attempt 1', async () => {
  const p = project().script(async (a) => {
    if (a.n === 2) {
      a.raise('second');
      await a.wait('go');
    }
    a.finish();
  });
  const { done } = p.start(['run']);
  await p.wait('second');
  await p.exits(0, 'story', 'reject', 'S1', 'Not so');
  p.raise('go');
  expect((await done).code).toBe(0);
  expect(p.calls().map(({ story, env }) => `${story} ${env.RALPH_ATTEMPT}`)).toEqual(['S1 1', 'S2 1', 'S1 1']);
});
