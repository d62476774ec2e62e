// Copies of files that git does not see. They may be secrets, so they never enter the repository.

import fs from 'node:fs';
import path from 'node:path';
import { makePrivateDir } from '../sys/files.ts';
import { readExact } from '../sys/text.ts';

/** Beyond this, a change to a file is still noticed, but cannot be undone. */
const MAX_BYTES = 500 * 1024 * 1024;

interface Copy {
  /** Changes whenever the file does. It is also the name of the copy. */
  stamp: string;
  mode: number;
  size?: number;
  link?: string;
}

/** By absolute path. Null where there was no file. */
export type Manifest = Record<string, Copy | null>;

function look(file: string): (Copy & { size: number }) | null {
  let stat: fs.BigIntStats;
  try {
    stat = fs.lstatSync(file, { bigint: true });
  } catch {
    return null;
  }
  if (!stat.isFile() && !stat.isSymbolicLink()) return null;
  const stamp = [stat.ino, stat.size, stat.mtimeNs, stat.ctimeNs].join('-');
  return {
    stamp,
    mode: Number(stat.mode),
    size: Number(stat.size),
    link: stat.isFile() ? undefined : fs.readlinkSync(file),
  };
}

/** A piece at a time, as either may be larger than memory. */
function haveSameContent(a: string, b: string): boolean {
  const { size } = fs.statSync(a);
  if (size !== fs.statSync(b).size) return false;
  const sides = [a, b].map((file) => ({ fd: fs.openSync(file, 'r'), piece: Buffer.alloc(Math.min(size, 1 << 20)) }));
  try {
    for (let at = 0; at < size; at += 1 << 20) {
      const [left, right] = sides.map(({ fd, piece }) => piece.subarray(0, fs.readSync(fd, piece, { position: at })));
      if (!left || !right?.equals(left)) return false;
    }
    return true;
  } finally {
    for (const { fd } of sides) fs.closeSync(fd);
  }
}

export const backupsDir = (stateDir: string): string => path.join(stateDir, 'vault');

export class FileBackups {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  #copyOf(copy: Copy | null | undefined): string | undefined {
    const file = copy && path.join(this.#dir, copy.stamp);
    return file && fs.existsSync(file) ? file : undefined;
  }

  /** A link's target is taken as well, as that is what gets read. */
  capture(files: readonly string[], most = MAX_BYTES): Manifest {
    const manifest: Manifest = {};
    let room = most;
    const all = new Set(files);
    for (const file of all) {
      const copy = look(file);
      manifest[file] = copy;
      if (copy?.link && fs.existsSync(file)) all.add(fs.realpathSync(file));
      if (!copy || copy.link || copy.size > room) continue;
      room -= copy.size;
      if (this.#copyOf(copy)) continue;
      try {
        const draft = path.join(makePrivateDir(this.#dir), 'draft');
        fs.copyFileSync(file, draft, fs.constants.COPYFILE_FICLONE);
        fs.chmodSync(draft, 0o600);
        fs.renameSync(draft, path.join(this.#dir, copy.stamp));
      } catch {
        // Such as a file that only root may read.
      }
    }
    return manifest;
  }

  hasChanged(manifest: Manifest, file: string): boolean {
    const [before = null, now] = [manifest[file], look(file)];
    if (!before || !now || before.stamp === now.stamp) return before?.stamp !== now?.stamp;
    if (before.mode !== now.mode || before.link || now.link)
      return before.mode !== now.mode || before.link !== now.link;
    const copy = this.#copyOf(before);
    return !copy || !haveSameContent(copy, file);
  }

  read(manifest: Manifest, file: string): string | undefined {
    const { link } = manifest[file] ?? {};
    if (link) return this.read(manifest, path.resolve(path.dirname(file), link)) ?? '';
    const copy = this.#copyOf(manifest[file]);
    return copy && readExact(copy);
  }

  /** Writes the file as it was, by default in its own place. */
  restore(manifest: Manifest, file: string, to = file): void {
    const before = manifest[file];
    const copy = this.#copyOf(before);
    if (before && !before.link && !copy) return;
    fs.rmSync(to, { force: true });
    if (before) fs.mkdirSync(path.dirname(to), { recursive: true });
    if (before?.link) fs.symlinkSync(before.link, to);
    if (!before || !copy) return;
    fs.copyFileSync(copy, to, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(to, before.mode);
  }

  has = (manifest: Manifest, file: string): boolean => Boolean(manifest[file]?.link ?? this.#copyOf(manifest[file]));

  /** Lets go of the copies that `manifest` does not name. */
  keepOnly(manifest: Manifest): void {
    const needed = new Set(Object.values(manifest).map((copy) => copy?.stamp));
    for (const name of fs.readdirSync(makePrivateDir(this.#dir)))
      if (!needed.has(name)) fs.rmSync(path.join(this.#dir, name));
  }
}
