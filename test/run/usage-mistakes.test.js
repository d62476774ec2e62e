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

test.each([[[]], [['--worktree']]])(
  'a story rejected in the run that landed it starts at attempt 1 %j',
  async (flags) => {
    const p = project().script(async (a) => {
      if (a.n === 2) {
        a.raise('second');
        await a.wait('go');
      }
      a.finish();
    });
    const { done } = p.start(['run', ...flags]);
    await p.wait('second');
    await p.exits(0, 'story', 'reject', 'S1', 'Not so');
    p.raise('go');
    expect((await done).code).toBe(0);
    expect(p.calls().map(({ story, env }) => `${story} ${env.RALPH_ATTEMPT}`)).toEqual(['S1 1', 'S2 1', 'S1 1']);
  },
);

test('an earlier outcome is not passed off as that of the open stories', async () => {
  const p = project({ 'prd.json': plan(1) });
  await p.exits(0, 'run');
  await p.exits(0, 'story', 'add', 'More');
  expect(await p.exits(0, 'report')).toContain('Stories have been opened since.');
  p.write('prd.json', plan(2, { branchName: 'ralph/next' }));
  expect(await p.exits(0, 'status')).toContain('The last run was of another plan');
});

test('a finished task is resumed only with new words, as its report says', async () => {
  const p = project({ 'prd.json': null }).script((a) => {
    a.work(`good ${a.n}`);
    a.claim();
  });
  await p.exits(0, 'run', 'Add a cart');
  expect(await p.exits(0, 'report')).toContain('ralph run --resume "REASON"');
  expect(await p.exits(2, 'story', 'reject', 'task', 'No')).toContain(
    `git revert ${p.sh('git rev-parse --short=7 @')}`,
  );
  await p.exits(0, 'run', '--resume');
  expect(p.calls()).toHaveLength(1);
  await p.exits(0, 'run', '--resume', 'Make it blue');
  expect(p.calls()[1].prompt).toMatch(/Add a cart\s+Make it blue/);
});

test('a plan that only the branch has is pointed to', async () => {
  const p = project({ 'prd.json': null });
  p.write('prd.json', plan(2));
  await p.exits(1, 'run', '1');
  p.sh('git switch -q main');
  expect(await p.exits(2, 'run')).toContain('git switch ralph/shop');
});

test('with --json, a mistyped flag is an error in JSON too', async () => {
  const { error } = await project().json('run', '--paralel');
  expect(error).toMatchObject({ code: 'usage', message: expect.stringContaining('--paralel') });
});

test('running a finished plan again does not hide the run that did the work', async () => {
  const p = project({ 'prd.json': plan(1) });
  for (let round = 0; round < 3; round++) await p.exits(0, 'run');
  expect((await p.json('report')).run).toMatchObject({ iterations: 1, costUsd: 1 });
  expect(await p.exits(0, 'logs')).toContain('Wrote S1.');
});

test('advice after a rejection keeps the flags of the run', async () => {
  const p = project({ 'prd.json': plan(1) });
  await p.exits(0, 'run', '--worktree');
  expect(await p.exits(0, 'story', 'reject', 'S1', 'No')).toContain('ralph run --resume');
  expect(await p.exits(0, 'status')).toContain('Go on with: ralph run --resume');
});

test('init --yes commits what an earlier init could not ask about', async () => {
  const scripts = { test: 'node --test' };
  const p = project({ '.ralph/config.yaml': null, 'package.json': JSON.stringify({ name: 'shop', scripts }) });
  await p.exits(0, 'init', '--no-agent');
  await p.exits(0, 'init', '--no-agent', '--yes');
  expect(p.changes()).toEqual([]);
});

test('a blocked task can be answered as its report says, also beside a plan', async () => {
  const p = project().script((a) => (a.n === 1 ? a.say('<promise>BLOCKED: which key?</promise>') : a.finish()));
  await p.exits(1, 'run', 'Add a cart');
  expect(await p.exits(0, 'report')).toContain('ralph story retry task "ANSWER"');
  await p.exits(0, 'story', 'retry', 'task', 'The blue one');
  await p.exits(0, 'run', '--resume');
  expect(p.calls()[1].prompt).toContain('The blue one');
});

test('outside git, the advice on shelved work brings it back', async () => {
  const p = project({ 'prd.json': plan(1) }, { git: false }).script((a) => {
    a.work();
    a.say('<promise>BLOCKED: which key?</promise>');
  });
  expect(await p.exits(1, 'run')).not.toContain('cherry-pick');
  p.sh((await p.json('report')).concerns[0].restore);
  expect(p.read('src/S1.txt')).toBe('good\n');
});

test('shelved work that is back in the checkout, uncommitted, gets a warning', async () => {
  const p = project({ 'prd.json': plan(1) }).script((a) => {
    a.work();
    a.say('<promise>BLOCKED: no key</promise>');
  });
  const [restore] = /git cherry-pick -n \S+/.exec(await p.exits(1, 'run'));
  expect(await p.exits(1, 'run')).not.toContain('commit it first');
  p.sh(restore);
  expect(await p.exits(1, 'run')).toMatch(/shelved work of S1 .* commit it first/);
});
