// Text files: UTF-8, where a stray byte is Windows-1252, or UTF-16. Line ends stay as they are.
import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { RalphError } from '../core/errors.ts';
import { readBytes, writeAtomic } from './files.ts';

/** Replaces the text from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/*
 * Exact text is a string that gives its bytes back wherever it has travelled: to a worktree, or through JSON. It keeps
 * the byte-order mark, and holds the rest in lone surrogates, which no decoded text has: a first one for the byte order
 * of UTF-16, and U+DC80 to U+DCFF for stray bytes.
 */
const UTF16 = { 'utf-16le': '\udc01', 'utf-16be': '\udc02' };
const MARK = /^[\udc01\udc02]?\ufeff?/;
const STRAY = /([\udc80-\udcff])/gu;
const strayOf = (byte: number) => String.fromCharCode(0xdc00 + byte);
const byteOf = (stray: string) => Buffer.of(stray.charCodeAt(0) - 0xdc00);

export function decodeExact(bytes: Uint8Array): string {
  // Without a mark, UTF-16 shows in the zero half of its first character.
  const encoding = getBOMEncoding(bytes) ?? (bytes[0] === 0 ? 'utf-16be' : bytes[1] === 0 ? 'utf-16le' : 'utf-8');
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  if (encoding !== 'utf-8') return UTF16[encoding] + decoder.decode(bytes, { stream: true });
  if (isUtf8(bytes)) return decoder.decode(bytes);
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/[\x80-\xff][\x80-\xbf]*/g, (latin1) => {
      const character = Buffer.from(latin1, 'latin1');
      return isUtf8(character) ? decoder.decode(character) : Array.from(character, strayOf).join('');
    });
}

export function encodeExact(exact: string): Buffer {
  if (exact[0] === UTF16['utf-16le']) return Buffer.from(exact.slice(1), 'utf16le');
  if (exact[0] === UTF16['utf-16be']) return Buffer.from(exact.slice(1), 'utf16le').swap16();
  return Buffer.concat(exact.split(STRAY).map((part, i) => (i % 2 === 0 ? Buffer.from(part) : byteOf(part))));
}

/** Exact text as a person or a parser should see it. */
export const plainText = (exact: string): string =>
  exact.replace(MARK, '').replace(STRAY, (stray) => legacyHookDecode(byteOf(stray), 'windows-1252'));

/** Without the byte-order mark. For text that is not written back, other than by `spliceText`. */
export const decodeText = (bytes: Uint8Array): string => plainText(decodeExact(bytes));

/** Bytes that no Western text has: three accented letters in a row, an unassigned byte, or a sign inside a word. */
const NOT_WESTERN =
  /[\xc0-\xff]{3}|[\x80-\xff]{5}|[\x81\x8d\x8f\x90\x9d]|[\x82\x83\x87-\x89][\w\x80-\xff]|[a-z][\xb3\xb9\xbe\xbf][a-z]/;

/**
 * Refuses text in another legacy encoding than Windows-1252, which would read as garbage. Which one it is cannot be told
 * from a few words among English ones.
 */
export function checkEncoding(name: string, bytes: Uint8Array, code: 'plan' | 'usage'): void {
  if (isUtf8(bytes)) return;
  const exact = decodeExact(bytes);
  const strays = exact.match(STRAY)?.length ?? 0;
  // UTF-8 with a little damage is still UTF-8.
  if (strays < 2 || (exact.match(/[^\p{ASCII}\p{Cs}]/gu)?.length ?? 0) > strays) return;
  const isForeign = (text: string) => text.search(STRAY) >= 0 && NOT_WESTERN.test(encodeExact(text).toString('latin1'));
  const line = exact.split('\n').findIndex((text) => text.split(' ').some(isForeign)) + 1;
  if (line === 0) return;
  throw new RalphError(
    code,
    `${name}:${line}: the text is not UTF-8, but in an encoding such as Shift-JIS, GBK or Windows-1251`,
    {
      next: 'Save the file as UTF-8, or convert it: iconv -f ENCODING -t UTF-8',
    },
  );
}

/** Makes splices at positions in `decodeText(bytes)`. Every other byte stays. */
export function spliceText(bytes: Uint8Array, splices: readonly Splice[]): Buffer {
  const exact = decodeExact(bytes);
  const mark = MARK.exec(exact)?.[0].length ?? 0;
  let [edited, position] = ['', 0];
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start)) {
    edited += exact.slice(position, mark + start) + text.replace(/\p{Cs}/gu, '\ufffd');
    position = mark + end;
  }
  return Buffer.concat([encodeExact(edited), bytes.subarray(encodeExact(exact.slice(0, position)).length)]);
}

export function readExact(file: string): string | undefined {
  const bytes = readBytes(file);
  return bytes && decodeExact(bytes);
}

export function writeExact(file: string, exact: string, options?: { durable?: boolean }): void {
  const bytes = encodeExact(exact);
  if (!readBytes(file)?.equals(bytes)) writeAtomic(file, bytes, options);
}
