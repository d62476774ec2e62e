import { beforeEach, describe, expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../src/core/duration.ts';
import { isAlive } from '../sys/support.js';
import {
  AWAIT_RELEASE,
  CLAIM,
  claudeEnds,
  claudeSays,
  HANG,
  IDLE_MS,
  pass,
  print,
  run,
  startAgent,
  takeClock,
} from './support.js';

const WORKING = print(claudeSays('Working.'));
const CLAIMING = print(claudeSays(CLAIM), claudeEnds(CLAIM));

const retry = (status, error, delayMs = 500) => ({
  type: 'system',
  subtype: 'api_retry',
  error_status: status,
  error,
  retry_delay_ms: delayMs,
});

/** What comes of an agent that prints this, and is then silent for `ms`. */
async function silentFor(ms, engine, script, options) {
  const agent = startAgent(engine, `${script}\n${HANG}`, options);
  await agent.heard();
  pass(ms);
  return agent.done;
}

/** What comes of an agent that prints `before`, is silent for `ms`, and then prints `after`. */
async function pausedFor(ms, engine, before, after) {
  const agent = startAgent(engine, [before, AWAIT_RELEASE, after].join('\n'));
  await agent.heard();
  pass(ms);
  agent.release();
  return agent.done;
}

beforeEach(() => takeClock());

describe('timeouts', () => {
  test('silence after the model has spoken is idleness, and all that the agent started is ended', async () => {
    const agent = startAgent('claude', `sleep 600 & echo $! > child\n${WORKING}\n${HANG}`);
    await agent.heard();
    pass(IDLE_MS);
    expect(await agent.done).toMatchObject({ end: 'idle', responded: true, finalMessages: [] });
    expect(['pid', 'child'].map((file) => isAlive(Number(agent.read(file))))).toEqual([false, false]);
  });

  test('silence before the model has spoken is an outage', async () => {
    const result = await silentFor(IDLE_MS, 'claude', print({ type: 'system', subtype: 'init' }));
    expect(result).toMatchObject({ end: 'failed', responded: false, failure: { kind: 'outage' } });
  });

  test('output starts the idle time again', async () => {
    const script = [WORKING, AWAIT_RELEASE, 'echo AGAIN', AWAIT_RELEASE, CLAIMING];
    const agent = startAgent('claude', script.join('\n'));
    await agent.heard();
    pass(IDLE_MS * 0.75);
    agent.release();
    await agent.heard('AGAIN');
    pass(IDLE_MS * 0.75);
    agent.release();
    expect(await agent.done).toMatchObject({ end: 'finished', finalMessages: [CLAIM] });
  });

  test('a claim that no end event confirms does not outlast the timeout', async () => {
    const result = await silentFor(MINUTE, 'claude', print(claudeSays(CLAIM)), { timeoutMs: MINUTE });
    expect(result).toMatchObject({ end: 'timeout', finalMessages: [] });
  });

  test('a timeout longer than a timer can hold does not fire at once', async () => {
    const forEver = { timeoutMs: 2000 * HOUR, idleTimeoutMs: 2000 * HOUR };
    expect((await run('claude', `sleep 0.1\n${CLAIMING}`, forEver)).end).toBe('finished');
  });

  test('an abort ends the agent, and one that came earlier starts none', async () => {
    const agent = startAgent('claude', `${WORKING}\n${HANG}`);
    await agent.heard();
    agent.abort();
    expect((await agent.done).end).toBe('aborted');

    const late = startAgent('claude', CLAIMING, { signal: AbortSignal.abort() });
    expect((await late.done).end).toBe('aborted');
    expect(late.read('calls')).toBe('');
  });
});

describe('lingering', () => {
  const opencodeStops = (text) =>
    print({ type: 'step_start' }, { type: 'text', part: { text } }, { type: 'step_finish', part: { reason: 'stop' } });

  test.each([
    ['claude', CLAIMING],
    ['opencode', opencodeStops(CLAIM)],
    ['copilot', print({ type: 'assistant.message', data: { content: CLAIM } })],
    ['kiro', print(`> ${CLAIM}`)],
    ['command', print(CLAIM)],
  ])('%s is ended ten seconds after its claim, which counts', async (engine, script) => {
    const { end, finalMessages } = await silentFor(10 * SECOND, engine, script);
    expect(end).toBe('finished');
    expect(finalMessages).toEqual([expect.stringContaining(CLAIM)]);
  });

  test('an agent that ended its turn without a claim may wait for its background task', async () => {
    const result = await pausedFor(5 * MINUTE, 'claude', print(claudeEnds('The build is running.')), CLAIMING);
    expect(result.finalMessages).toEqual(['The build is running.', CLAIM]);
  });

  test('a final message without a claim still counts once the agent has been idle', async () => {
    const result = await silentFor(IDLE_MS, 'claude', print(claudeEnds('Half done.')));
    expect(result).toMatchObject({ end: 'finished', finalMessages: ['Half done.'] });
  });

  test('a claim outlives any number of later turns, and a limit in the last', async () => {
    const later = Array.from({ length: 40 }, () => claudeEnds('The task ended.'));
    const limit = { ...claudeEnds('Limit'), is_error: true, api_error_status: 429 };
    const result = await run('claude', `${print(claudeEnds(CLAIM), ...later, limit)}; exit 1`);
    expect(result.end).toBe('finished');
    expect(result.finalMessages).toContain(CLAIM);
  });
});

describe('retries', () => {
  const badKey = retry(401, 'authentication_failed');
  const reconnecting = print({ type: 'error', message: 'Reconnecting... 1/5 (last status: 429 Too Many Requests)' });
  const codexClaims = print(
    { type: 'item.completed', item: { type: 'agent_message', text: CLAIM } },
    { type: 'turn.completed' },
  );

  test('a bad key is not retried for minutes', async () => {
    const result = await run('claude', `${print(badKey, badKey, badKey)}\n${HANG}`);
    expect(result.failure).toMatchObject({ kind: 'login', remedy: expect.stringContaining('claude auth login') });
  });

  test('refusals that the agent recovers from do not add up', async () => {
    const result = await pausedFor(SECOND, 'claude', print(badKey, badKey, claudeSays('On.'), badKey), CLAIMING);
    expect(result.end).toBe('finished');
  });

  test('a long pause is handed to Ralph, with its end', async () => {
    const { failure } = await run('claude', `${print(retry(429, 'rate_limit', HOUR))}\n${HANG}`);
    expect(failure).toMatchObject({ kind: 'limit', resetsAt: expect.closeTo(Date.now() + HOUR, -5) });
  });

  test('silence after a limit is noticed long before the idle timeout', async () => {
    expect((await silentFor(2 * MINUTE, 'codex', reconnecting)).failure.kind).toBe('limit');
  });

  test('a shorter silence after a limit is sat out, and shown as a retry', async () => {
    const agent = startAgent('codex', [reconnecting, AWAIT_RELEASE, codexClaims].join('\n'));
    await agent.heard();
    pass(MINUTE);
    agent.release();
    expect((await agent.done).finalMessages).toEqual([CLAIM]);
    expect(agent.activities[0]).toEqual({ kind: 'retry', text: expect.stringContaining('429') });
  });

  test('retrying for five minutes on end is an outage', async () => {
    const overloaded = print(retry(529, 'server_error'));
    const result = await pausedFor(5 * MINUTE, 'claude', overloaded, `${overloaded}\n${HANG}`);
    expect(result.failure.kind).toBe('outage');
  });
});
