// Reads a commit's files without a checkout, and without waiting: those who trace a script cannot know their next file.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { decodeNames } from './disk.ts';
import type { Git } from './git.ts';
import type { Entry } from './trees.ts';

const FOLDER = '040000';
const LINK = '120000';
const MOST_LINKS = 16;

/** What has been read, by object id. The commits of one story share nearly all of it. */
export type ObjectCache = { folders: Map<string, Map<string, Entry>>; files: Map<string, Buffer> };

export const newObjectCache = (): ObjectCache => ({ folders: new Map(), files: new Map() });

/** Paths are from the top of the repository. */
export class CommitFiles {
  readonly #git: Git;
  readonly #top: Entry;
  readonly #cache: ObjectCache;

  constructor(git: Git, tree: string, cache: ObjectCache) {
    this.#git = git;
    this.#top = { mode: FOLDER, oid: tree };
    this.#cache = cache;
  }

  #entriesOf(folder: Entry | undefined): Map<string, Entry> {
    if (folder?.mode !== FOLDER) return new Map();
    const known = this.#cache.folders.get(folder.oid);
    if (known) return known;
    const entries = new Map<string, Entry>();
    for (const line of decodeNames(this.#git.bytesNow(['ls-tree', '-z', '--full-tree', folder.oid])).split('\0')) {
      const tab = line.indexOf('\t');
      const [mode = '', , oid = ''] = line.slice(0, tab).split(' ');
      if (oid) entries.set(line.slice(tab + 1), { mode, oid });
    }
    this.#cache.folders.set(folder.oid, entries);
    return entries;
  }

  /** Where a path leads, by the commit's own links. There is no entry where that is not in the commit. */
  find(file: string, links = 0): { path: string; entry?: Entry } {
    const names = file.split('/').filter((name) => name !== '' && name !== '.');
    let entry: Entry | undefined = path.isAbsolute(file) ? undefined : this.#top;
    for (const [index, name] of names.entries()) {
      entry = this.#entriesOf(entry).get(name);
      if (entry?.mode !== LINK || links === MOST_LINKS) continue;
      const target = this.#git.bytesNow(['cat-file', 'blob', entry.oid]).toString('utf8');
      const from = path.isAbsolute(target) ? [] : names.slice(0, index);
      return this.find(path.join(...from, target, ...names.slice(index + 1)), links + 1);
    }
    return { path: file, entry };
  }

  list = (dir: string): string[] => [...this.#entriesOf(this.find(dir).entry).keys()];

  /** A name for the content of all files but these. It is empty where there are no others. */
  nameWithout(files: readonly string[], folder = this.#top): string {
    const hash = createHash('sha256');
    let isEmpty = true;
    for (const [name, entry] of this.#entriesOf(folder)) {
      const inside = files.flatMap((file) => (file.startsWith(`${name}/`) ? file.slice(name.length + 1) : []));
      const id = inside.length > 0 && entry.mode === FOLDER ? this.nameWithout(inside, entry) : entry.oid;
      if (files.includes(name) || id === '') continue;
      hash.update(`${entry.mode} ${id} ${name}\0`);
      isEmpty = false;
    }
    return isEmpty ? '' : hash.digest('hex');
  }

  /** As it would be checked out. */
  read(file: string): Buffer | undefined {
    const { path: name, entry } = this.find(file);
    if (!entry?.mode.startsWith('100')) return undefined;
    const bytes =
      this.#cache.files.get(entry.oid) ?? this.#git.bytesNow(['cat-file', '--filters', `--path=${name}`, entry.oid]);
    this.#cache.files.set(entry.oid, bytes);
    return bytes;
  }
}
