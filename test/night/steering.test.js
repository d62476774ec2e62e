import { describe, expect, test } from 'vitest';
import { plan, project, story } from '../support/project.js';
import { MODES, runState } from './support.js';

const CHAIN = plan([story(1), story(2, { dependsOn: ['S1'] })]);

/** A run whose first agent has done half its work, and waits for the flag `go`. */
async function midway(flags, files = { 'prd.json': CHAIN }) {
  const p = project(files).script(async (a) => {
    if (a.n === 1) {
      a.write('half.txt', '');
      a.raise('working');
      await a.wait('go');
    }
    a.finish();
  });
  const run = p.start(['run', ...flags]);
  await p.wait('working');
  return { p, ...run };
}

describe.for(MODES)('%s', ([, flags]) => {
  test('stop --now keeps the work, and the story that was just added', async () => {
    const { p, done } = await midway(flags);
    await p.exits(0, 'story', 'add', 'One more', '--depends-on', 'S2');
    await p.exits(0, 'stop', '--now');
    expect((await done).code).toBe(1);
    expect([await p.states(), p.survivors()]).toEqual([['open', 'open', 'open'], []]);

    await p.exits(0, 'run', ...flags);
    expect(p.landed()).toEqual(['S1', 'S2', 'S3']);
    expect(p.filesOf('HEAD~2')).toContain('half.txt');
  });

  test('story done ends the agent on that story, shelves its work, and lets the next one start', async () => {
    const { p, done } = await midway(flags);
    await p.exits(0, 'story', 'done', 'S1');
    expect((await done).code).toBe(0);
    expect([p.landed(), await p.states(), p.changes()]).toEqual([['S2'], ['done', 'done'], []]);
    expect(p.filesOf(p.sh('git for-each-ref --format="%(refname)" refs/ralph/shelved'))).toEqual(['half.txt']);
  });

  test('during a pause, the user rejects a story that had one attempt, and edits the plan', async () => {
    const { p, done } = await midway([...flags, '--max-attempts', '1']);
    await p.exits(0, 'pause');
    p.raise('go');
    await p.until(async () => (await runState(p)) === 'paused');
    await p.exits(0, 'story', 'reject', 'S1', 'Wrong colour');
    await p.until(async () => (await p.states())[0] !== 'done');
    p.write('prd.json', plan([...JSON.parse(p.read('prd.json')).userStories, story(3, { dependsOn: ['S2'] })]));
    await p.exits(0, 'continue');

    expect(await done).toMatchObject({ code: 0 });
    expect(p.asked()).toEqual(['S1', 'S1', 'S2', 'S3']);
    expect(p.calls()[1].prompt).toContain('Wrong colour');
  });
});

test('a skipped story stays skipped until it is retried', async () => {
  const { p, done } = await midway([], { 'prd.json': plan(2) });
  await p.exits(0, 'story', 'skip', 'S1');
  expect((await done).code).toBe(0);
  expect(p.filesOf()).not.toContain('half.txt');
  await p.exits(0, 'run');
  expect(await p.states()).toEqual(['skipped', 'done']);

  await p.exits(0, 'story', 'retry', 'S1', 'Use the helper');
  await p.exits(0, 'run');
  expect(p.landed()).toEqual(['S2', 'S1']);
  expect(p.calls().at(-1).prompt).toMatch(/Use the helper/);
});

test('after a kill, requests reach the next run, which is not paused', async () => {
  const { p, child, done } = await midway([], { 'prd.json': plan(3) });
  await p.exits(0, 'pause');
  child.kill('SIGKILL');
  await done;
  await p.until(() => p.survivors().length === 0);
  await p.exits(0, 'say', 'Mind the gap');
  await p.exits(0, 'story', 'done', 'S2');
  await p.exits(0, 'story', 'skip', 'S3');
  await p.exits(0, 'story', 'add', 'One more');
  expect((await p.states()).slice(0, 3)).toEqual(['open', 'done', 'skipped']);

  await p.exits(0, 'run');
  expect(p.landed()).toEqual(['S1', 'S4']);
  expect(p.calls().at(-1).prompt).toContain('Mind the gap');
});

test('a note that is left after a task reaches a run of the plan', async () => {
  const p = project({ 'prd.json': plan(1) });
  await p.exits(0, 'run', 'Tidy up');
  await p.exits(0, 'say', 'Mind the gap');
  await p.exits(0, 'run');
  expect(p.calls()[1].prompt).toContain('Mind the gap');
});
