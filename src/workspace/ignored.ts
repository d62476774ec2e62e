// The files that git ignores, as far as they are the project's own, and not what dependencies and builds bring along.

import fs from 'node:fs';
import path from 'node:path';
import { folderOf, isInstalledOrBuilt } from '../core/generated.ts';
import { foldersOf, statIn } from '../git/disk.ts';
import type { Git } from '../git/git.ts';

/** Hidden folders are tools' too, Ralph's own among them, but for those that people keep keys in. */
const HIDDEN_FOLDER = /(?:^|\/)\.(?!(?:secrets?|ssh|keys?|certs?|aws)\/)/;

/** Someone else may be at work there. */
export const isCheckout = (folder: string) => fs.existsSync(path.join(folder, '.git'));

export const isProjectsOwn = (name: string) =>
  !folderOf(name, 'tool', 'vendored', 'output') && !HIDDEN_FOLDER.test(name);

export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    // Such as a database's folder, which belongs to another user.
    return [];
  }
}

/** A folder that is ignored whole is one entry, with a closing slash. */
export const ignoredEntries = (git: Git): Promise<string[]> =>
  git.fields(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);

const MOST_IGNORED_FILES = 50_000;

/** Paths are from the top of the repository, and a folder has a closing slash. */
export interface Ignored {
  files: string[];
  /** Dependencies, build output and other worktrees, which are not entered. */
  folders: string[];
  /** What the limit left no room to look at. */
  unlisted: string[];
}

/** Opens up `entries` of the folder `top`. The files nearest to it come first. */
export function filesUnder(top: string, entries: readonly string[]): Ignored {
  const list = (folder: string) => entriesOf(path.join(top, folder));
  const known = new Map<string, boolean>();
  function isClosed(folder: string): boolean {
    const closed =
      known.get(folder) ??
      (/(?:^|\/)\.ralph\/state$/.test(folder) ||
        statIn(top, `${folder}/.git`)?.isFile() === true ||
        isInstalledOrBuilt(folder, (one) => list(one).map(({ name }) => name)));
    known.set(folder, closed);
    return closed;
  }
  const [queue, folders] = [new Set(entries), new Set<string>()];
  const found: Omit<Ignored, 'folders'> = { files: [], unlisted: [] };
  for (const name of queue) {
    const closed = foldersOf(name).find(isClosed);
    if (closed) folders.add(`${closed}/`);
    else if (found.files.length >= MOST_IGNORED_FILES) found.unlisted.push(name);
    else if (!name.endsWith('/')) found.files.push(name);
    else for (const entry of list(name)) queue.add(`${name}${entry.name}${entry.isDirectory() ? '/' : ''}`);
  }
  return { ...found, folders: [...folders] };
}

export const listIgnored = async (git: Git): Promise<Ignored> => filesUnder(git.dir, await ignoredEntries(git));
