import fs from 'node:fs';

/** Copies a file to the first free one of `FILE.bak`, `FILE.2.bak` and so on, and returns that. */
export function keepCopy(file: string): string {
  let copy = `${file}.bak`;
  for (let n = 2; fs.existsSync(copy); n++) copy = `${file}.${n}.bak`;
  fs.copyFileSync(file, copy, fs.constants.COPYFILE_EXCL);
  return copy;
}
