import { once } from 'node:events';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { plan, story, useServer } from './support/index.js';

const fleet = useServer();

const waitsForWord = async (a) => {
  await a.wait(`go-${a.story}`);
  a.finish();
};

test('the steering commands and edits of the plan reach the workflow', async () => {
  const p = fleet({ 'prd.json': plan(3) }).script(async (a) => {
    await a.wait('go');
    a.finish();
  });
  await p.worker('ant');
  const { done } = p.launch();
  await p.until(() => p.asked().length === 1);
  await p.exits(0, 'pause');
  await p.exits(0, 'story', 'skip', 'S2');
  await p.exits(0, 'say', 'Mind the gap');
  await p.until(() => p.saw('control-received').length === 3);
  p.raise('go');
  await p.until(() => p.saw('run-paused').length === 1);

  await p.exits(0, 'story', 'add', 'Asked for');
  await p.exits(0, 'story', 'reject', 'S1', 'Too plain');
  await p.until(() => p.saw('amendment-ended').length === 2);
  expect(p.has('src/S1.txt')).toBe(false);
  const edited = JSON.parse(p.read('prd.json'));
  edited.userStories.push(story(9));
  p.write('prd.json', `${JSON.stringify(edited, null, 2)}\n`);
  await p.exits(0, 'continue');
  const { code, out } = await done;

  expect(code, out).toBe(0);
  expect(p.landed()).toEqual(['S1', 'S1', 'S3', 'S4', 'S9']);
  expect(p.calls()[1].prompt).toMatch(/Too plain/);
  expect(p.calls()[2].prompt).toContain('Mind the gap');
  expect(await p.states()).toEqual(['done', 'skipped', 'done', 'done', 'done']);
  expect(p.changes()).toEqual([]);
});

test('the run goes on without the starting machine, which catches up whenever it is asked', async () => {
  const p = fleet({ 'prd.json': plan(3) }).script(waitsForWord);
  const ant = await p.worker('ant');
  const first = p.launch();
  await p.until(() => p.asked().length === 1);
  first.child.kill('SIGHUP');
  expect((await first.done).out).toContain('goes on on the fleet');
  p.raise('go-S1');
  await p.until(() => p.asked().length === 2);

  expect(await p.json('status')).toMatchObject({ done: 1, run: { state: 'running' } });
  expect(p.read('src/S1.txt')).toBe('good\n');
  await p.exits(0, 'say', 'Nearly there');
  await p.until(() => p.saw('control-received').length === 1);
  const [holder] = fs.readdirSync(p.at('.git/ralph/lock'));
  process.kill(Number.parseInt(holder, 10), 'SIGKILL');
  p.raise('go-S2');
  p.raise('go-S3');
  await p.ended();

  // By the morning, only the remote is left.
  ant.child.kill('SIGKILL');
  await p.server.kill();
  try {
    await p.until(async () => (await p.json('status')).run.state === 'ended');
    expect(await p.json('status')).toMatchObject({ done: 3 });
  } finally {
    await p.server.up();
  }
  expect(p.calls()[2].prompt).toContain('Nearly there');
  expect(p.landed()).toEqual(['S1', 'S2', 'S3']);
  expect(p.changes()).toEqual([]);
  expect((await p.ralph('report')).out.match(/on ant/g)).toHaveLength(3);
});

const LOOKS = {
  status: (p) => p.json('status'),
  projects: async (p) => (await p.json('projects')).projects[0],
  async serve(p) {
    const [output] = await once(p.start(['serve', '--listen', ':0', '--json']).child.stdout, 'data');
    const link = new URL(JSON.parse(output).url);
    const { headers } = await fetch(link, { redirect: 'manual' });
    const cookie = headers.get('set-cookie').split(';')[0];
    return (await (await fetch(new URL('/api/projects', link), { headers: { cookie } })).json())[0];
  },
};

test.each(Object.keys(LOOKS))('with every worker gone, `ralph %s` still learns what has landed', async (look) => {
  const p = fleet({ 'prd.json': plan(2) }).script(waitsForWord);
  await p.exits(0, 'projects', 'add', 'shop', '.');
  const ant = await p.worker('ant');
  const first = p.launch();
  await p.until(() => p.asked().length === 1);
  first.child.kill('SIGHUP');
  await first.done;
  p.raise('go-S1');
  await p.until(() => p.asked().length === 2);
  ant.child.kill('SIGKILL');
  await ant.done;

  expect(await LOOKS[look](p)).toMatchObject({ done: 1, run: { state: 'running' } });
});

test('`ralph run` takes up a run that is still out, and Ctrl+C hands its work to the next run', async () => {
  const p = fleet({ 'prd.json': plan(1) }).script(async (a) => {
    if (a.read('half.txt')) return a.finish();
    a.write('half.txt', 'half\n');
    await a.stall();
  });
  await p.worker('ant');
  const first = p.launch();
  await p.wait('stalled');
  first.child.kill('SIGKILL');
  await first.done;

  expect(await p.exits(2, 'run', 'Something else')).toContain('is on a fleet');
  const second = p.start(['run']);
  await p.until(() => p.notices().some((text) => text.includes('again')));
  second.child.kill('SIGINT');
  expect((await second.done).code).toBe(130);
  expect(p.inRemote('for-each-ref refs/ralph')).toEqual([]);

  await p.exits(0, 'run', '--resume');
  expect(p.filesOf()).toContain('half.txt');
  expect(p.lines('git for-each-ref refs/ralph/work')).toEqual([]);
});

test('a worker that is told to leave hands its work on, and a commit of the user is never overwritten', async () => {
  const p = fleet({ 'prd.json': plan(1) }).script(async (a) => {
    if (a.read('half.txt')) return a.finish();
    a.write('half.txt', 'half\n');
    await a.stall();
  });
  const ant = await p.worker('ant');
  const { done } = p.launch('--max-attempts', '1');
  await p.wait('stalled');
  p.sh('echo mine >notes.txt && git commit -qam mine');
  await p.worker('bee');
  ant.child.kill();
  const { code, out } = await done;

  expect(code, out).toBe(0);
  expect(p.subjects()).toEqual(['mine']);
  expect(await p.run(2)).toContain('git pull');
  p.sh(/git pull --rebase.*/.exec(p.notices().join('\n'))[0]);
  expect(p.read('half.txt')).toBe('half\n');
  expect(await p.states()).toEqual(['done']);
});

test('a run ends when its workflow is cancelled or terminated, or is stopped with no worker there', async () => {
  const p = fleet({ 'prd.json': plan(1) }).script((a) => a.stall());
  const ant = await p.worker('ant');
  for (const [how, code] of [
    ['cancel', 130],
    ['terminate', 1],
  ]) {
    const calls = p.asked().length;
    const { done } = p.launch();
    await p.until(() => p.asked().length > calls);
    await p.handle[how]();
    expect((await done).code).toBe(code);
  }

  ant.child.kill();
  await ant.done;
  const { done } = p.launch();
  await p.until(() => p.saw('run-ended').length === 0 && p.notices().length > 0);
  await p.exits(0, 'stop', '--now');
  expect(await done).toMatchObject({ code: 1, out: expect.stringContaining('Stopped, as you asked') });
  expect(p.notices().join()).toContain('no worker goes on with the run');
  expect(p.inRemote('for-each-ref refs/ralph/fleet')).toEqual([]);
});

test('where the remote is away when the run ends, nothing is lost, and the next command catches up', async () => {
  const p = fleet({ 'prd.json': plan(1) }).script(waitsForWord);
  await p.worker('ant');
  const shim = p.gitShim('case "$*" in *push*) [ -e "$SCRATCH/go-S1.flag" ] && echo offline >&2 && exit 128;; esac');
  const { done } = p.start(['run', ...p.flags], { env: shim });
  await p.until(() => p.asked().length === 1);
  p.raise('go-S1');
  expect(await done).toMatchObject({ code: 1, out: expect.stringMatching(/cannot take it in.*offline/) });

  expect(await p.json('status')).toMatchObject({ done: 1, run: { state: 'ended' } });
  expect(p.landed()).toEqual(['S1']);
});
