// Replays what the real CLIs printed against a scripted model server. Bulky fields and repeats are trimmed away.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { shellQuote } from '../../src/core/text.ts';
import { CLAIM, HANG, IDLE_MS, pass, startAgent, takeClock, toolsOf } from './support.js';

const FIXTURES = path.join(import.meta.dirname, 'fixtures');
const RECORDED_AT = Date.parse('2026-12-25T09:00:00Z');
const ANY = expect.stringMatching(/\S/);

const usage = (inputTokens, outputTokens, cost) => ({
  inputTokens,
  outputTokens,
  ...(cost && { costUsd: expect.closeTo(cost, 6) }),
});
const finished = (finalMessages, more) => ({ end: 'finished', finalMessages, responded: true, ...more });
const claimed = finished([CLAIM]);
const success = (spent) => ({
  ...claimed,
  conversation: ANY,
  usage: spent,
  tools: [
    ['/repo/hello.txt', true],
    ['cat hello.txt && echo shell-ok > shell.txt', true],
  ],
});
const noClaim = (ok = false) => finished(['Not finished yet.'], { tools: [[expect.stringContaining('exit 3'), ok]] });
const failed = (kind, words = /\S/, resetsAt = undefined) => ({
  end: 'failed',
  finalMessages: [],
  failure: { kind, message: expect.stringMatching(words), remedy: ANY, resetsAt },
});
/** Within a few minutes, for a time that counts from when it was read. */
const inAnHour = expect.closeTo(RECORDED_AT + 3_600_000, -5);

// A row is the recording, how the process ended, and what Ralph makes of it.
const TABLE = {
  amp: [
    ['auth-401', 1, failed('login', /Invalid or missing API key/)],
    ['not-logged-in', 'hangs', failed('login', /^No API key found[^\n]*$/)],
  ],
  claude: [
    ['success', 0, success(usage(3600, 150, 0.00756))],
    ['promise-in-tool-output', 0, noClaim()],
    ['rate-limit-recovers', 0, claimed],
    ['resume', 0, { end: 'finished', usage: usage(1200, 50, 0.00252) }],
    ['background-task', 0, finished(Array(2).fill('Left a server running.'), { usage: usage(3600, 150, 0.00756) })],
    [
      'near-limit',
      0,
      { quota: { overage: false, windows: [{ name: 'five_hour', used: 0.95, resetsAt: 1798195928000 }] } },
    ],
    ['usage-limit', 1, failed('limit', /5-hour limit/, 1798195984000)],
    ['usage-limit-api-key', 1, failed('limit')],
    ['rate-limit-long', 1, failed('limit')],
    ['billing', 1, failed('credit', /Credit balance/)],
    ['overloaded', 1, failed('outage')],
    ['connection-refused', 1, failed('outage')],
    ['auth-401', 1, failed('login')],
    ['not-logged-in', 1, { ...failed('login', /Not logged in/), responded: false }],
    ['prompt-too-long', 1, failed('too-long')],
    ['root', 1, failed('refused', /cannot be used with root/)],
    ['max-turns', 1, failed('crash', /maximum number of turns/)],
    ['sigint', 0, failed('crash')],
  ],
  codex: [
    ['success', 0, success(usage(3600, 150))],
    ['promise-in-tool-output', 0, noClaim()],
    ['rate-limit-recovers', 0, claimed],
    ['resume', 0, { end: 'finished', usage: {} }],
    ['usage-limit', 1, failed('limit', /hit your usage limit/, Date.parse('2026-12-25T10:53Z'))],
    ['rate-limit-long', 'hangs', failed('limit')],
    ['billing', 1, failed('credit')],
    ['overloaded', 1, failed('outage')],
    ['server-error', 1, failed('outage')],
    ['connection-refused', 'hangs', failed('outage')],
    ['auth-401', 1, failed('login')],
    ['not-logged-in', 1, failed('login')],
    ['prompt-too-long', 1, failed('too-long')],
    ['huge-prompt', 1, failed('too-long', /^Error/)],
    ['full-auto', 2, failed('refused', /^error: unexpected argument/)],
    ['sigterm', 1, failed('crash')],
  ],
  copilot: [
    ['success', 0, success({})],
    ['promise-in-tool-output', 0, noClaim()],
    ['rate-limit-recovers', 0, claimed],
    ['usage-limit', 1, failed('limit', /usage limit/, RECORDED_AT + 6_871_000)],
    ['rate-limit-long', 1, failed('limit', /429/, inAnHour)],
    ['billing', 1, failed('credit')],
    ['overloaded', 1, failed('outage')],
    ['connection-refused', 1, failed('outage')],
    ['auth-401', 1, failed('login')],
    ['prompt-too-long', 1, failed('too-long')],
    ['sigint-group', 0, failed('crash')],
  ],
  gemini: [
    // It reports a command that exited 3 as a success.
    ['promise-in-tool-output', 0, noClaim(true)],
    ['success', 0, success(usage(3600, 150))],
    ['rate-limit-recovers', 0, claimed],
    ['usage-limit', 173, failed('limit', /daily quota/)],
    ['rate-limit-long', 173, failed('limit', /exhausted/, inAnHour)],
    ['billing', 'hangs', failed('credit')],
    ['overloaded', 247, failed('outage')],
    ['connection-refused', 1, failed('outage')],
    ['stream-cut', 1, failed('outage')],
    ['auth-401', 145, failed('login')],
    ['not-logged-in', 41, failed('login', /^When using Gemini API/)],
    ['prompt-too-long', 144, failed('too-long')],
    ['untrusted', 55, failed('refused', /^Gemini CLI is not running in a trusted/)],
  ],
  opencode: [
    ['success', 0, success(usage(3600, 150, 0.01143))],
    ['promise-in-tool-output', 0, noClaim()],
    ['prompt-too-long-recovers', 1, claimed],
    ['usage-limit-print-logs', 'hangs', failed('limit', /rate limit/)],
    ['rate-limit-long', 'hangs', failed('outage', /stayed silent/)],
    ['billing', 1, failed('credit')],
    ['overloaded', 1, failed('outage')],
    ['connection-refused', 1, failed('outage')],
    ['auth-401', 1, failed('login')],
    ['not-logged-in', 1, failed('login')],
    ['prompt-too-long', 'hangs', failed('too-long')],
    ['unknown-model', 1, failed('refused', /Model not found: anthropic\/nope/)],
    ['permission-ask', 0, failed('crash', /permission requested/)],
  ],
  pi: [
    ['success', 0, success(usage(3600, 150, 0.01143))],
    ['promise-in-tool-output', 0, noClaim()],
    ['stream-cut', 0, claimed],
    ['usage-limit', 'hangs', failed('outage', /waiting out a limit/)],
    ['rate-limit-long', 'hangs', failed('outage', /waiting out a limit/)],
    ['billing', 0, failed('credit')],
    ['overloaded', 0, failed('outage')],
    ['connection-refused', 0, failed('outage')],
    ['auth-401', 0, failed('login')],
    ['not-logged-in', 1, failed('login')],
    ['prompt-too-long', 0, failed('too-long')],
  ],
};

/** The two streams were recorded apart. OpenCode's stderr came last, and the others' first. */
function replay(engine, recording, exit) {
  const streams = [
    ['stderr', 2],
    ['stdout', 1],
  ];
  const steps = (engine === 'opencode' ? streams.reverse() : streams).flatMap(([stream, fd]) => {
    const file = path.join(FIXTURES, engine, `${recording}.${stream}`);
    if (!fs.existsSync(file)) return [];
    const lastLine = fs.readFileSync(file, 'utf8').trim().split('\n').at(-1);
    return [`cat ${shellQuote(file)} >&${fd}`, `until_read ${shellQuote(lastLine)}`];
  });
  return [...steps, exit === 'hangs' ? HANG : `exit ${exit}`].join('\n');
}

beforeAll(() => vi.stubEnv('TZ', 'UTC'));
afterAll(() => vi.unstubAllEnvs());

const rows = Object.entries(TABLE).flatMap(([engine, cases]) => cases.map((row) => [engine, ...row]));

test.each(rows)('%s: %s (exit: %s)', async (engine, recording, exit, expected) => {
  takeClock(RECORDED_AT);
  const agent = startAgent(engine, replay(engine, recording, exit), {
    resume: recording === 'resume' ? 'c1' : undefined,
  });
  if (exit === 'hangs') await Promise.race([agent.done, agent.heard().then(() => pass(IDLE_MS))]);
  const result = { ...(await agent.done), tools: toolsOf(agent.activities) };
  expect(Object.fromEntries(Object.keys(expected).map((key) => [key, result[key]]))).toEqual(expected);
});

test('every recording is replayed', () => {
  const replayed = rows.map(([engine, recording]) => `${engine}/${recording}`);
  const recorded = fs.readdirSync(FIXTURES, { recursive: true }).flatMap((file) => /^(.*)\.std/.exec(file)?.[1] ?? []);
  expect(replayed).toEqual(expect.arrayContaining(recorded));
});
