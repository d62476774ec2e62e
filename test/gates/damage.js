import fc from 'fast-check';

const PIECES = [
  ...'()[]{}"\'`\\\n\t #$*/=:;,|!<>?\0é',
  '/*',
  '"""',
  '$(',
  '\r\n',
  '__proto__',
  '\ud800',
  'test(',
  'if ',
];

/** The text with parts of it cut out, repeated or replaced. */
export const damaged = (text) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(30), fc.constantFrom('', text.slice(0, 80), ...PIECES)), {
      maxLength: 12,
    })
    .map((cuts) => cuts.reduce((now, [at, length, piece]) => now.slice(0, at) + piece + now.slice(at + length), text));
