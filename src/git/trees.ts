// Comparing, merging and checking out trees, without touching HEAD or the user's index.
import fs from 'node:fs';
import path from 'node:path';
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
  /** Whose file is taken whole where both changed the same lines. */
  prefer: 'ours' | 'theirs';
  /** Limits which of their changes are taken. */
  only?: (path: string) => boolean;
}

const SUBMODULE = '160000';

const isFile = (entry: Entry | undefined): entry is Entry => entry?.mode.startsWith('100') ?? false;
const same = (a?: Entry, b?: Entry) => a?.oid === b?.oid && a?.mode === b?.mode;
const foldersOf = (file: string) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));

/** Input for `git update-index -z --index-info`. Removals go first, as a file may take a folder's place. */
export function indexInfo(changes: readonly Change[]): string {
  const line = ({ path, before, after }: Change) =>
    `${after ? `${after.mode} ${after.oid}` : `0 ${'0'.repeat(before?.oid.length ?? 40)}`}\t${path}\0`;
  return [...changes.filter(({ after }) => !after), ...changes.filter(({ after }) => after)].map(line).join('');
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
  async merge({ base, ours, theirs, prefer, only }: Merge): Promise<{ tree: string; conflicts: string[] }> {
    if (base === theirs || ours === theirs) return { tree: ours, conflicts: [] };
    if (base === ours && !only) return { tree: theirs, conflicts: [] };
    const [ourChanges, theirChanges] = await Promise.all([this.diff(base, ours), this.diff(base, theirs)]);
    const mine = new Map(ourChanges.map((change) => [change.path, change]));
    const myFolders = new Set(ourChanges.flatMap(({ path, after }) => (after ? foldersOf(path) : [])));
    const taken: Change[] = [];
    const conflicts: string[] = [];
    for (const change of theirChanges.filter(({ path }) => only?.(path) ?? true)) {
      const { path, before, after } = change;
      const own = mine.get(path);
      const inTheWay = after && (myFolders.has(path) || foldersOf(path).some((folder) => mine.get(folder)?.after));
      if (own && same(own.after, after)) continue;
      const merged = own && (await this.#mergeFile(before, own.after, after));
      const conflicted = inTheWay || (own && !merged);
      if (conflicted) conflicts.push(path);
      if (!conflicted || prefer === 'theirs') taken.push(merged ? { path, after: merged } : change);
    }
    return { tree: await this.patch(ours, taken), conflicts };
  }

  /** Makes the files on disk what the `after` side says. A nested repository is left, as no tree holds its content. */
  async write(changes: readonly Change[]): Promise<void> {
    const files = changes.filter(({ before, after }) => before?.mode !== SUBMODULE && after?.mode !== SUBMODULE);
    for (const { path: file } of files.filter(({ after }) => !after)) this.#remove(file);
    const written = files.filter(({ after }) => after);
    if (written.length === 0) return;
    const git = this.#emptyIndex();
    await git.bytes(['update-index', '-z', '--index-info'], { input: indexInfo(written) });
    await git.bytes(['checkout-index', '--force', '--all']);
  }

  /** The content of each file, as it would be checked out. */
  read = ({ oid }: Entry, file: string): Promise<Buffer> =>
    this.#git.bytes(['cat-file', '--filters', `--path=${file}`, oid]);

  async #mergeFile(base?: Entry, ours?: Entry, theirs?: Entry): Promise<Entry | undefined> {
    if (!isFile(base) || !isFile(ours) || !isFile(theirs)) return undefined;
    const copy = async ({ oid }: Entry, side: number) => {
      const file = path.join(this.#scratch, `merge-${side}`);
      fs.writeFileSync(file, await this.#git.bytes(['cat-file', 'blob', oid]));
      return file;
    };
    const sides = await Promise.all([ours, base, theirs].map(copy));
    const { code, stdout } = await this.#git.try(['merge-file', '--stdout', '--quiet', ...sides]);
    if (code !== 0) return undefined;
    const oid = await this.#git.text(['hash-object', '-w', '--no-filters', '--stdin'], { input: stdout });
    return { oid, mode: ours.mode === base.mode ? theirs.mode : ours.mode };
  }

  #remove(file: string): void {
    const at = (name: string) => path.join(this.#git.dir, name);
    if (fs.lstatSync(at(file), { throwIfNoEntry: false })?.isDirectory() === false) fs.rmSync(at(file));
    for (const folder of foldersOf(file).reverse()) {
      if (!fs.existsSync(at(folder)) || fs.readdirSync(at(folder)).length > 0) break;
      fs.rmdirSync(at(folder));
    }
  }

  #emptyIndex(): Git {
    const file = path.join(this.#scratch, 'scratch.index');
    for (const stale of [file, `${file}.lock`]) fs.rmSync(stale, { force: true });
    return this.#git.withIndex(file);
  }
}
