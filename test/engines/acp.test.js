import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shellQuote } from '../../src/core/text.ts';
import { CLAIM, IDLE_MS, PROMPT, pass, run, startAgent, takeClock, toolsOf } from './support.js';

const AGENT = path.join(import.meta.dirname, 'acp-agent.js');

const says = (text) => ({ update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } });
const costs = (amount) => ({ update: { sessionUpdate: 'usage_update', cost: { amount, currency: 'USD' } } });
const END = { result: { stopReason: 'end_turn' } };
const USUAL = {
  initialize: [{ result: { protocolVersion: 1 } }],
  'session/new': [{ result: { sessionId: 's1' } }],
  'session/prompt': [says(CLAIM), END],
};

function start(script, options) {
  const args = [AGENT, JSON.stringify({ ...USUAL, ...script })];
  return startAgent('acp', '', { ...options, setup: { command: process.execPath, args } });
}

async function converse(script, options) {
  const agent = start(script, options);
  const result = await agent.done;
  const received = agent.read('received').trim().split('\n').map(JSON.parse);
  const params = (method) => received.find((message) => message.method === method)?.params;
  return { ...result, cwd: agent.cwd, tools: toolsOf(agent.activities), received, params };
}

test('a story: the prompt, tools, the last message, tokens and cost', async () => {
  const tool = (sessionUpdate, more) => ({ update: { sessionUpdate, toolCallId: 't1', ...more } });
  const result = await converse({
    'session/prompt': [
      { update: { sessionUpdate: 'user_message_chunk', content: { type: 'text', text: PROMPT } } },
      says('Looking.'),
      tool('tool_call', { title: 'bash', kind: 'execute', status: 'pending' }),
      tool('tool_call_update', { status: 'in_progress', rawInput: { command: 'npm test' } }),
      tool('tool_call_update', { status: 'failed' }),
      costs(0.25),
      says(CLAIM.slice(0, 17)),
      says(CLAIM.slice(17)),
      costs(0.75),
      { result: { stopReason: 'end_turn', usage: { inputTokens: 10, cachedReadTokens: 5, outputTokens: 2 } } },
    ],
  });
  expect(result).toMatchObject({
    end: 'finished',
    finalMessages: [CLAIM],
    conversation: 's1',
    tools: [['npm test', false]],
    usage: { inputTokens: 15, outputTokens: 2, costUsd: 0.75 },
  });
  expect(result.params('session/new').cwd).toBe(result.cwd);
  expect(result.params('session/prompt').prompt).toEqual([{ type: 'text', text: PROMPT }]);
});

test('permission is given for this once, and files are not served', async () => {
  const options = ['reject_once', 'allow_always', 'allow_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
  const ask = (method, params) => ({ ask: { method, params: { sessionId: 's1', ...params } } });
  const { received, end } = await converse({
    'session/prompt': [
      ask('session/request_permission', { toolCall: { toolCallId: 't1' }, options }),
      ask('fs/read_text_file', { path: 'received' }),
      END,
    ],
  });
  expect(end).toBe('finished');
  expect(received.slice(-2)).toMatchObject([
    { result: { outcome: { outcome: 'selected', optionId: 'allow_once' } } },
    { error: { code: -32601 } },
  ]);
});

test("a resumed conversation's old claim and old cost do not count", async () => {
  const script = {
    initialize: [{ result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } }],
    'session/load': [says(CLAIM), costs(2), { result: {} }],
    'session/prompt': [costs(2.5), END],
  };
  expect(await converse(script, { resume: 'old' })).toMatchObject({
    finalMessages: [''],
    conversation: 'old',
    usage: { costUsd: 0.5 },
  });
});

test('an agent that cannot resume starts a new conversation', async () => {
  expect(await converse({}, { resume: 'old' })).toMatchObject({ end: 'finished', conversation: 's1' });
});

test("the model is chosen through the agent's own option", async () => {
  const configOptions = [
    { id: 'brain', name: 'Model', category: 'model', type: 'select', currentValue: 'a', options: [] },
  ];
  const script = {
    'session/new': [{ result: { sessionId: 's1', configOptions } }],
    'session/set_config_option': [{ result: { configOptions } }],
  };
  const { end, params } = await converse(script, { model: 'big' });
  expect([end, params('session/set_config_option')]).toMatchObject(['finished', { configId: 'brain', value: 'big' }]);
});

test('a model that the agent does not take is a refusal, and no prompt is sent', async () => {
  const { failure, params } = await converse({}, { model: 'big' });
  expect(failure).toMatchObject({ kind: 'refused', message: expect.stringContaining('"big"') });
  expect(params('session/prompt')).toBeUndefined();
});

test.each([
  ['login', { 'session/new': [{ error: { code: -32000, message: 'Who are you?' } }] }],
  [
    'limit',
    { 'session/prompt': [{ error: { code: -32603, message: 'Internal error', data: { details: 'Rate limit' } } }] },
  ],
  ['outage', { 'session/prompt': [{ error: { code: 503, message: 'No' } }] }],
  ['refused', { initialize: [{ result: { protocolVersion: 99 } }] }],
  ['refused', { initialize: [{ exit: 'error: unknown option --acp' }] }],
  ['declined', { 'session/prompt': [{ result: { stopReason: 'refusal' } }] }],
  ['declined', { 'session/prompt': [says('And'), { result: { stopReason: 'max_tokens' } }] }],
  ['limit', { 'session/prompt': [says('You have reached your weekly limit.'), END] }],
  ['unknown', { 'session/prompt': [says('Error: the shard is being moved'), END] }],
  ['crash', { 'session/prompt': [says(CLAIM), { exit: 'Out of memory' }] }],
  ['crash', { 'session/prompt': [says(CLAIM), { result: { stopReason: 'cancelled' } }] }],
])('%s: %j', async (kind, script) => {
  expect(await converse(script)).toMatchObject({ end: 'failed', finalMessages: [], failure: { kind } });
});

test('an answer that is cut off goes on in the same conversation', async () => {
  const turns = [
    [says('Half. '), { result: { stopReason: 'max_tokens' } }],
    [says(CLAIM), END],
  ];
  expect((await converse({ 'session/prompt': turns })).finalMessages).toEqual([`Half. ${CLAIM}`]);
});

test.each([
  [[{ id: 'own_login' }], ['own_login']],
  [[{ id: 'oauth-personal' }, { id: 'other-api-key' }, { id: 'acme-api-key' }], ['acme-api-key']],
  [[{ id: 'oauth-personal' }, { id: 'setup', type: 'terminal' }], []],
])('an agent that wants a login and offers %j is given %j', async (authMethods, tried) => {
  vi.stubEnv('ACME_API_KEY', 'dummy');
  onTestFinished(() => vi.unstubAllEnvs());
  const { received, end, failure } = await converse({
    initialize: [{ result: { protocolVersion: 1, authMethods } }],
    authenticate: [{ result: {} }],
    'session/new': [[{ error: { code: -32000, message: 'Who are you?' } }], USUAL['session/new']],
  });
  expect(received.flatMap(({ params }) => params.methodId ?? [])).toEqual(tried);
  expect(failure?.kind ?? end).toBe(tried.length > 0 ? 'finished' : 'login');
});

test('an agent that never answers is ended', async () => {
  takeClock();
  const agent = start({ 'session/prompt': [says('HANGING')] });
  await agent.heard();
  pass(IDLE_MS);
  expect((await agent.done).end).toBe('idle');
});

test('the command may be a whole line, and is missing where its program is', async () => {
  const line = (program) => ({ setup: { command: `${program} ${shellQuote(AGENT)}`, args: [JSON.stringify(USUAL)] } });
  expect((await run('acp', '', line('node'))).finalMessages).toEqual([CLAIM]);
  expect((await run('acp', '', line('no-such-agent'))).failure).toMatchObject({
    kind: 'missing',
    message: expect.stringContaining('no-such-agent'),
  });
});

test('without a command, the remedy shows the config', async () => {
  const { failure } = await run('acp', '', { setup: { command: undefined } });
  expect(failure).toMatchObject({ kind: 'missing', remedy: expect.stringContaining('engines: { acp:') });
});
