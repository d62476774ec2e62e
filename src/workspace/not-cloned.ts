// What git calls clean, though a clone would not have it as it is on disk.
import path from 'node:path';
import { toolFolderOf } from '../core/generated.ts';
import type { Git } from '../git/git.ts';
import type { Checkout } from './checkout.ts';
import { entriesOf } from './ignored.ts';

/** More do not fit on a command line. */
const MOST_NAMED = 200;

/** Each has a closing slash. The folders that are `known` are not entered. */
export async function emptyFolders(git: Git, known: readonly string[]): Promise<string[]> {
  const closed = new Set(known);
  function within(folder: string): string[] {
    if (closed.has(folder) || toolFolderOf(folder) || /(?:^|\/)\./.test(folder)) return [];
    const entries = entriesOf(path.join(git.dir, folder));
    if (entries.length === 0) return [folder];
    return entries.every((entry) => entry.isDirectory())
      ? entries.flatMap(({ name }) => within(`${folder}${name}/`))
      : [];
  }
  const untracked = await git.fields(['ls-files', '-z', '--others', '--directory']);
  return untracked.filter((name) => name.endsWith('/')).flatMap(within);
}

/** The work's files whose line endings git converts, or whose mode it does not record. */
export async function convertedFiles({ git, snapshots, changes, stat }: Checkout): Promise<string[]> {
  const modes = new Map(changes.flatMap(({ path: file, after }) => (after ? [[file, after.mode]] : [])));
  if (modes.size === 0) return [];
  const named = modes.size > MOST_NAMED ? [] : [...modes.keys()];
  const entries = await git
    .withIndex(snapshots.index)
    .fields(['--literal-pathspecs', 'ls-files', '-z', '--eol', '--', ...named]);
  return entries.flatMap((entry) => {
    const [, stored, onDisk, attributes = '', file = ''] =
      /^i\/(\S*) +w\/(\S*) +attr\/([^\t]*)\t(.*)$/s.exec(entry) ?? [];
    if (!modes.has(file)) return [];
    const inClone = stored === 'lf' && attributes.includes('eol=crlf') ? 'crlf' : stored;
    const losesMode = modes.get(file) === '100644' && (stat(file)?.mode ?? 0) & 0o100;
    return inClone !== onDisk || losesMode ? file : [];
  });
}
