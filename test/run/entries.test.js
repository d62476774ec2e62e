// The other ways in: the demo and the library.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { RALPH } from '../support/scratch.js';

test('the demo catches a red gate and a false claim, and ends green', async () => {
  const p = project();
  const { code, stdout } = await p.start(['demo'], { env: { TMPDIR: p.dir } }).done;
  expect([code, p.calls(), p.changes()]).toEqual([0, [], []]);
  expect(stdout).toMatch(/scripted agent.*gate failed.*review failed.*Every story is done/s);
});

test('the library reads a plan, runs it and refuses bad options', () => {
  const p = project();
  p.write(
    '../use.mjs',
    `import { RalphError, readPlan, run, status } from '${pathToFileURL(path.join(RALPH, '../index.js'))}';
    const refusal = await run({ maxAttempts: 0 }).catch((error) => error instanceof RalphError && error.code);
    const types = [];
    const { reason, exitCode } = await run({ maxIterations: 1, onEvent: ({ type }) => types.push(type) });
    const states = (await readPlan()).stories.map(({ state }) => state);
    console.log(JSON.stringify({ refusal, reason, exitCode, types, states, done: (await status()).done }));`,
  );
  expect(JSON.parse(p.sh('node ../use.mjs'))).toEqual({
    refusal: 'usage',
    reason: 'cap',
    exitCode: 1,
    types: expect.arrayContaining(['run-started', 'activity', 'gate-ended', 'land-ended', 'run-ended']),
    states: ['done', 'open'],
    done: 1,
  });
});
