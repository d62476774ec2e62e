// The other ways in: the demo and the library.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { RALPH } from '../support/basics.js';
import { project } from '../support/project.js';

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

test('the library refuses what the flags would, by name, and starts nothing', () => {
  const p = project();
  p.write(
    '../use.mjs',
    `import { RalphError, run } from '${pathToFileURL(path.join(RALPH, '../index.js'))}';
    const bad = [
      { maxAttempts: NaN }, { maxIterations: '3' }, { parallel: 1.5 }, { timeout: '15m' }, { maxTime: Infinity },
      { maxCost: 0 }, { reserve: 30 }, { review: 'sometimes' }, { pick: null }, { verifyCommand: 'true' },
      { fallback: [''] }, { autoCommit: 'false' }, { prd: 7 }, { task: ['a'] }, { engine: ' ' },
      { maxcost: 5 }, { dryRun: true }, { onEvent: 'log' }, { signal: new AbortController() },
    ];
    for (const options of bad) {
      const [key] = Object.keys(options);
      const error = await run(options).catch((caught) => caught);
      const isRefused = error instanceof RalphError && error.code === 'usage' && error.message.includes(key);
      console.log(isRefused ? 'refused' : key);
    }`,
  );
  expect(new Set(p.lines('node ../use.mjs'))).toEqual(new Set(['refused']));
  expect([p.calls(), p.has('.git/ralph')]).toEqual([[], false]);
});

test('the library refuses a malformed request, and passes on a sound one', () => {
  const p = project();
  p.write(
    '../use.mjs',
    `import { steer } from '${pathToFileURL(path.join(RALPH, '../index.js'))}';
    const requests = [undefined, { kind: 'nap' }, { kind: 'say' }, { kind: 'add', story: 'S3' }, { kind: 'skip', story: 'S2' }];
    for (const request of requests) console.log(await steer(request).then(({ message }) => message, ({ code }) => code));`,
  );
  expect(p.lines('node ../use.mjs')).toEqual(['usage', 'usage', 'usage', 'usage', 'Skipped S2.']);
});

test('what a run keeps for its own resumption is not printed', async () => {
  const [first] = (await project().ralph('run', '--json')).stdout.split('\n');
  expect(Object.keys(JSON.parse(first)).sort().join(' ')).toBe(
    'at branch engineReason gates project run stories type version',
  );
});
