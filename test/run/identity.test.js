// A story keeps its identity, and a command means the story that the user saw.
import { describe, expect, test } from 'vitest';
import { steer } from '../../src/index.ts';
import { runState } from '../night/support.js';
import { plan, project, story } from '../support/project.js';

const list = (...titles) => titles.map((title) => `- [ ] ${title}\n`).join('');
const checklist = (...titles) => project({ 'prd.json': null, 'plan.md': list(...titles) });
const built = (p, branch = 'HEAD') => p.lines(`git log --reverse --format=%s main..${branch}`).map((s) => s.slice(6));
const split = (p, id, ...titles) =>
  steer({ kind: 'split', story: id, parts: titles.map((title) => ({ title })) }, { cwd: p.root });

/** The first agent waits for the flag `go`. */
async function midway(p, ...flags) {
  p.script(async (a) => {
    a.write(`src/call-${a.n}.txt`, 'good\n');
    if (a.n === 1) {
      a.raise('working');
      await a.wait('go');
    }
    a.claim();
  });
  const run = p.start(['run', ...flags]);
  await p.wait('working');
  return run;
}

describe('between runs', () => {
  test.each([
    ['a run has taken the request', true],
    ['the request still waits', false],
  ])('a retitled story stays skipped, where %s', async (_, hasRun) => {
    const p = project();
    await p.exits(0, 'story', 'skip', 'S1');
    if (hasRun) await p.exits(0, 'run');
    p.commit({ 'prd.json': p.read('prd.json').replace('Part 1', 'Something clearer') });
    expect((await p.states())[0]).toBe('skipped');
    await p.exits(0, 'run');
    expect(p.asked()).toEqual(['S2']);
  });

  test('a new plan that reuses ids inherits no skip, answer, allowed file or unfinished work', async () => {
    const p = project({ 'prd.json': plan(3) }).script((a) => {
      a.write('half.txt', '');
      return a.stall();
    });
    await p.exits(0, 'story', 'skip', 'S2');
    await p.exits(0, 'story', 'retry', 'S1', 'Use the helper', '--allow', 'check.sh');
    await p.interrupt('SIGINT');
    await p.exits(0, 'story', 'skip', 'S3');
    const titles = ['Search', 'Export', 'Print'];
    p.write('prd.json', plan(titles.map((title, i) => story(i + 1, { title, acceptanceCriteria: [`${title} it`] }))));
    p.script((a) => {
      if (a.attempt === 2 && a.story === 'S1') a.sh('echo "echo hello" >> check.sh');
      a.finish();
    });
    const out = await p.exits(0, 'run');
    expect(out).toMatch(/Shelved the last run's.*story skip S3.*no longer in the plan.*it changed a gate/s);
    expect([p.landed(), p.has('half.txt')]).toEqual([['S1', 'S2', 'S3'], false]);
    expect(p.calls()[1].prompt).not.toContain('Use the helper');
  });

  test('changes that a killed run had queued follow their stories', async () => {
    const p = checklist('Log in', 'Pay', 'Ship');
    const { child, done } = await midway(p, '--max-iterations', '9');
    await p.exits(0, 'story', 'done', '3');
    child.kill('SIGKILL');
    await done;
    p.write('plan.md', list('Log in', 'Browse', 'Pay', 'Ship it'));
    await p.exits(0, 'run');
    expect(built(p)).toEqual(['Log in', 'Browse', 'Pay']);
  });
});

describe('during a run', () => {
  test('commands that wait behind a split keep their stories, and one for the split story is refused', async () => {
    const p = checklist('Log in', 'Pay', 'Ship', 'Print');
    const { done } = await midway(p);
    await split(p, '2', 'Take cards', 'Take cash');
    await split(p, '2', 'One', 'Two');
    await p.exits(0, 'story', 'done', '3');
    await p.exits(0, 'story', 'skip', '4');
    await p.exits(0, 'story', 'add', 'Track', '--depends-on', '3');
    p.raise('go');
    expect((await done).out).toContain('Could not split 2: that story is no longer in the plan');
    expect(built(p)).toEqual(['Log in', 'Take cards', 'Take cash', 'Track']);
    expect(await p.states()).toEqual(['done', 'done', 'done', 'done', 'skipped', 'done']);
    expect(p.read('plan.md')).toMatch(/Track\n.*depends on: 4/);
  });

  test('a command during a pause means what status shows, though the file has moved on', async () => {
    const p = checklist('Log in', 'Pay', 'Ship');
    const { done } = await midway(p);
    await p.exits(0, 'pause');
    p.raise('go');
    await p.until(async () => (await runState(p)) === 'paused');
    p.write('plan.md', p.read('plan.md').replace('- [ ] Pay\n', list('Browse', 'Pay')));
    await p.exits(0, 'story', 'done', '3');
    await p.exits(0, 'continue');
    await done;
    expect(built(p)).toEqual(['Log in', 'Browse', 'Pay']);
  });

  test('unfinished work in the checkout is shelved when its story leaves the plan', async () => {
    const p = checklist('Log in', 'Pay').script(async (a) => {
      if (a.n > 1) return a.finish();
      a.write('half.txt', '');
      a.raise('working');
      await a.wait('go');
      a.say('Not yet.');
    });
    const { done } = p.start(['run']);
    await p.wait('working');
    await p.exits(0, 'pause');
    p.raise('go');
    await p.until(async () => (await runState(p)) === 'paused');
    p.write('plan.md', list('Pay'));
    await p.exits(0, 'continue');
    expect(await done).toMatchObject({ code: 0, out: expect.stringContaining('Shelved 1 file: half.txt') });
    expect([built(p), p.has('half.txt')]).toEqual([['Pay'], false]);
  });

  test.each([
    ['shifts', ['Browse', 'Log in', 'Pay'], 'Log in'],
    ['is retitled', ['Log in by mail', 'Pay'], 'Log in by mail'],
    ['is removed', ['Pay'], undefined],
  ])('work in a worktree is for no other story when its own %s', async (_, titles, owner) => {
    const p = checklist('Log in', 'Pay');
    const { done } = await midway(p, '--worktree', '--branch', 'work');
    p.write('plan.md', list(...titles));
    await p.until(async () => (await p.json('status')).stories[0].title === titles[0]);
    p.raise('go');
    expect((await done).code).toBe(0);
    expect(built(p, 'work').toSorted()).toEqual(titles.toSorted());
    expect(p.lines('git log --format=%s work -- src/call-1.txt')).toEqual(owner ? [`feat: ${owner}`] : []);
  });
});
