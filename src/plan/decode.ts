import { isUtf8 } from 'node:buffer';

/** Replaces the text from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface Decoded {
  /** Without its byte-order mark. */
  text: string;
  /** The file with these splices made. Every other byte stays, whatever the encoding. */
  splice(splices: readonly Splice[]): Uint8Array;
}

interface Codec {
  text: string;
  encode(text: string): Uint8Array;
  /** How many bytes a stretch of the text takes in the file. */
  measure(start: number, end: number): number;
}

/** Bytes 0x80 to 0xff. Node 20's own decoder reads this code page as Latin-1. */
const WINDOWS_1252 = `€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ${String.fromCharCode(
  ...Array.from({ length: 96 }, (_, i) => 0xa0 + i),
)}`;

/** Matched against bytes read as Latin-1: a well-formed UTF-8 character, or else one stray byte. */
const CHARACTER =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{2}|[\x80-\xff]/g;

function utf8(body: Buffer): Codec {
  const text = body.toString('utf8');
  return { text, encode: Buffer.from, measure: (start, end) => Buffer.byteLength(text.slice(start, end)) };
}

function utf16(body: Buffer, bigEndian: boolean): Codec {
  const order = (bytes: Buffer) => (bigEndian ? Buffer.from(bytes).swap16() : bytes);
  return {
    text: order(body.subarray(0, body.length - (body.length % 2))).toString('utf16le'),
    encode: (text) => order(Buffer.from(text, 'utf16le')),
    measure: (start, end) => 2 * (end - start),
  };
}

/** Windows-1252, alone or as stray bytes that an editor left in a UTF-8 file. */
function legacy(body: Buffer): Codec {
  const widths = new Uint8Array(body.length).fill(1);
  let saved = 0;
  const text = body.toString('latin1').replace(CHARACTER, (bytes, offset: number) => {
    if (bytes.length === 1) return WINDOWS_1252.charAt(bytes.charCodeAt(0) - 0x80);
    const character = body.toString('utf8', offset, offset + bytes.length);
    widths[offset - saved] = bytes.length - character.length + 1;
    saved += bytes.length - character.length;
    return character;
  });
  const encodeCharacter = (character: string) => {
    const index = saved === 0 ? WINDOWS_1252.indexOf(character) : -1;
    return index < 0 ? Buffer.from(character) : Buffer.of(0x80 + index);
  };
  return {
    text,
    encode: (added) => Buffer.concat([...added].map(encodeCharacter)),
    measure: (start, end) => widths.subarray(start, end).reduce((sum, width) => sum + width, 0),
  };
}

function detect(bytes: Buffer): { mark: number; codec: Codec } {
  const [a, b, c] = bytes;
  if (a === 0xff && b === 0xfe) return { mark: 2, codec: utf16(bytes.subarray(2), false) };
  if (a === 0xfe && b === 0xff) return { mark: 2, codec: utf16(bytes.subarray(2), true) };
  // Without a mark, UTF-16 shows in the zero half of its first character.
  if ((a === 0) !== (b === 0)) return { mark: 0, codec: utf16(bytes, a === 0) };
  const mark = a === 0xef && b === 0xbb && c === 0xbf ? 3 : 0;
  const body = bytes.subarray(mark);
  return { mark, codec: isUtf8(body) ? utf8(body) : legacy(body) };
}

export function decode(input: Uint8Array): Decoded {
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.byteLength);
  const { mark, codec } = detect(bytes);
  return {
    text: codec.text,
    splice(splices) {
      const pieces: Uint8Array[] = [bytes.subarray(0, mark)];
      let [character, byte] = [0, mark];
      for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start)) {
        const kept = byte + codec.measure(character, start);
        pieces.push(bytes.subarray(byte, kept), codec.encode(text));
        [character, byte] = [end, kept + codec.measure(start, end)];
      }
      return Buffer.concat([...pieces, bytes.subarray(byte)]);
    },
  };
}

/** The text of a file in UTF-8, UTF-16 or Windows-1252, without its byte-order mark. Line ends stay as they are. */
export const decodeText = (bytes: Uint8Array): string => decode(bytes).text;
