import fs from 'node:fs';
import path from 'node:path';
import { makePrivateDir, PRIVATE_FILE, quietly } from './files.ts';
import { gapNote, Tail } from './output.ts';

const HEAD_BYTES = 8_000_000;
/** With the head and the note between them, 10 MB. */
const TAIL_BYTES = 1_999_900;

export interface LogFile {
  write(chunk: Buffer): void;
  close(): void;
}

/**
 * Appends output as it comes, up to a cap; past that, only the end is kept, and written on closing.
 * A log is never worth a run: where it cannot be written, as on a full disk, it just stops.
 */
export function openLog(file: string): LogFile {
  const tail = new Tail(TAIL_BYTES);
  let room = 0;
  quietly(() => {
    makePrivateDir(path.dirname(file));
    fs.appendFileSync(file, '', { mode: PRIVATE_FILE });
    room = Math.max(0, HEAD_BYTES - fs.statSync(file).size);
  });
  const append = (data: Buffer | string) => quietly(() => fs.appendFileSync(file, data, { mode: PRIVATE_FILE }));

  return {
    write(chunk) {
      const head = chunk.subarray(0, room);
      room -= head.length;
      if (head.length > 0) append(head);
      tail.push(chunk.subarray(head.length));
    },
    close() {
      if (tail.dropped > 0) append(gapNote(tail.dropped));
      append(tail.bytes());
    },
  };
}
