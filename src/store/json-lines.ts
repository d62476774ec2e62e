import fs from 'node:fs';
import { parseJson, unlessMissing } from '../sys/files.ts';

export const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** At most `most` bytes from `from` on. None where the file is missing, as it is for a moment when it is rotated. */
export function readPart(file: string, from: number, most = Infinity): Buffer {
  const fd = unlessMissing(() => fs.openSync(file, 'r'));
  if (fd === undefined) return Buffer.alloc(0);
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(most, fs.fstatSync(fd).size - from)));
    return bytes.subarray(0, fs.readSync(fd, bytes, 0, bytes.length, from));
  } finally {
    fs.closeSync(fd);
  }
}

/** The events in the whole lines of `bytes`, each with the offset after it. A torn line is skipped. */
export function* eventsIn<T extends { type: string }>(bytes: Buffer): Generator<{ event: T; end: number }> {
  for (let start = 0, end = bytes.indexOf('\n') + 1; end > 0; start = end, end = bytes.indexOf('\n', end) + 1) {
    const event = parseJson<T | null>(bytes.toString('utf8', start, end));
    if (typeof event?.type === 'string') yield { event, end };
  }
}
