import { isUtf8 } from 'node:buffer';
import { readBytes, writeAtomic } from '../sys/files.ts';

/** Latin-1 keeps every byte of a file whose encoding is unknown. */
function encodingOf(bytes: Buffer): BufferEncoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf16le';
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

export const decodeProgress = (bytes: Buffer | undefined): string | undefined => bytes?.toString(encodingOf(bytes));

export const readProgress = (file: string): string | undefined => decodeProgress(readBytes(file));

/** Writes in the encoding that the file has, where that can hold the text. */
export function writeProgress(file: string, text: string, options?: { durable?: boolean }): void {
  const existing = readBytes(file);
  const own = existing ? encodingOf(existing) : 'utf8';
  const fits = own === 'utf16le' ? text.startsWith('\ufeff') : own === 'utf8' || !/[\u0100-\uffff]/.test(text);
  const bytes = Buffer.from(text, fits ? own : 'utf8');
  if (!existing?.equals(bytes)) writeAtomic(file, bytes, options);
}
