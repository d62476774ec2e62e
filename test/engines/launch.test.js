import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { engineNames, engines, isInstalled, probeEngine } from '../../src/engines/index.ts';
import { scratchDir } from '../sys/support.js';
import { CLAIM, claudeEnds, claudeSays, executable, PROMPT, print, run, startAgent } from './support.js';

const CLIS = engineNames.filter((name) => engines[name].executable);

async function started(name, script, options) {
  const agent = startAgent(name, script, options);
  return { ...agent, result: await agent.done };
}

describe.each(CLIS)('%s', (name) => {
  test('gets the prompt on stdin, and the model, the conversation and extra arguments', async () => {
    const agent = await started(name, '', { model: 'm-1', resume: 'c-1', setup: { args: ['--mine'] } });
    expect(agent.read('prompt')).toBe(PROMPT);
    for (const word of [/--model? m-1/, /[ =]c-1/, / --mine/]) expect(agent.calls()[0]).toMatch(word);
  });

  test('has not finished just because it exits 0, whatever odd events it prints', async () => {
    const types = ['assistant', 'user', 'message', 'message_end', 'item.completed', 'tool_use', 'tool_call', 'new'];
    const odd = types.map((type) => ({ type, message: null, part: [], data: 7, item: 'x', content: {} }));
    expect((await run(name, print({ type: 'runStarted' }, '{"torn":', '[1]', 'null', ...odd))).end).toBe('failed');
  });

  test('says how to install it when it is missing', async () => {
    const { failure } = await run(name, '', { setup: { command: undefined, env: { PATH: scratchDir() } } });
    expect(failure).toEqual({
      kind: 'missing',
      message: `${engines[name].executable} was not found on PATH.`,
      remedy: engines[name].installHint,
    });
  });
});

test("the environment has the config's variables, Ralph's own above them, and the right PWD", async () => {
  const script = `node -p 'const { A, RALPH_ROLE, PWD } = process.env; [A, RALPH_ROLE, PWD].join()' > seen`;
  const options = { env: { RALPH_ROLE: 'review' }, setup: { env: { A: 'a', RALPH_ROLE: 'x' } } };
  const agent = await started('opencode', script, options);
  expect(agent.read('seen')).toBe(`a,review,${agent.cwd}\n`);
});

test.each([
  ['claude', ['--permission-mode=acceptEdits'], '--dangerously-skip-permissions'],
  ['codex', ['--sandbox', 'workspace-write'], '--dangerously-bypass'],
  ['gemini', ['--approval-mode', 'auto_edit'], 'yolo'],
  ['copilot', ['--allow-tool', 'write'], '--allow-all'],
  ['kiro', ['--trust-tools=fs_read'], '--trust-all-tools'],
])("%s: the user's own permissions replace Ralph's", (name, extra, flag) => {
  expect(engines[name].args({ extra: [] }).join(' ')).toContain(flag);
  expect(engines[name].args({ extra }).join(' ')).not.toContain(flag);
});

test('a prompt that looks like a slash command still reaches the model', async () => {
  const agent = await started('claude', '', { prompt: '/health should answer 200' });
  expect(agent.read('prompt')).toMatch(/^\w.*\/health should answer 200$/s);
});

test('arguments put into the executable get a pointer to their place', async () => {
  const { failure } = await run('claude', '', { setup: { command: 'claude --fast' } });
  expect(failure.message).toContain('engines.claude.args');
});

test('an unknown engine is an error that lists the known ones', async () => {
  await expect(run('constructor', '')).rejects.toMatchObject({ next: expect.stringContaining('claude, amp') });
});

test('a conversation that is gone gives way to a new one', async () => {
  const script = `case "$*" in *--resume*) echo 'No conversation found' >&2; exit 1;; esac\n${print(claudeEnds(CLAIM))}`;
  const agent = await started('claude', script, { resume: 'gone' });
  expect(agent.result.finalMessages).toEqual([CLAIM]);
  expect(agent.calls()).toHaveLength(2);
});

test('a conversation id that could pass for a flag is not kept', async () => {
  expect((await run('claude', print({ ...claudeEnds(CLAIM), session_id: '--help' }))).conversation).toBeUndefined();
});

test("a subagent's claim is not the agent's", async () => {
  const result = await run('claude', print(claudeSays(CLAIM, { parent_tool_use_id: 't1' }), claudeEnds('')));
  expect(result.finalMessages).toEqual(['']);
});

test("Copilot's tokens are read from a file, which is then removed", async () => {
  const tokens = { modelMetrics: { gpt: { usage: { inputTokens: 7, outputTokens: 3 } } } };
  const script = `for file; do :; done; ${print(tokens)} > "$file"; ${print({ type: 'result', exitCode: 0 })}`;
  const agent = await started('copilot', script);
  expect(agent.result.usage).toEqual({ inputTokens: 7, outputTokens: 3 });
  expect(fs.existsSync(agent.calls()[0].split(' ').at(-1))).toBe(false);
});

test('it is known which engines need pointing to AGENTS.md', () => {
  const blind = (...files) => engineNames.filter((name) => !engines[name].readsAgentsFile((f) => files.includes(f)));
  expect(blind('AGENTS.md')).toEqual(['gemini', 'acp', 'command']);
  expect(blind('AGENTS.md', 'CLAUDE.md')).toEqual(['claude', 'gemini', 'acp', 'command']);
});

describe('probing', () => {
  test('finds the version and the login', async () => {
    const dir = scratchDir();
    const env = { PATH: dir };
    expect([isInstalled('claude', { env }), await probeEngine('claude', { env })]).toEqual([false, {}]);
    executable(dir, 'claude', `[ "$1" = auth ] && echo '{"loggedIn":false}' && exit 1; echo '2.1.3 (Claude Code)'`);
    expect(isInstalled('claude', { env })).toBe(true);
    expect(await probeEngine('claude', { env })).toEqual({ path: `${dir}/claude`, version: '2.1.3', loggedIn: false });
  });

  test("never runs a program of the user's own", async () => {
    const dir = scratchDir();
    const command = executable(dir, 'agent', `touch ${dir}/ran`);
    for (const name of ['acp', 'command']) expect(await probeEngine(name, { command })).toEqual({ path: command });
    expect(fs.existsSync(path.join(dir, 'ran'))).toBe(false);
  });
});

test.each([
  [[], '--output-format stream-json --agent-engine v2'],
  [['--agent-engine=v1'], '--agent-engine=v1'],
])("Kiro's v1 engine refuses the stream in an event, with %j", async (args, end) => {
  const message = '--output-format stream-json is not supported on the v1 engine. Pass --agent-engine v2.';
  const script = `case "$*" in *json) ${print({ type: 'runError', data: { message } })}; exit 1;; esac; ${print(`> ${CLAIM}`)}`;
  const agent = startAgent('kiro', script, { setup: { args } });
  expect((await agent.done).end).toBe('finished');
  expect(agent.calls().slice(1)).toEqual([`chat --no-interactive --trust-all-tools ${end}`]);
});

test('Amp keeps its thread for a resume, where it knows how', async () => {
  const script = `case "$*" in *archive*) echo "unknown option --no-archive-after-execute" >&2; exit 1;; esac; ${print(claudeEnds(CLAIM))}`;
  const agent = startAgent('amp', script);
  expect((await agent.done).end).toBe('finished');
  expect(agent.calls().map((call) => call.includes('--no-archive-after-execute'))).toEqual([true, false]);
});
