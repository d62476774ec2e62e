import { expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../src/core/duration.ts';
import { deferred, outline, START, simulate, VERIFIED } from './simulation.js';

const TWO = [{ name: 'claude' }, { name: 'codex' }];
const ABC = ['A', 'B', 'C'].map((id) => outline(id));
const failing = (kind, more) => ({ ...deferred(kind, more), ms: 0 });
const pausesOf = (jobs) => jobs.slice(1).map(({ ms }, i) => (ms - jobs[i].ms) / SECOND);

test('a limit is waited out to a few seconds past its reset', async () => {
  const attempt = ({ n }) => (n === 1 ? failing('limit', { resetsAt: START + HOUR }) : VERIFIED);
  const { ending, jobs } = await simulate({ attempt, maxIterations: 1, maxAttempts: 1 });
  expect([ending.exitCode, pausesOf(jobs)]).toEqual([0, [3603]]);
});

test('a limit without a time is probed with growing pauses', async () => {
  const { jobs } = await simulate({ attempt: ({ n }) => (n < 8 ? failing('limit') : VERIFIED) });
  expect(pausesOf(jobs)).toEqual([10, 30, 90, 270, 810, 1800, 1800]);
});

test('a limit whose reset is always just ahead is not tried every few seconds all night', async () => {
  const attempt = (_, now) => failing('limit', { resetsAt: now + SECOND });
  const { jobs } = await simulate({ attempt, deadline: START + 8 * HOUR });
  expect(jobs.length).toBeLessThan(40);
});

test.for([[['outage']], [['unknown']], [['outage', 'crash']]])(
  '%j by turns: pauses grow, and six hours end it',
  async ([kinds]) => {
    const { ending, jobs, ms } = await simulate({ attempt: ({ n }) => failing(kinds[n % kinds.length]) });
    expect(pausesOf(jobs)[0]).toBeLessThan(5);
    expect(pausesOf(jobs).at(-1)).toBe(300);
    expect([ending.exitCode, Math.floor(ms / HOUR)]).toEqual([3, 6]);
  },
);

test.for([
  ['login', 1],
  ['credit', 1],
  ['missing', 1],
  ['crash', 3],
])('%s: after %i calls the fallback takes over for good, or the run ends', async ([kind, calls]) => {
  const attempt = ({ label }) => (label === 'claude' ? failing(kind) : VERIFIED);
  const alone = await simulate({ attempt });
  expect([alone.ending.exitCode, alone.jobs.length]).toEqual([3, calls]);
  const { jobs } = await simulate({ attempt, engines: TWO, stories: ABC });
  expect(jobs.map(({ label }) => label)).toEqual([...Array(calls).fill('claude'), 'codex', 'codex', 'codex']);
});

test('an unknown error is sat out twice, then the fallback works, and the engine is probed until it is back', async () => {
  const attempt = ({ label }, now) =>
    label === 'claude' && now < START + MINUTE ? failing('unknown') : { ...VERIFIED, ms: 2 * MINUTE };
  const { ending, jobs } = await simulate({ attempt, engines: TWO, stories: ABC, maxAttempts: 1 });
  expect(ending.exitCode).toBe(0);
  expect(jobs.map(({ label }) => label)).toEqual(['claude', 'claude', 'claude', 'codex', 'claude', 'claude']);
});

test.for([
  ['declined', {}, 3],
  ['unknown', { midway: true }, 8],
])('a story that is always %s %j is set aside after %i calls, and the others land', async ([kind, more, calls]) => {
  const attempt = ({ story }) => (story === 'A' ? failing(kind, more) : VERIFIED);
  const { jobs } = await simulate({ attempt, stories: ABC, maxAttempts: 1 });
  expect(jobs.map(({ story }) => story).join('')).toBe(`${'A'.repeat(calls)}BC`);
});

test('with every engine at its limit, the wait is for the first reset', async () => {
  const resets = { claude: START + 2 * HOUR, codex: START + HOUR };
  const attempt = ({ label }, now) => (now < resets[label] ? failing('limit', { resetsAt: resets[label] }) : VERIFIED);
  const { jobs } = await simulate({ attempt, engines: TWO });
  expect(jobs.map(({ label, ms }) => [label, Math.floor(ms / HOUR)]).at(-1)).toEqual(['codex', 1]);
  expect(jobs).toHaveLength(3);
});

test.for([
  ['more than the reserve is left', { used: 0.7, overage: false }, 0],
  ['less than the reserve is left', { used: 0.71, overage: false }, 60],
  ['paid overage has begun', { used: 0.5, overage: true }, 60],
])('when %s', async ([, { used, overage }, minutes]) => {
  const quota = { windows: [{ name: 'five_hour', used, resetsAt: START + HOUR }], overage };
  const { jobs } = await simulate({ attempt: () => ({ ...VERIFIED, quota }), stories: ABC, reserve: 0.3 });
  expect(Math.floor(jobs[1].ms / MINUTE)).toBe(minutes);
});

test('a wait that would end past the deadline is not begun', async () => {
  const attempt = () => failing('limit', { resetsAt: START + 2 * HOUR });
  const { ending, ms } = await simulate({ attempt, deadline: START + HOUR });
  expect([ending.reason, ending.exitCode, ms]).toEqual(['deadline', 1, 0]);
});
