import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/core/text.ts';
import { cut, render, rowWidth, span } from '../../src/tui/rows.ts';
import { widthOf, wrap, wrapCommand } from '../../src/tui/width.ts';
import { CONTROL, HOSTILE } from './story.js';

const SEEDED = { seed: 7, numRuns: 300 };
const text = fc.string({ unit: fc.constantFrom(...'ab  -支🎉', 'e\u0301', '❤️'), maxLength: 80, size: 'max' });

test.each([
  ['plain', 5],
  ['支付', 4],
  ['e\u0301', 1],
  ['🎉', 2],
  ['❤️', 2],
  ['✓ ✗ │', 5],
])('%s takes %i columns', (sample, columns) => expect(widthOf(sample)).toBe(columns));

test('wrapping breaks at spaces, and keeps an indent', () => {
  expect(wrap('  needs a key for it', 9)).toEqual(['  needs a', 'key for', 'it']);
  expect(wrap('see a/very/long/path', 8)).toEqual(['see', 'a/very/l', 'ong/path']);
});

test('wrapping loses nothing but spaces, and no line is too wide', () => {
  const bare = (words) => words.replaceAll(' ', '');
  fc.assert(
    fc.property(text, fc.integer({ min: 2, max: 40 }), (sample, width) => {
      const lines = wrap(sample, width);
      expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(width);
      expect(bare(lines.join(''))).toBe(bare(sample));
    }),
    SEEDED,
  );
});

test('a row that is cut fits, and says that it was cut', () => {
  fc.assert(
    fc.property(fc.array(text, { maxLength: 4 }), fc.integer({ min: 1, max: 60 }), (texts, width) => {
      const row = texts.map((one) => span(one));
      const kept = cut(row, width);
      expect(rowWidth(kept)).toBeLessThanOrEqual(width);
      expect(render(kept, false).endsWith('…')).toBe(rowWidth(row) > width);
    }),
    SEEDED,
  );
});

test('a wrapped command gives a shell the same words', () => {
  const word = fc.string({ unit: fc.constantFrom(...`abc/- '"$\\支`), minLength: 1, maxLength: 60, size: 'max' });
  const cases = fc.sample(
    fc.tuple(fc.array(word, { minLength: 1, maxLength: 4 }), fc.integer({ min: 20, max: 50 })),
    SEEDED,
  );
  const script = cases.flatMap(([words, width]) => {
    const lines = wrapCommand(`show ${words.map(shellQuote).join(' ')} "AN ANSWER"`, width, 2);
    expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(width);
    return lines;
  });
  const input = ['show() { printf "%s\\n" "$@"; }', ...script].join('\n');
  const printed = execFileSync('sh', { input, encoding: 'utf8' }).split('\n');
  expect(printed).toEqual([...cases.flatMap(([words]) => [...words, 'AN ANSWER']), '']);
});

test('no control character gets into a span', () => {
  expect(span(HOSTILE).text).toBe('abcdefg');
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), (sample) => !CONTROL.test(span(sample).text)),
    SEEDED,
  );
});
