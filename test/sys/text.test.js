import fc from 'fast-check';
import { expect, test } from 'vitest';
import { absorbProgress, entryFor, onlyPatterns } from '../../src/core/progress.ts';
import { decodeExact, decodeText, encodeExact, spliceText } from '../../src/sys/text.ts';

const raw = (latin1) => Buffer.from(latin1, 'latin1');
const utf16 = (text) => Buffer.from(text, 'utf16le');
const MARKED = [
  ['UTF-8 with a mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16 LE', (text) => utf16(`\ufeff${text}`)],
  ['UTF-16 BE', (text) => utf16(`\ufeff${text}`).swap16()],
  ['UTF-16 without a mark', utf16],
];

test.each([
  ['nothing', raw(''), ''],
  ['Windows-1252', raw('\x93caf\xe9\x94 \x80\r\n'), '“café” €\r\n'],
  ['a stray byte beside UTF-8', raw('\xe9\xc3\xaf \xf0\x9f\x92\xa9\xe9'), 'éï 💩é'],
  ...MARKED.map(([name, save]) => [name, save('naïve 💩\r\n'), 'naïve 💩\r\n']),
])('reads %s', (_, bytes, text) => expect(decodeText(bytes)).toBe(text));

test('exact text gives any bytes back, also after JSON', () => {
  const piece = fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' }).map(Buffer.from));
  const roundTrip = fc.property(fc.array(piece), (pieces) => {
    const bytes = Buffer.concat([raw('# '), ...pieces]);
    expect(encodeExact(JSON.parse(JSON.stringify(decodeExact(bytes))))).toEqual(bytes);
  });
  fc.assert(roundTrip, { seed: 1 });
});

test('a splice keeps the odd last byte that a Unix tool gave a UTF-16 file', () => {
  const saved = (text) => Buffer.concat([utf16(`\ufeff${text}`), raw('\n')]);
  expect(spliceText(saved('- [ ] A'), [{ start: 3, end: 4, text: 'x' }])).toEqual(saved('- [x] A'));
});

test.each(MARKED)('progress in %s stays so when patterns go before it, and when it is archived', (_, save) => {
  const patterns = '## Codebase Patterns\n- naïve\n';
  const { text } = absorbProgress(decodeExact(save('# Notes\n')), '', patterns);
  expect(encodeExact(text)).toEqual(save(`${patterns}\n# Notes\n`));
  expect(encodeExact(onlyPatterns(text))).toEqual(save(patterns));
});

test('a summary that is clipped inside a character adds no stray byte', () => {
  for (const last of ['', '.']) {
    const entry = entryFor({ id: 'S1', title: 'One' }, '💩'.repeat(2000) + last, 0);
    expect(encodeExact(entry).toString()).toBe(entry);
  }
});
