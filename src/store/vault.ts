// Copies of guarded files that git does not see. They may be secrets, so they never enter the repository.
import fs from 'node:fs';
import path from 'node:path';
import { makePrivateDir } from '../sys/files.ts';
import { decodeExact } from '../sys/text.ts';

/** Beyond this, a change to a file is still noticed, but cannot be undone. */
const MAX_BYTES = 500 * 1024 * 1024;

interface Copy {
  /** Changes whenever the file does. It is also the name of the copy. */
  stamp: string;
  mode: number;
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

export const vaultDir = (stateDir: string): string => path.join(stateDir, 'vault');

export class Vault {
  readonly #dir: string;

  constructor(stateDir: string) {
    this.#dir = vaultDir(stateDir);
  }

  #copyOf(copy: Copy | null | undefined): string | undefined {
    const file = copy && path.join(this.#dir, copy.stamp);
    return file && fs.existsSync(file) ? file : undefined;
  }

  /** A link's target is taken as well, as that is what gets read. */
  capture(files: readonly string[]): Manifest {
    const manifest: Manifest = {};
    let room = MAX_BYTES;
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
    return !copy || !fs.readFileSync(copy).equals(fs.readFileSync(file));
  }

  read(manifest: Manifest, file: string): string | undefined {
    const { link } = manifest[file] ?? {};
    if (link) return this.read(manifest, path.resolve(path.dirname(file), link)) ?? '';
    const copy = this.#copyOf(manifest[file]);
    return copy && decodeExact(fs.readFileSync(copy));
  }

  restore(manifest: Manifest, file: string): void {
    const before = manifest[file];
    const copy = this.#copyOf(before);
    if (before && !before.link && !copy) return;
    fs.rmSync(file, { force: true });
    if (before) fs.mkdirSync(path.dirname(file), { recursive: true });
    if (before?.link) fs.symlinkSync(before.link, file);
    if (!before || !copy) return;
    fs.copyFileSync(copy, file);
    fs.chmodSync(file, before.mode);
  }
}
