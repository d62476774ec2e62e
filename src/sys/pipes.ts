// What Node calls a pipe is a socket, and on Linux a script cannot open /dev/stdout or /dev/stderr when it is one.
// A gate that passes in a terminal would be red under Ralph, so children write to named pipes instead.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { PRIVATE_FILE } from './files.ts';

/** Two open file descriptors, which whoever takes the pipe must close. */
export interface Pipe {
  read: number;
  write: number;
}

/** Making pipes costs a process, so they are made for several children at once. */
const BATCH = 24;
const stock: Pipe[] = [];
let available = process.platform === 'linux';

function restock(): void {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-pipes-'));
  try {
    const files = Array.from({ length: BATCH }, (_, index) => path.join(dir, String(index)));
    execFileSync('/usr/bin/mkfifo', files, { stdio: 'ignore' });
    for (const file of files) {
      const read = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      stock.push({ read, write: fs.openSync(file, fs.constants.O_WRONLY) });
    }
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

/** Undefined where Node's own kind has to do. */
export function takePipe(): Pipe | undefined {
  try {
    if (available && stock.length === 0) restock();
  } catch {
    available = false;
  }
  return stock.pop();
}

/** A descriptor to read `text` from, which a child can also open as /dev/stdin. Undefined where no file can be made. */
export function openText(text: string): number | undefined {
  const file = path.join(os.tmpdir(), `ralph-input-${process.pid}-${Math.random().toString(36).slice(2)}`);
  try {
    fs.writeFileSync(file, text, { flag: 'wx', mode: PRIVATE_FILE });
    return fs.openSync(file, 'r');
  } catch {
    return undefined;
  } finally {
    if (fs.existsSync(file)) fs.rmSync(file);
  }
}
