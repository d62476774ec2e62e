// What Node calls a pipe is a socket, and on Linux a script cannot open /dev/stdout or /dev/stderr when it is one.
// A gate that passes in a terminal would be red under Ralph, so children write to named pipes instead.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { PRIVATE_FILE, quietly } from './files.ts';

const temporaryFile = () => path.join(os.tmpdir(), `ralph-stdio-${randomUUID()}`);

/** Two named pipes, for stdout and stderr. The caller closes their descriptors. None where Node's kind has to do. */
export function openPipes(): { read: number; write: number }[] {
  if (process.platform !== 'linux') return [];
  const files = [temporaryFile(), temporaryFile()];
  try {
    execFileSync('/usr/bin/mkfifo', ['-m', '600', ...files], { stdio: 'ignore' });
    return files.map((file) => ({
      read: fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK),
      write: fs.openSync(file, fs.constants.O_WRONLY),
    }));
  } catch {
    return [];
  } finally {
    for (const file of files) quietly(() => fs.rmSync(file));
  }
}

/** A descriptor to read `text` from, which a child can also open as /dev/stdin. Undefined where no file can be made. */
export function openText(text: string): number | undefined {
  const file = temporaryFile();
  try {
    fs.writeFileSync(file, text, { flag: 'wx', mode: PRIVATE_FILE });
    return fs.openSync(file, 'r');
  } catch {
    return undefined;
  } finally {
    quietly(() => fs.rmSync(file));
  }
}
