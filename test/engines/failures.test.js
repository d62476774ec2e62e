import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../src/core/duration.ts';
import { failureOf, kindOf } from '../../src/engines/failures.ts';
import { engines } from '../../src/engines/index.ts';
import { resetTimeIn } from '../../src/engines/reset-time.ts';
import { claudeEnds, claudeSays, print, run } from './support.js';

// A Friday, two days before North America's clocks go forward.
const NOW = Date.parse('2027-03-12T12:00:00Z');

afterEach(() => vi.unstubAllEnvs());

describe('reset times', () => {
  test.each([
    ['resets 3pm (UTC)', '2027-03-12T15:00Z'],
    ['resets 10:53am (UTC)', '2027-03-13T10:53Z'],
    ['resets 11:58am (UTC)', '2027-03-12T11:58Z'],
    ['resets 12am (UTC)', '2027-03-13T00:00Z'],
    ['resets 12:30pm (UTC)', '2027-03-12T12:30Z'],
    ['resets 3pm (Europe/Paris)', '2027-03-12T14:00Z'],
    ['resets 3pm (Asia/Kathmandu)', '2027-03-13T09:15Z'],
    ['resets 3am (Pacific/Auckland)', '2027-03-12T14:00Z'],
    ['resets 3pm (America/Argentina/Buenos_Aires)', '2027-03-12T18:00Z'],
    ['resets 3pm (America/Port-au-Prince)', '2027-03-12T20:00Z'],
    ['resets 3pm (Etc/GMT+5)', '2027-03-12T20:00Z'],
    ['Your limit will reset at 9am PST.', '2027-03-12T17:00Z'],
    ['try again at 18:00 UTC+2', '2027-03-12T16:00Z'],
    ['resets Mon 9am (America/New_York)', '2027-03-15T13:00Z'],
    ['resets Mar 14, 4am (America/New_York)', '2027-03-14T08:00Z'],
    ['resets Mar 14 at 1am (America/New_York)', '2027-03-14T06:00Z'],
    ['resets tomorrow at 2pm (UTC)', '2027-03-13T14:00Z'],
    ['Your quota will reset at 2027-03-12T20:15:30+01:00', '2027-03-12T19:15:30Z'],
    ['You will regain access on 2027-04-01 at 00:00 UTC.', '2027-04-01T00:00Z'],
    ['Claude AI usage limit reached|1804860000', '2027-03-12T14:00Z'],
    ['{"type":"usage_limit_reached","resets_at":1804860000}', '2027-03-12T14:00Z'],
    ['resets 3pm NZDT', '2027-03-13T02:00Z'],
    ['resets 3pm (ACST)', '2027-03-13T05:30Z'],
    ['Retry-After: Fri, 12 Mar 2027 15:00:00 GMT', '2027-03-12T15:00Z'],
    ['Quotas reset at midnight Pacific time', '2027-03-13T08:00Z'],
    ['Usage resets when the cycle ends on 4/17/2027.', '2027-04-16T15:00Z'],
    ['try again at 11pm get more at the shop', '2027-03-12T14:00Z'],
    // Without a zone, the time is the machine's, which is in Tokyo here.
    ['or try again at 10:53 PM.', '2027-03-12T13:53Z'],
    ['try again at 10:53\u202fPM or upgrade', '2027-03-12T13:53Z'],
    ['try again at Mar 19th, 2027 9:05 AM.', '2027-03-19T00:05Z'],
  ])('%s', (message, expected) => {
    vi.stubEnv('TZ', 'Asia/Tokyo');
    expect(new Date(resetTimeIn(message, NOW))).toEqual(new Date(expected));
  });

  test.each([
    ['Suggested retry after 3600s.', HOUR],
    ['Please try again in 1h2m3.5s', HOUR + 2 * MINUTE + 3500],
    ['try again in 2 days 3 hours and 5 minutes', 51 * HOUR + 5 * MINUTE],
    ['Please retry in 250ms', 250],
    ['Kindly wait 2 minutes first', 2 * MINUTE],
    ['try again in an hour', HOUR],
    ['Retry-After: 90', 90 * SECOND],
    ['{"retry_after": 120}', 120 * SECOND],
    ['{"retryDelay": "34s"}', 34 * SECOND],
    ['{"resets_in_seconds":3600}', HOUR],
    ['It resets in 02:15:00', 2 * HOUR + 15 * MINUTE],
    ['It resets in 1h30', 90 * MINUTE],
    ['Come back in half an hour', 30 * MINUTE],
    ['Try again later, in 5 minutes', 5 * MINUTE],
    ['Try again later. Your quota resets in about 4 hours.', 4 * HOUR],
  ])('%s', (message, delay) => {
    expect(resetTimeIn(message, NOW)).toBe(NOW + delay);
  });

  test.each(['Please try again later.', 'retry 3 of 10', 'resets 27:00', 'resets Mar 1', 'try again in 900 weeks'])(
    'none in "%s"',
    (message) => expect(resetTimeIn(message, NOW)).toBeUndefined(),
  );

  test('a date in the new year is found from the old', () => {
    expect(resetTimeIn('resets Jan 2, 9am (UTC)', Date.parse('2026-12-30'))).toBe(Date.parse('2027-01-02T09:00Z'));
  });

  test('any moment of the coming day is read back from its time on a clock in any zone', () => {
    const zones = fc.constantFrom(...Intl.supportedValuesOf('timeZone'));
    const clock = (time, timeZone) => new Date(time).toLocaleTimeString('en-US', { timeZone, timeStyle: 'short' });
    const property = fc.property(zones, fc.integer({ min: 1, max: 22 * 60 }), (zone, minutes) => {
      const time = NOW + minutes * MINUTE;
      expect(resetTimeIn(`resets ${clock(time, zone)} (${zone})`, NOW)).toBe(time);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("an event's time comes before the text's, and a time that has passed is none", () => {
    const limit = (resetsAt) =>
      failureOf({ kind: 'limit', message: 'resets 3pm (UTC)', resetsAt }, engines.claude, NOW);
    expect(limit(NOW + HOUR).resetsAt).toBe(NOW + HOUR);
    expect(limit(NOW - HOUR).resetsAt).toBeUndefined();
  });
});

describe('kinds of failure', () => {
  test.each([
    ['limit', 'The monthly usage limit has been reached'],
    ['limit', 'The request was throttled by the service'],
    ['limit', 'You exceeded your current quota, please check your plan and billing. Quota exceeded for metric: x', 429],
    ['credit', 'You exceeded your current quota, please check your plan and billing details.', 429],
    ['credit', 'Execute mode and the SDK require paid credits'],
    ['login', 'OAuth token has expired'],
    ['login', 'rate limit', 401],
    ['login', 'Your account has been suspended'],
    ['outage', 'invalid api key in upstream', 502],
    ['outage', 'getaddrinfo EAI_AGAIN'],
    ['refused', "error: unknown option '--frobnicate'"],
    ['refused', 'The model `gpt-9` does not exist', 404],
    ['limit', 'You have exhausted your capacity for today'],
    ['limit', 'You are out of included usage'],
    ['limit', 'Weekly limit has been reached'],
    ['credit', 'The team is at its spending cap'],
    ['credit', 'To use this agent, upgrade to a paid plan'],
    ['login', 'The access token that was sent is invalid'],
    ['login', 'Please sign in to go on'],
    ['login', 'ACME_API_KEY is not set'],
    ['outage', 'That model is temporarily not available'],
    ['outage', 'No capacity is left in this region'],
    ['refused', 'flag provided but not defined: -fast'],
    ['too-long', 'You have reached the context limit'],
    ['declined', 'The answer was stopped by the content filter'],
    ['unknown', 'The shard is being moved.'],
    ['crash', 'thread main panicked at src/main.rs:4'],
    ['crash', 'TypeError: x is undefined at main.js:429:12'],
  ])('%s: %s', (kind, message, status) => {
    expect(kindOf({ message, status })).toBe(kind);
  });

  const TALK = "429 Too Many Requests. You've hit your usage limit, resets 11pm. Invalid API key.";
  const toolOutput = { type: 'user', message: { content: [{ type: 'tool_result', content: TALK, is_error: true }] } };

  test.each([
    ['claude', print(toolOutput, claudeSays(TALK), TALK)],
    ['claude', print(claudeSays(TALK), { type: 'result', subtype: 'error_during_execution', result: TALK })],
    ['codex', print({ type: 'item.completed', item: { type: 'agent_message', text: TALK } })],
    ['gemini', print({ type: 'message', role: 'assistant', content: TALK })],
    ['opencode', print({ type: 'text', part: { text: TALK } })],
    ['kiro', print(`> ${TALK}`)],
  ])('%s: the words of an agent or a tool are never a limit or a login', async (engine, script) => {
    expect((await run(engine, `${script}; exit 1`)).failure.kind).toBe('crash');
  });

  test.each([
    ['unknown', undefined, print({ ...claudeEnds('The shard is being moved.'), is_error: true })],
    ['unknown', true, print(claudeSays('On it.'), { ...claudeEnds('The shard is being moved.'), is_error: true })],
    ['unknown', undefined, 'echo The shard is being moved. >&2'],
    ['unknown', true, `${print(claudeSays('On it.'))}; echo Error: the shard is being moved >&2`],
    ['crash', undefined, `${print('Error: no shard', '    at a (/cli.js:1:2)', '    at b (/cli.js:3:4)')} >&2`],
    ['crash', undefined, 'echo What is --fast? >&2; exit 2'],
    ['crash', undefined, ':'],
  ])('%s, midway %s: %s', async (kind, midway, script) => {
    const { failure } = await run('claude', `${script}; exit 1`);
    expect([failure.kind, failure.midway]).toEqual([kind, midway]);
  });

  test('an agent is not told that it is inside Claude Code', async () => {
    vi.stubEnv('CLAUDECODE', '1');
    expect((await run('command', 'printenv CLAUDECODE || echo unset')).finalMessages).toEqual(['unset\n']);
  });

  test('what a killed process had on its stderr is not the reason', async () => {
    const { failure } = await run('claude', 'echo "plugin: unauthorized" >&2; kill -9 $$');
    expect(failure).toMatchObject({ kind: 'crash', message: expect.stringContaining('SIGKILL') });
  });

  test("an engine's words cannot steer a terminal", async () => {
    const { failure } = await run('claude', print({ ...claudeEnds('\x1b]0;title\x07Bad \x1b[2Jday'), is_error: true }));
    expect(failure.message).toBe('Bad day');
  });
});

test('15h30 is a time of day, unless something is that long', () => {
  const now = Date.UTC(2027, 0, 1, 9);
  expect(resetTimeIn('It resets at 15h30 UTC', now)).toBe(Date.UTC(2027, 0, 1, 15, 30));
});
