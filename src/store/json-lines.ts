import fs from 'node:fs';

const NEWLINE = 0x0a;

/**
 * The whole lines from byte `from` on, and the offset after them. A negative `from` counts from the end, and one
 * past the end starts over, as the file has been rotated. A torn line is skipped.
 */
export function readJsonLines<T extends { type: string }>(file: string, from: number): { items: T[]; offset: number } {
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const start = startOffset(from, size);
  if (start === size) return { items: [], offset: start };

  const bytes = Buffer.alloc(size - start);
  const handle = fs.openSync(file, 'r');
  fs.readSync(handle, bytes, 0, bytes.length, start);
  fs.closeSync(handle);

  const length = bytes.lastIndexOf(NEWLINE) + 1;
  const items = bytes
    .toString('utf8', 0, length)
    .split('\n')
    .flatMap(parseLine<T>);
  return { items, offset: start + length };
}

export function parseLine<T extends { type: string }>(line: string): T[] {
  if (!line.startsWith('{')) return [];
  try {
    const item = JSON.parse(line) as T;
    return typeof item.type === 'string' ? [item] : [];
  } catch {
    return [];
  }
}

function startOffset(from: number, size: number): number {
  if (from < 0) return Math.max(0, size + from);
  return from > size ? 0 : from;
}
