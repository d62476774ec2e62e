// Git stores a pointer for a file in LFS, and a push sends the file too.
import fs from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../sys/files.ts';
import type { Git } from './git.ts';

const POINTER = /^version https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:([\da-f]{64})\nsize (\d+)\n$/;

/** Gives the file that a pointer stands for, as Latin-1, if it is on this machine and has at most `most` bytes. */
export function lfsReader(git: Git): (pointer: string, most: number) => Promise<string | undefined> {
  let settings: Promise<string | undefined> | undefined;
  return async (pointer, most) => {
    const [, oid, size] = POINTER.exec(pointer) ?? [];
    if (!oid || Number(size) > most) return undefined;
    settings ??= git.ask(['lfs', 'env']);
    const store = /^LocalMediaDir=(.+)$/m.exec((await settings) ?? '')?.[1];
    return (
      store && unlessMissing(() => fs.readFileSync(path.join(store, oid.slice(0, 2), oid.slice(2, 4), oid), 'latin1'))
    );
  };
}
