// Git replaces an index and never edits it, so a hard link is a safe copy. It also keeps the mtime, by which git
// knows which entries it may not trust.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf } from '../core/errors.ts';
import { gitFault } from './git.ts';

const LOCK_PATIENCE_MS = 3000;

const statOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false });

export const isSameIndex = (a: string, b: string): boolean => statOf(a)?.ino === statOf(b)?.ino;

function duplicate(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') throw error;
    const { atime, mtime } = fs.statSync(from);
    fs.copyFileSync(from, to, fs.constants.COPYFILE_EXCL);
    fs.utimesSync(to, atime, mtime);
  }
}

/** To an index of Ralph's own. A missing index is an empty one. */
export function copyIndex(from: string, to: string): void {
  const [source, draft] = [statOf(from), `${to}.lock`];
  fs.rmSync(draft, { force: true });
  if (!source) fs.rmSync(to, { force: true });
  else if (!isSameIndex(from, to)) {
    duplicate(from, draft);
    fs.renameSync(draft, to);
  }
}

/** To the checkout's real index, under git's own lock. An editor may hold that for a moment. */
export async function installIndex(from: string, to: string): Promise<void> {
  const source = statOf(from);
  if (!source) return fs.rmSync(to, { force: true });
  if (isSameIndex(from, to)) return;
  for (const patience = performance.now() + LOCK_PATIENCE_MS; ; await sleep(25)) {
    try {
      duplicate(from, `${to}.lock`);
      return fs.renameSync(`${to}.lock`, to);
    } catch (error) {
      if (errnoOf(error) !== 'EEXIST') throw error;
      if (performance.now() > patience)
        throw gitFault(path.dirname(to), ['update-index'], `${to}.lock exists. If no git is running, delete it.`);
    }
  }
}

/** Removes the locks that a git which Ralph ended, or which was killed with it, has left. A live git lets go soon. */
export async function clearStaleLocks(locks: readonly string[]): Promise<void> {
  // A lock that is taken again and again may well get the same inode.
  const identityOf = (file: string) => {
    const stat = statOf(file);
    return stat && `${stat.ino} ${stat.ctimeMs}`;
  };
  const found = locks.map((file) => ({ file, identity: identityOf(file) })).filter(({ identity }) => identity);
  if (found.length === 0) return;
  await sleep(500);
  for (const { file, identity } of found) if (identityOf(file) === identity) fs.rmSync(file, { force: true });
}
