// Comparing, merging and checking out trees, without touching HEAD or the user's index.
import fs from 'node:fs';
import path from 'node:path';
import { encodeNames, foldersOf, removeIn } from './disk.ts';
import type { Git } from './git.ts';

export interface Entry {
  mode: string;
  oid: string;
}

/** A side is absent where the file is. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

export interface Merge {
  base: string;
  ours: string;
  theirs: string;
  /** Whose file is taken whole where both changed the same lines. `both` keeps the lines of each, or else ours. */
  prefer: 'ours' | 'theirs' | 'both';
  /** Limits which of their changes are taken. */
  only?: (path: string) => boolean;
}

export interface Merged {
  changes: Change[];
  conflicts: string[];
  /** What ours and theirs had each changed. */
  sides: [Change[], Change[]];
}

export const SUBMODULE = '160000';

const isFile = (entry: Entry | undefined): entry is Entry => entry?.mode.startsWith('100') ?? false;
const same = (a?: Entry, b?: Entry) => a?.oid === b?.oid && a?.mode === b?.mode;

/** Input for `git update-index -z --index-info`. Removals go first, as a file may take a folder's place. */
export function indexInfo(changes: readonly Change[]): Buffer {
  const line = ({ path, before, after }: Change) => {
    const { mode, oid } = after ?? { mode: '0', oid: '0'.repeat(before?.oid.length ?? 40) };
    return `${mode} ${oid}\t${path}\0`;
  };
  const ordered = [...changes.filter(({ after }) => !after), ...changes.filter(({ after }) => after)];
  return encodeNames(ordered.map(line).join(''));
}

export const reversed = ({ path, before, after }: Change): Change => ({ path, before: after, after: before });

/** With markers that no text has by itself. */
const MARKED = ['--diff3', '--marker-size=41'];
const ADDED_BY_BOTH = /^<{41} [^\n]*\n((?:(?![|<]{41})[^\n]*\n)*)\|{41} [^\n]*\n={41}\r?\n([\s\S]*?)^>{41} [^\n]*\n/gm;

/** Undefined where any conflict is of another kind, or git has merged nothing. */
function joinAdditions(marked: Buffer): Buffer | undefined {
  const joined = marked
    .toString('latin1')
    .replace(ADDED_BY_BOTH, (_, ours: string, theirs: string) => (ours.includes(theirs) ? ours : ours + theirs));
  return joined === '' || /^<{41} /m.test(joined) ? undefined : Buffer.from(joined, 'latin1');
}

export class Trees {
  readonly #git: Git;
  readonly #scratch: string;

  /** `scratch` is a folder for temporary files. */
  constructor(git: Git, scratch: string) {
    this.#git = git;
    this.#scratch = scratch;
  }

  async diff(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const fields = await this.#git.fields([
      'diff-tree',
      '-r',
      '-z',
      '--no-renames',
      '--ignore-submodules=none',
      from,
      to,
    ]);
    const entry = (mode = '', oid = '') => (/^0+$/.test(mode) ? undefined : { mode, oid });
    return Array.from({ length: fields.length / 2 }, (_, i) => {
      const [oldMode, newMode, oldOid, newOid] = (fields[2 * i] ?? '').slice(1).split(' ');
      return { path: fields[2 * i + 1] ?? '', before: entry(oldMode, oldOid), after: entry(newMode, newOid) };
    });
  }

  /** `tree` with the `after` side of each change. */
  async patch(tree: string, changes: readonly Change[]): Promise<string> {
    if (changes.length === 0) return tree;
    const git = this.#emptyIndex();
    await git.bytes(['read-tree', tree]);
    await git.bytes(['update-index', '-z', '--index-info'], { input: indexInfo(changes) });
    return git.text(['write-tree']);
  }

  /** A three-way merge that never leaves conflict markers. */
  async merge(merge: Merge): Promise<{ tree: string; conflicts: string[] }> {
    if (merge.base === merge.ours && !merge.only) return { tree: merge.theirs, conflicts: [] };
    const { changes, conflicts } = await this.mergeChanges(merge);
    return { tree: await this.patch(merge.ours, changes), conflicts };
  }

  /** What the merge changes in `ours`. */
  async mergeChanges({ base, ours, theirs, prefer, only }: Merge): Promise<Merged> {
    const [changes, conflicts]: [Change[], string[]] = [[], []];
    if (base === theirs || ours === theirs) return { changes, conflicts, sides: [[], []] };
    const [ourChanges, theirChanges] = await Promise.all([this.diff(base, ours), this.diff(base, theirs)]);
    const mine = new Map(ourChanges.map((change) => [change.path, change]));
    const myFolders = new Set(ourChanges.flatMap(({ path, after }) => (after ? foldersOf(path) : [])));
    // One side has a file where the other has a folder.
    const isInTheWay = (file: string) => myFolders.has(file) || foldersOf(file).some((name) => mine.get(name)?.after);
    for (const { path, before, after } of theirChanges.filter(({ path }) => only?.(path) ?? true)) {
      const own = mine.get(path);
      if (own && same(own.after, after)) continue;
      const merged = own && (await this.mergeFile([own.after, before, after], prefer === 'both' ? 'all' : undefined));
      const isConflict = (after && isInTheWay(path)) || (own && !merged);
      if (isConflict) conflicts.push(path);
      if (!isConflict || prefer === 'theirs')
        changes.push({ path, before: own ? own.after : before, after: merged ?? after });
    }
    const sides: Merged['sides'] = [ourChanges, theirChanges];
    return { changes: changes.filter(({ before, after }) => !same(before, after)), conflicts, sides };
  }

  /** Makes the files on disk what the `after` side says. A nested repository is left, as no tree holds its content. */
  async write(changes: readonly Change[]): Promise<void> {
    const files = changes.filter(({ before, after }) => before?.mode !== SUBMODULE && after?.mode !== SUBMODULE);
    for (const { path: file } of files.filter(({ after }) => !after)) removeIn(this.#git.dir, file);
    const written = files.filter(({ after }) => after);
    if (written.length === 0) return;
    const git = this.#emptyIndex();
    await git.bytes(['update-index', '-z', '--index-info'], { input: indexInfo(written) });
    await git.bytes(['checkout-index', '--force', '--all']);
  }

  /** As a patch for people to read. */
  async show(from: string, to: string, files: readonly string[]): Promise<string> {
    const command = ['--literal-pathspecs', 'diff-tree', '-r', '--patch', '--find-renames', '--no-ext-diff'];
    return files.length === 0 ? '' : this.#git.text([...command, from, to, '--', ...files]);
  }

  async has(tree: string, name: string): Promise<boolean> {
    return (await this.#git.try(['cat-file', '-e', `${tree}:${name}`])).code === 0;
  }

  /** The files that have moved between two trees: each new path by its old one. */
  async moves(from: string, to: string): Promise<Map<string, string>> {
    const command = ['diff-tree', '-r', '-z', '--name-status', '--find-renames', '--diff-filter=R'];
    const fields = await this.#git.fields([...command, from, to]);
    return new Map(fields.flatMap((old, i) => (i % 3 === 1 ? [[old, fields[i + 1] ?? '']] : [])));
  }

  /** Undefined for a conflict. `join` keeps both sides of any, or of those where both only add lines. */
  async mergeFile([ours, base, theirs]: (Entry | undefined)[], join?: 'all' | 'additions'): Promise<Entry | undefined> {
    if (!isFile(ours) || !isFile(theirs) || !(isFile(base) || join)) return undefined;
    const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
    // Where a side changed only the mode, even a binary file merges.
    if (ours.oid === base?.oid) return { mode, oid: theirs.oid };
    if (theirs.oid === base?.oid || theirs.oid === ours.oid) return { mode, oid: ours.oid };
    const copy = async (entry: Entry | undefined, side: number) => {
      const file = path.join(this.#scratch, `merge-${side}`);
      const text = isFile(entry) ? (await this.#git.bytes(['cat-file', 'blob', entry.oid])).toString('latin1') : '';
      // Otherwise a line that is added at the end changes the one before it.
      fs.writeFileSync(file, join === 'additions' ? text.replace(/(?<=[^\n])$/, '\n') : text, 'latin1');
      return file;
    };
    const sides = await Promise.all([ours, base, theirs].map(copy));
    const flags = join === 'all' ? ['--union'] : MARKED;
    const { code, stdout } = await this.#git.try(['merge-file', '--stdout', '--quiet', ...flags, ...sides]);
    const input = code === 0 ? stdout : join === 'additions' && joinAdditions(stdout);
    if (!input) return undefined;
    return { mode, oid: await this.#git.text(['hash-object', '-w', '--no-filters', '--stdin'], { input }) };
  }

  #emptyIndex(): Git {
    const file = path.join(this.#scratch, 'scratch.index');
    for (const stale of [file, `${file}.lock`]) fs.rmSync(stale, { force: true });
    return this.#git.withIndex(file);
  }
}
