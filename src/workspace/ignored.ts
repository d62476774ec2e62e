// The files that git ignores, as far as they are the project's own, and not what dependencies and builds bring along.

import fs from 'node:fs';
import path from 'node:path';
import { folderOf } from '../core/generated.ts';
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

/** Paths are from the top of the repository. Those nearest to it come first. Only wanted folders are entered. */
export async function ignoredFiles(git: Git, most: number, isWanted: (folder: string) => boolean): Promise<string[]> {
  const queue = await ignoredEntries(git);
  const files = new Set<string>();
  for (const name of queue) {
    if (files.size === most) break;
    const folder = path.join(git.dir, name);
    if (!name.endsWith('/')) files.add(name);
    else if (isWanted(name) && !isCheckout(folder))
      for (const entry of entriesOf(folder)) queue.push(`${name}${entry.name}${entry.isDirectory() ? '/' : ''}`);
  }
  return [...files];
}
