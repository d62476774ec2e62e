import { expect, test } from 'vitest';
import { HOUR } from '../../src/core/duration.ts';
import { initialState } from '../../src/core/fold.ts';
import { memoryFor, memoryOf } from '../../src/core/memory.ts';
import { deferred, FAILED, START, simulate, startOf } from './simulation.js';

test('the next run tries a blocked story afresh, and knows why it failed', async () => {
  const { state } = await simulate({ attempt: () => FAILED });
  const { jobs } = await simulate({ memory: memoryOf(state) });
  expect(jobs).toMatchObject([{ attempt: 1, failure: FAILED.failure }]);
});

test.for([
  ['a limit outlasts a restart', deferred('limit', { resetsAt: START + HOUR }), HOUR + 3000],
  ['a lost login does not', deferred('login'), 0],
])('%s', async ([, outcome, wait]) => {
  const { state } = await simulate({ attempt: () => outcome, deadline: START + 5000 });
  expect((await simulate({ memory: memoryOf(state) })).jobs[0].ms).toBe(wait);
});

test('a claim goes with its work', async () => {
  const { state } = await simulate({ attempt: () => ({ ...deferred('login'), claim: { complete: true } }) });
  const claimWith = (held) => initialState(startOf({ memory: memoryOf(state), held })).stories[0].claim;
  expect([claimWith('A'), claimWith(undefined)]).toEqual([{ complete: true }, undefined]);
});

test('a conversation is continued once, by the first call that gets through', async () => {
  const attempt = ({ n }) => (n === 1 ? deferred('outage') : FAILED);
  const { jobs } = await simulate({ attempt, conversation: 'talk' });
  expect(jobs.map(({ conversation }) => conversation)).toEqual(['talk', 'talk', undefined, undefined]);
});

test("one command's limit does not hold up another", () => {
  const engines = ['command', 'claude'].map((engine) => ({
    engine,
    failure: { kind: 'limit', resetsAt: 1 },
    until: 1,
  }));
  const last = { ...initialState(startOf({})), engines, settings: { engineCommandDigest: 'one' } };
  const limited = (engineCommandDigest) => memoryFor(last, { engineCommandDigest }).engines.map(({ engine }) => engine);
  expect([limited('one'), limited('other')]).toEqual([['command', 'claude'], ['claude']]);
});
