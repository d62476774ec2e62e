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

const WORK = 'Reading the project\nI changed src/cart.js';

test.each([
  ['limit', "You've hit your daily limit, resets 3pm", '', 1],
  ['limit', "You've hit your daily limit, resets 3pm", '', 0],
  ['limit', '', 'Rate limit exceeded', 1],
  ['limit', WORK, 'Error: 429 Too Many Requests', 1],
  ['limit', `${WORK}\nAPI Error: 429`, '', 1],
  ['limit', '', 'Traceback (most recent call last):\n  File "a.py", line 1\nopenai.RateLimitError: slow down', 1],
  ['outage', `${WORK}\nAPI Error: 529 Overloaded`, '', 1],
  ['login', 'Not logged in', '', 1],
  ['refused', '', "error: unknown option '--fast'", 1],
  ['unknown', '', 'The shard is being moved.', 1],
  ['unknown', 'Error: the shard is being moved', '', 1],
  ['crash', '', 'Error: no shard\n    at main (/agent.js:1:2)', 1],
  ['crash', '', 'I added a rate limit, and it is exceeded', 1],
  ['finished', 'I added a rate limit, but the build is red', '', 1],
  ['finished', 'Looking at the rate limit', '', 1],
  ['finished', 'Adding the rate limit\nError: rate limit exceeded', '', 1],
  ['finished', WORK, 'FAIL answers 429 Too Many Requests', 1],
  ['finished', WORK, 'Error: connect ECONNREFUSED 127.0.0.1:5432', 1],
  ['finished', `${WORK}\n401 Unauthorized`, '', 1],
  ['finished', `API Error: 429\n${WORK}`, '', 1],
  ['finished', `${CLAIM}\nAPI Error: 429`, '', 1],
])('%s: stdout %j, stderr %j, exit %i', async (expected, stdout, stderr, code) => {
  const { end, failure } = await run('command', `${print(stdout)}; ${print(stderr)} >&2; exit ${code}`);
  expect(failure?.kind ?? end).toBe(expected);
});
