// Engines that cannot serve, and budgets. The schedules themselves are tested in test/core.
import { expect, test } from 'vitest';
import { CONFIG, plan, project } from '../support/project.js';
import { runState } from './support.js';

const ONE = { 'prd.json': plan(1) };
const FRUGAL = ['--max-attempts', '1', '--max-iterations', '1'];
const modelsOf = (calls) =>
  calls.map(({ argv }) => (argv.includes('--model') ? argv[argv.indexOf('--model') + 1] : ''));

async function startWaiting(p, ...args) {
  const run = p.start(['run', ...args]);
  await p.until(async () => (await runState(p)) === 'waiting');
  return run;
}

test("a reviewer's limit outlasts a kill, and costs no second implementation", async () => {
  const p = project(ONE).script(undefined, (a) => (a.n === 1 ? a.limit(3600) : a.verdict('PASS')));
  const first = await startWaiting(p, '--review', 'always');
  const { wait } = (await p.json('status')).run;
  first.child.kill('SIGKILL');
  await first.done;

  expect(await p.exits(1, 'run', '--max-time', '10m')).toContain('would pass the deadline');
  const third = await startWaiting(p, '--review', 'always', ...FRUGAL);
  expect((await p.json('status')).run.wait).toEqual(wait);
  await p.exits(0, 'continue');
  expect((await third.done).code).toBe(0);
  expect([p.calls().length, p.calls('review').length, p.landed()]).toEqual([1, 2, ['S1']]);
});

test("a command's limit outlasts a restart, but not another command in the config", async () => {
  const using = (line) => `engine_command: ${JSON.stringify(line)}\ncommands:\n  test: sh check.sh\n`;
  const limited = 'echo x >> "$SCRATCH/tries"; echo "Usage limit reached. Try again in 3 hours."; exit 1';
  const p = project({ ...ONE, '.ralph/config.yaml': using(limited) });
  for (const _ of [1, 2]) expect(await p.exits(1, 'run', '--max-time', '10m')).toContain('would pass the deadline');
  expect(p.read('../tries')).toBe('x\n');
  p.commit({ '.ralph/config.yaml': using('echo work > done.txt; echo "<promise>DONE</promise>"') });
  await p.exits(0, 'run', '--max-time', '10m', '--review', 'never');
  expect(p.landed()).toEqual(['S1']);
});

test('a fallback takes over at a limit, and hands back after the reset', async () => {
  const p = project().script(async (a) => {
    if (a.n === 1) {
      a.write('half.txt', '');
      return a.limit(3);
    }
    if (a.n === 2) await a.sleep(7000);
    a.finish();
  });
  await p.exits(0, 'run', '--fallback', 'claude:spare', '--max-attempts', '1');
  expect(modelsOf(p.calls())).toEqual(['', 'spare', '']);
  expect(p.filesOf('HEAD~')).toContain('half.txt');
});

test('agents that reach a limit together wait together, and a stop ends the wait with their work kept', async () => {
  const p = project().script((a) => {
    if (a.attempt > 1) return a.claim();
    a.work();
    a.limit(3600);
  });
  const first = await startWaiting(p, '--parallel', '2');
  await p.exits(0, 'stop');
  expect((await first.done).code).toBe(1);
  await p.exits(0, 'run', '--parallel', '2', '--fallback', 'claude:spare', '--review', 'never');
  expect(modelsOf(p.calls())).toEqual(['', '', 'spare', 'spare']);
  expect(p.lines('git ls-files src')).toEqual(['src/S1.txt', 'src/S2.txt']);
});

test('a reviewer that is logged out is replaced by the fallback, or else ends the run', async () => {
  const p = project(ONE).script(undefined, (a) =>
    a.argv.includes('spare') ? a.verdict('PASS') : a.fail(401, 'authentication_failed', 'Not logged in'),
  );
  expect(await p.exits(3, 'run', '--review', 'always')).toContain('Not logged in');
  expect(await p.states()).toEqual(['open']);
  await p.exits(0, 'run', '--review', 'always', '--fallback', 'claude:spare', ...FRUGAL);
  expect([p.calls().length, modelsOf(p.calls('review'))]).toEqual([1, ['', '', 'spare']]);
});

test('a reviewer that hangs is ended, and another is asked', async () => {
  const p = project(ONE).script(undefined, (a) => (a.n === 1 ? a.stall() : a.verdict('PASS')));
  await p.exits(0, 'run', '--review', 'always', '--idle-timeout', '5s', ...FRUGAL);
  expect([p.calls().length, p.survivors()]).toEqual([1, []]);
});

test('three crashes without a word from the model end the run, and cost the story nothing', async () => {
  const p = project(ONE).script(() => {
    console.error('Segmentation fault');
    process.exit(139);
  });
  expect(await p.exits(3, 'run', ...FRUGAL)).toContain('Segmentation fault');
  expect([p.calls().length, await p.states()]).toEqual([3, ['open']]);
});

test('the last attempt goes to the stronger model', async () => {
  const p = project({ ...ONE, '.ralph/config.yaml': `${CONFIG}last_attempt: claude:strong\n` });
  p.script((a) => (a.argv.includes('strong') ? a.finish() : a.say('Too hard.')));
  await p.exits(0, 'run');
  expect(modelsOf(p.calls())).toEqual(['', '', 'strong']);
});

test('reviews count towards --max-cost, and what has begun still lands', async () => {
  const p = project({ 'prd.json': plan(3) });
  expect(await p.exits(1, 'run', '--max-cost', '2.5', '--review', 'always')).toContain('Spent $4.00');
  expect(p.landed()).toEqual(['S1', 'S2']);
});

test('a loop stops after three iterations that change nothing, but not while the work moves', async () => {
  const p = project().script((a) => {
    if (a.n <= 3) a.write('draft.txt', `${a.n}`);
    a.say('Still at it.');
  });
  const out = await p.exits(1, 'loop', 'Mend it', '--verify-command', 'echo "failed in $$ ms"; false');
  expect(out).toContain('changed nothing');
  expect(p.calls()).toHaveLength(6);
});
