import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { plan, useServer } from './support/index.js';

const fleet = useServer({ 'limit.historyCount.suggestContinueAsNew': 120 });

/** Shell, for a git shim: the call is the push that moves the run's branch, and the first of those to get here. */
const isFirstLanding = (flag) =>
  `case "$*" in *push*:refs/heads/*) mkdir "$SCRATCH/${flag}.once" 2>/dev/null;; *) false;; esac`;
const freeze = 'kill -STOP $PPID; echo $WORKER >"$SCRATCH/who"; mv "$SCRATCH/who" "$SCRATCH/frozen.flag"';
const untilThawed = 'until [ -e "$SCRATCH/thaw.flag" ]; do sleep 0.1; done';

async function crew(p, names, env) {
  p.env.RALPH_HEARTBEAT_TIMEOUT = '5s';
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await p.worker(name, [], env)])));
}

async function frozenOf(p, workers) {
  await p.wait('frozen');
  return workers[p.read('../frozen.flag').trim()];
}

test('12 stories land once each, though a worker is killed, one is frozen and thawed, and the server restarts', async () => {
  const p = fleet({ 'prd.json': plan(12) }).script(async (a) => {
    if (a.story === 'S2' && a.attempt === 1) await a.stall();
    if (a.story === 'S9') await a.wait('restarted');
    a.finish();
  });
  const shim = p.gitShim(
    `if [ -e "$SCRATCH/killed.flag" ] && ${isFirstLanding('freeze')}; then ${freeze}; ${untilThawed}; fi`,
  );
  const workers = await crew(p, ['ant', 'bee', 'cat'], shim);
  const { done } = p.launch('--parallel', '3');

  await p.wait('stalled');
  const killed = workers[p.calls().find(({ story }) => story === 'S2').env.WORKER];
  killed.child.kill('SIGKILL');
  await killed.done;
  p.raise('killed');

  const frozen = await frozenOf(p, workers);
  const before = p.landedInRemote().length;
  await p.until(() => p.landedInRemote().length > before);
  frozen.child.kill('SIGCONT');
  p.raise('thaw');

  await p.until(() => p.asked().includes('S9'));
  await p.server.kill();
  await p.server.up();
  p.raise('restarted');
  const { code, out } = await done;

  expect(code, out).toBe(0);
  const all = Array.from({ length: 12 }, (_, i) => `S${i + 1}`).sort();
  expect(p.landedInRemote().sort()).toEqual(all);
  expect(p.landed()).toEqual(p.landedInRemote());
  expect(p.lines('git rev-list --merges HEAD')).toEqual([]);
  expect(p.changes()).toEqual([]);
  expect(p.read('progress.txt').match(/Wrote S\d+/g)).toHaveLength(12);
  expect(p.notices().filter((text) => text.includes('stopped answering')).length).toBeGreaterThanOrEqual(2);
  const { stories } = await p.json('status');
  expect(stories.filter(({ state, worker, commit }) => state === 'done' && worker && commit)).toHaveLength(12);
  expect(p.mirrored()).toEqual(await p.published());

  const histories = await p.histories();
  expect(histories.length, 'it has continued as new').toBeGreaterThan(1);
  for (const history of histories) await p.replay(history);
  const tampered = histories[0].events.find((event) => event.activityTaskScheduledEventAttributes);
  tampered.activityTaskScheduledEventAttributes.activityType.name = 'land';
  await expect(p.replay(histories[0])).rejects.toThrow(/determinism/i);
});

test('the history replays when steps end while the run waits for a worker that has died', async () => {
  const p = fleet({ 'prd.json': plan(3) }).script(async (a) => {
    if (a.story === 'S2') await a.wait('go');
    a.finish();
  });
  const { done } = p.launch('--parallel', '2');
  const holder = await p.holder('4s');
  const hold = `touch "$SCRATCH/landing.flag"; ${untilThawed}`;
  await p.worker('ant', ['--slots', '2'], p.gitShim(`if ${isFirstLanding('hold')}; then ${hold}; fi`));
  await p.wait('landing');
  await p.until(() => p.saw('gate-ended').length === 2 && p.asked().length === 2);

  // A query sent now would reach the other worker after 4 s: between the two ends, before a task that has both.
  holder.kill('SIGKILL');
  await sleep(2500);
  p.raise('thaw');
  await sleep(2500);
  p.raise('go');
  const { code, out } = await done;

  expect(code, out).toBe(0);
  expect(p.landedInRemote().sort()).toEqual(['S1', 'S2', 'S3']);
  expect(p.mirrored()).toEqual(await p.published());
  for (const history of await p.histories()) await p.replay(history);
});

test('a server that was away for a while is not taken for a fleet without workers', async () => {
  const p = fleet({ 'prd.json': plan(1) }).script(async (a) => {
    await a.wait('go');
    a.finish();
  });
  const ant = await p.worker('ant');
  const { done } = p.launch();
  await p.until(() => p.saw('step-started').some(({ step }) => step === 'agent'));
  await p.server.kill();
  await p.until(() => p.notices().some((text) => text.includes('Still trying')));
  // The worker takes a moment longer to be back than the starting machine, and a task waits for it.
  ant.child.kill('SIGSTOP');
  await p.server.up();
  await p.handle.signal('control', { control: { kind: 'say', text: 'Still there?' } });
  await sleep(5000);
  ant.child.kill('SIGCONT');
  p.raise('go');

  expect((await done).code).toBe(0);
  expect(p.notices().join()).not.toContain('no worker goes on');
});

test('a landing whose worker dies right after the push is recognised, and not made again', async () => {
  const p = fleet({ 'prd.json': plan(1) });
  await crew(p, ['ant', 'bee'], p.gitShim(`if ${isFirstLanding('die')}; then real "$@"; kill -KILL $PPID; exit; fi`));
  await p.run(0);

  expect(p.notices().join()).toContain('stopped answering');
  expect(p.asked()).toEqual(['S1']);
  expect(p.landedInRemote()).toEqual(['S1']);
  expect(p.read('progress.txt').match(/Wrote S1/g)).toHaveLength(1);
  expect((await p.json('status')).stories).toMatchObject([{ state: 'done', commit: p.sh('git rev-parse HEAD') }]);
});

test('a thawed worker cannot land what the run has given up, even though the branch has not moved', async () => {
  const p = fleet({ 'prd.json': plan(1) }).script((a) =>
    a.read(`${a.env.SCRATCH}/frozen.flag`) ? a.stall() : a.finish(),
  );
  const refuse = 'case "$*" in *" commit "*) [ -e "$SCRATCH/frozen.flag" ] && echo no && exit 1;; esac';
  p.write('../home/hooks/pre-commit', '#!/bin/sh\n', 0o755);
  p.sh('git config --global core.hooksPath "$HOME/hooks"');
  const push = `real "$@"; code=$?; echo $code >"$SCRATCH/pushed.flag"; exit $code`;
  const shim = p.gitShim(`${refuse}\nif ${isFirstLanding('freeze')}; then ${freeze}; ${untilThawed}; ${push}; fi`);
  const workers = await crew(p, ['ant', 'bee'], shim);
  p.launch();

  const frozen = await frozenOf(p, workers);
  await p.wait('stalled');
  frozen.child.kill('SIGCONT');
  p.raise('thaw');
  await p.until(() => frozen.out.includes('gone on without this task') && p.saw('land-ended').length > 0);

  expect(p.saw('land-ended')).toMatchObject([{ outcome: { kind: 'failed' } }]);
  expect(p.read('../pushed.flag')).toBe('1\n');
  expect(p.landedInRemote()).toEqual([]);
});

test('a push that arrives but reports a failure lands once', async () => {
  const p = fleet({ 'prd.json': plan(1) });
  await p.worker('ant', [], p.gitShim(`if ${isFirstLanding('drop')}; then real "$@"; exit 128; fi`));
  await p.run(0);
  expect(p.landedInRemote()).toEqual(['S1']);
  expect(p.changes()).toEqual([]);
});

test('amendments whose worker dies right after the push are made once', async () => {
  const p = fleet({ 'prd.json': plan(2) }).script(async (a) => {
    await a.wait('go');
    a.finish();
  });
  const die = 'rm "$SCRATCH/die.flag" 2>/dev/null && { real "$@"; kill -KILL $PPID; exit; }';
  await crew(p, ['ant', 'bee', 'cat'], p.gitShim(`case "$*" in *push*) ${die};; esac`));
  p.launch('--parallel', '1');
  await p.until(() => p.asked().length === 1);
  await p.exits(0, 'pause');
  await p.until(() => p.saw('control-received').length === 1);
  p.raise('go');
  await p.until(() => p.saw('run-paused').length === 1);

  for (const [done, words] of [
    ['add', 'Asked for'],
    ['reject', 'S1', 'Too plain'],
  ].entries()) {
    p.raise('die');
    await p.exits(0, 'story', ...words);
    await p.until(() => p.saw('amendment-ended').length > done);
    expect(p.has('../die.flag')).toBe(false);
  }
  expect(p.saw('amendment-ended').map(({ refusal }) => refusal)).toEqual([undefined, undefined]);
  expect(await p.states()).toEqual(['open', 'open', 'open']);
  expect(p.subjects()).toEqual(['feat: [S1] - Part 1', 'Revert "feat: [S1] - Part 1"']);
});
