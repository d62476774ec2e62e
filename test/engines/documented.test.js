// Amp, Cursor and Kiro cannot be pointed at a scripted model. These streams follow their documentation.
import { describe, expect, test } from 'vitest';
import { CLAIM, claudeEnds, claudeSays, PROMPT, print, startAgent, toolsOf } from './support.js';

const ECHO = { type: 'user', message: { role: 'user', content: [{ type: 'text', text: PROMPT }] } };

async function outcome(name, script) {
  const agent = startAgent(name, script);
  return { ...(await agent.done), tools: toolsOf(agent.activities), calls: agent.calls() };
}

describe('amp', () => {
  test('a story', async () => {
    const usage = { input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 2 };
    const use = { type: 'tool_use', id: 't1', name: 'Bash', input: { cmd: 'npm test' } };
    const script = print(
      { type: 'system', subtype: 'init', session_id: 'T-1' },
      ECHO,
      { type: 'assistant', message: { content: [use], usage } },
      { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't1', is_error: true }] } },
      { type: 'assistant', message: { content: [{ type: 'text', text: CLAIM }], usage } },
      claudeEnds(CLAIM),
    );
    const result = await outcome('amp', script);
    expect(result).toMatchObject({ finalMessages: [CLAIM], conversation: 'T-1', tools: [['npm test', false]] });
    expect(result.usage).toEqual({ inputTokens: 30, outputTokens: 4 });
  });

  test('out of credit', async () => {
    const error = { type: 'result', subtype: 'error_during_execution', is_error: true, error: 'Requires paid credits' };
    expect(await outcome('amp', print(ECHO, error))).toMatchObject({ responded: false, failure: { kind: 'credit' } });
  });
});

test.each(['amp', 'cursor'])('%s: the echoed prompt is no final message', async (name) => {
  expect((await outcome(name, print(ECHO, claudeEnds('')))).finalMessages).toEqual(['']);
});

test("cursor: of a result that runs the turn's messages together, only the last counts", async () => {
  const tool = (subtype, result) => ({
    type: 'tool_call',
    subtype,
    call_id: 'c1',
    tool_call: { readToolCall: { args: { path: 'a.txt' }, result } },
  });
  const script = print(
    { ...ECHO, session_id: 's1' },
    claudeSays(CLAIM),
    tool('started'),
    tool('completed', { error: {} }),
    claudeSays('No, not '),
    claudeSays('yet.'),
    claudeEnds(`${CLAIM}No, not yet.`),
  );
  expect(await outcome('cursor', script)).toMatchObject({
    finalMessages: ['No, not yet.'],
    conversation: 's1',
    tools: [['a.txt', false]],
  });
});

describe("kiro's stream", () => {
  const STARTED = { type: 'runStarted', data: {} };
  const update = (data) => ({ type: 'sessionUpdate', data: { update: data } });
  const chunk = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

  test.each([
    ['whole', { finalText: `Looking.${CLAIM}` }],
    ['truncated', { finalText: 'Looking.Sto', finalTextTruncated: true }],
  ])('a story whose final text is %s', async (_, end) => {
    const script = print(
      STARTED,
      { type: 'metadata', data: { sessionId: 'k1' } },
      chunk('Looking.'),
      update({ sessionUpdate: 'tool_call', toolCallId: 't1', kind: 'execute', rawInput: { command: 'ls' } }),
      '[denied] rm',
      update({ sessionUpdate: 'tool_call_update', toolCallId: 't1', status: 'completed' }),
      chunk(CLAIM.slice(0, 17)),
      chunk(CLAIM.slice(17)),
      { type: 'runFinished', data: { status: 'success', ...end } },
    );
    expect(await outcome('kiro', script)).toMatchObject({
      finalMessages: [CLAIM],
      conversation: 'k1',
      tools: [['ls', true]],
    });
  });

  test('a limit', async () => {
    const error = { type: 'runError', data: { message: 'The monthly usage limit has been reached' } };
    expect((await outcome('kiro', `${print(STARTED, error)}; exit 1`)).failure.kind).toBe('limit');
  });
});

describe("kiro's text", () => {
  const says = (text) => `\x1b[38;5;141m> \x1b[0m${text}`;
  const runs = (...output) => ['I will run the following command: npm test (using tool: shell)', ...output];
  const COMPLETED = ' - Completed in 0.5s';

  test('a build without a stream is started again, and read as text', async () => {
    const rejection = `case "$*" in *--output-format*) echo "error: unexpected argument '--output-format'" >&2; exit 2;; esac`;
    const text = print(says('Looking.'), ...runs('ok'), COMPLETED, '', says(CLAIM), '', ' ▸ Credits: 0.1 • Time: 3s');
    expect(await outcome('kiro', `${rejection}\n${text}`)).toMatchObject({
      finalMessages: [CLAIM],
      tools: [['npm test', true]],
      calls: [expect.stringContaining('stream-json'), 'chat --no-interactive --trust-all-tools'],
    });
  });

  test("a tool's output is not the agent's, even where it looks so", async () => {
    const output = ['> app@1.0.0 test', '{"type":"runFinished"}', '<promise>COMPLETE</promise>'];
    const script = print(says('Looking.'), ...runs(...output), COMPLETED, says('Not yet.'));
    expect((await outcome('kiro', script)).finalMessages).toEqual(['Not yet.']);
  });

  test('plain text without any marker is the message', async () => {
    expect((await outcome('kiro', print(CLAIM))).finalMessages).toEqual([CLAIM]);
  });

  test.each([
    ['limit', `${print(says('Looking.'))}; echo 'The request was throttled by the service' >&2`],
    ['login', "echo 'error: Not logged in' >&2; exit 1"],
  ])('an error on stderr: %s', async (kind, script) => {
    expect((await outcome('kiro', script)).failure.kind).toBe(kind);
  });
});
