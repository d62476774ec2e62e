import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventLines } from '../../src/engines/event-lines.ts';
import { AWAIT_RELEASE, CLAIM, claudeEnds, claudeSays, pass, print, startAgent, takeClock } from './support.js';

const BYTES = 20_000_000;
const ENDLESS = `head -c ${BYTES} /dev/zero | tr '\\0' x`;
const repeated = (line) => `yes "$(${print(line)})" | head -c ${BYTES}; echo`;
/** Shell that prints `event`, with the endless line in place of `FLOOD`. */
function flooded(event) {
  const [before, after] = JSON.stringify(event).split('FLOOD');
  return `${print(before)} | tr -d '\\n'; ${ENDLESS}; ${print(after)}`;
}
const geminiSays = (content) => ({ type: 'message', role: 'assistant', content });
const toolOutput = { type: 'user', message: { content: [{ type: 'tool_result', content: 'FLOOD' }] } };

test.each([
  ['lines of text', 'command', `${repeated('All work and no play.')}; ${print(CLAIM)}`],
  ['one endless line', 'command', `${ENDLESS}; ${print('', CLAIM)}`],
  ['one endless line', 'kiro', `${ENDLESS}; ${print('', CLAIM)}`],
  ['an endless line on stderr', 'claude', `${ENDLESS} >&2; ${print(claudeEnds(CLAIM))}`],
  ['tool output', 'claude', `${flooded(toolOutput)}; ${print(claudeEnds(CLAIM))}`],
  ['a huge final message', 'claude', flooded(claudeEnds(`FLOOD\n${CLAIM}`))],
  [
    'one message in pieces',
    'gemini',
    `${repeated(geminiSays('word '.repeat(2000)))}; ${print(geminiSays(`\n${CLAIM}`), { type: 'result', status: 'success' })}`,
  ],
])('%s from %s: what is kept stays small, and holds the claim', async (_, engine, script) => {
  const agent = startAgent(engine, script);
  const { end, finalMessages } = await agent.done;
  expect(end).toBe('finished');
  expect(finalMessages.map((message) => message.trimEnd().slice(-CLAIM.length))).toEqual([CLAIM]);
  expect(finalMessages[0].length).toBeLessThan(300_000);
  expect(agent.activities.filter(({ text }) => text?.length > 4000)).toEqual([]);
});

test('a flood of short messages is thinned out, with one notice, and the agent is shown again after it', async () => {
  takeClock();
  const flood = `yes "$(${print(claudeSays('word '.repeat(60)))})" | head -n 15000`;
  const calm = `${AWAIT_RELEASE}; ${print(claudeSays('Calm.'), claudeEnds(CLAIM))}`;
  const agent = startAgent('claude', `${flood}; ${calm}`);
  await agent.heard();
  pass(5000);
  agent.release();
  expect((await agent.done).finalMessages).toEqual([CLAIM]);

  const shown = agent.activities.map(({ text }) => text);
  expect(shown.length).toBeLessThan(5000);
  expect(shown.filter((text) => text.includes('Too much output'))).toHaveLength(1);
  expect(shown.at(-1)).toBe('Calm.');
});

test('a huge event stays valid JSON and keeps both ends of its text, wherever it is cut', () => {
  const unit = fc.array(fc.constantFrom('a', '"', '\\', '\n', '\u0001', 'é', '🙂'), { minLength: 1, maxLength: 9 });
  const property = fc.property(unit, fc.integer({ min: 5000, max: 70_000 }), (characters, chunkSize) => {
    const text = `start${characters.join('').repeat(400_000 / characters.length)}end`;
    const bytes = Buffer.from(`${JSON.stringify({ text, type: 'result' })}\r\n`);
    const lines = [];
    const splitter = eventLines((line) => lines.push(line), 200_000);
    for (let at = 0; at < bytes.length; at += chunkSize) splitter.push(bytes.subarray(at, at + chunkSize));
    expect(lines).toHaveLength(1);
    expect(lines[0].length).toBeLessThanOrEqual(200_000);
    const event = JSON.parse(lines[0]);
    expect([event.text.slice(0, 5), event.text.slice(-3), event.type]).toEqual(['start', 'end', 'result']);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
