import { expect, test } from 'vitest';
import { CLAIM, HANG, IDLE_MS, pass, print, run, startAgent, takeClock } from './support.js';

test('the prompt comes on stdin as it is, and stdout is the final message', async () => {
  const prompt = '/review $(touch no) "é" 🙂\n';
  expect(await run('command', 'cat; echo noise >&2', { prompt })).toEqual({
    end: 'finished',
    finalMessages: [prompt],
    responded: true,
    usage: {},
  });
});

test('the prompt can be read from /dev/stdin, or not at all', async () => {
  const prompt = 'x'.repeat(1_000_000);
  expect((await run('command', 'wc -c /dev/stdin', { prompt })).finalMessages[0]).toMatch(/\b1000000\b/);
  expect((await run('command', print(CLAIM), { prompt })).end).toBe('finished');
});

test('extra arguments stay words, and the model is in RALPH_MODEL', async () => {
  const options = { model: 'big one', setup: { args: ['a b', '$HOME', "it's"] } };
  const { finalMessages } = await run('command', `printf '%s|' "$RALPH_MODEL"`, options);
  expect(finalMessages).toEqual(["big one|a b|$HOME|it's|"]);
});

test('output is shown by whole lines, also where a character comes in two pieces', async () => {
  const agent = startAgent('command', String.raw`printf 'caf\303'; sleep 0.1; printf '\251\nend'`);
  await agent.done;
  expect(agent.activities.map(({ text }) => text)).toEqual(['café', 'end']);
});

test.each([
  ['exit 0', { end: 'finished', finalMessages: [''] }],
  ['echo Half done; exit 1', { end: 'finished', finalMessages: ['Half done\n'] }],
  [`${print(CLAIM)}; exit 127`, { end: 'finished', finalMessages: [`${CLAIM}\n`] }],
  ['echo broken >&2; exit 2', { failure: { kind: 'crash', message: expect.stringMatching(/code 2.*\nbroken/) } }],
  ['echo Half done; kill -9 $$', { responded: true, failure: { kind: 'crash' } }],
  ['no-such-agent --go', { failure: { kind: 'missing', message: expect.stringContaining('no-such-agent') } }],
  [' ', { failure: { kind: 'missing', remedy: expect.stringContaining('--engine-command') } }],
])('%j', async (line, expected) => {
  expect(await run('command', line)).toMatchObject(expected);
});

test('an echo of the prompt is not taken for a claim that lingers', async () => {
  takeClock();
  const agent = startAgent('command', `cat; echo; ${HANG}`);
  await agent.heard();
  pass(IDLE_MS);
  expect((await agent.done).end).toBe('idle');
});
