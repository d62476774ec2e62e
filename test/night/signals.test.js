import { expect, test } from 'vitest';
import { CHECK, plan, project } from '../support/project.js';
import { runState, stallOnce } from './support.js';

const ONE = { 'prd.json': plan(1) };

test.for([
  ['SIGHUP', 129, 'a gate', []],
  ['SIGTERM', 143, 'a commit hook', []],
  ['SIGINT', 130, 'a review', ['--parallel', '2']],
])('%s exits %i during %s, and keeps the work', async ([signal, code, where, flags]) => {
  const p = project({ ...ONE, 'check.sh': `${where === 'a gate' ? stallOnce('test -f half.txt') : ''}${CHECK}` });
  if (where === 'a commit hook') p.hook('pre-commit', stallOnce());
  p.script(
    (a) => {
      if (a.n === 1) a.write('half.txt', '');
      a.finish();
    },
    (a) => a.stall(),
  );
  const first = await p.interrupt(signal, ['run', ...flags, ...(where === 'a review' ? ['--review', 'always'] : [])]);
  expect(first.code).toBe(code);
  expect(first.out).toContain('Go on with: ralph run');
  expect([await runState(p), await p.states(), p.survivors()]).toEqual(['interrupted', ['open'], []]);

  await p.exits(0, 'run', '--max-attempts', '1');
  expect(p.filesOf()).toEqual(['half.txt', 'prd.json', 'progress.txt', 'src/S1.txt']);
  expect(p.changes()).toEqual([]);
});

test('a second Ctrl+C does not wait for an agent that will not stop', async () => {
  const p = project(ONE).script(async (a) => {
    if (a.n > 1) return a.finish();
    process.on('SIGTERM', () => a.raise('asked'));
    a.mark();
    await a.stall();
  });
  const { child, done } = p.start(['run']);
  await p.wait('stalled');
  child.kill('SIGINT');
  await p.wait('asked');
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 130, out: expect.stringContaining('Stopped at once') });
  await p.until(() => p.survivors().length === 0);
  expect(await p.states()).toEqual(['open']);
  await p.exits(0, 'run');
  expect(p.landed()).toEqual(['S1']);
});

test('a run goes on when nobody reads its output any more', async () => {
  const p = project();
  const { child, done } = p.start(['run']);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await done).code).toBe(0);
  expect(p.landed()).toEqual(['S1', 'S2']);
});
