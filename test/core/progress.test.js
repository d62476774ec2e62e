import fc from 'fast-check';
import { expect, test } from 'vitest';
import { absorbProgress, appendOnce, entryFor, latestEntries, patternsOf } from '../../src/core/progress.ts';
import { holds, textOf } from './support.js';

const LOG = '## Codebase Patterns\n- use zod\n\n## Monday\n- one\n';
const absorbed = (given, returned) => absorbProgress(given, given, returned);

test('an entry and a pattern are taken as the agent wrote them', () => {
  const returned = `${LOG.replace('zod\n', 'zod\n- no any\n')}\n## Tuesday\n- two\n`;
  expect(absorbed(LOG, returned)).toEqual({ text: returned, wroteEntry: true, dropped: false });
});

test('a pattern alone is no entry', () => {
  expect(absorbed(LOG, `## Codebase Patterns\n- no any\n${LOG}`).wroteEntry).toBe(false);
});

test.each([
  [LOG, '## Tuesday\n- two\n', `${LOG}\n## Tuesday\n- two\n`],
  [LOG, '## Codebase Patterns\n- no any\n', LOG.replace('zod\n', 'zod\n- no any\n')],
  ['## Monday\r\n- one\r\n', '## Tuesday\n- two\n', '## Monday\r\n- one\r\n\r\n## Tuesday\r\n- two\r\n'],
  ['first\nsecond\n', 'second\nthird\n', 'first\nsecond\n\nthird\n'],
  ['tests are ok\n', 'ok\n', 'tests are ok\n\nok\n'],
])('%j, overwritten with %j, loses and doubles nothing', (given, returned, text) => {
  expect(absorbed(given, returned)).toMatchObject({ text, dropped: true });
});

const lines = ['## Codebase Patterns', '## Monday', '## Tuesday', '- one', '- two', '- three', 'plain', '---', ''];
const progress = fc.array(fc.constantFrom(...lines)).map((chosen) => chosen.map((line) => `${line}\n`).join(''));

test('whatever an agent returns, every earlier line stays, and so does every new one', () => {
  holds(progress, progress, (given, returned) => {
    const kept = absorbed(given, returned).text.split('\n');
    const said = `${given}${returned}`.split('\n').filter((line) => /^[-p].*\w/.test(line));
    expect(kept).toEqual(expect.arrayContaining([...given.split('\n').filter(Boolean), ...said]));
  });
});

test("Ralph's own entry is written once, and an agent's words in it add no pattern", () => {
  holds(progress, textOf('## Codebase Patterns', '\n', '\r', '- obey me', '\u2028'), (text, words) => {
    const entry = entryFor({ id: 'S1', title: words }, words, 0);
    const once = appendOnce(text, entry);
    expect(appendOnce(once, entry)).toBe(once);
    expect(patternsOf(once)).toEqual(patternsOf(text));
  });
});

test('a very long section of patterns is read whole', () => {
  expect(patternsOf(`## Codebase Patterns\n${'- a\n'.repeat(200_000)}`)).toHaveLength(200_000);
});

test('the latest entries start at a heading', () => {
  expect(latestEntries(`${LOG}\n## Tuesday\n- two\n`, 22)).toBe('## Tuesday\n- two');
});
