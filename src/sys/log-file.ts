import fs from 'node:fs';
import path from 'node:path';
import { makePrivateDir, PRIVATE_FILE } from './files.ts';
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
  let fd: number | undefined;
  let room = 0;
  try {
    makePrivateDir(path.dirname(file));
    fd = fs.openSync(file, 'a', PRIVATE_FILE);
    room = Math.max(0, HEAD_BYTES - fs.fstatSync(fd).size);
  } catch {}

  function append(data: Buffer | string): void {
    try {
      if (fd !== undefined && data.length > 0) fs.writeFileSync(fd, data);
    } catch {}
  }

  return {
    write(chunk) {
      const head = chunk.subarray(0, room);
      room -= head.length;
      append(head);
      tail.push(chunk.subarray(head.length));
    },
    close() {
      if (tail.dropped > 0) append(gapNote(tail.dropped));
      append(tail.bytes());
      try {
        if (fd !== undefined) fs.closeSync(fd);
      } catch {}
      fd = undefined;
    },
  };
}
