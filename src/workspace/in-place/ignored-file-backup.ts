// The user's ignored files, such as `.env`, exist nowhere else, and one `git clean -x` takes them all.
import fs from 'node:fs';
import path from 'node:path';
import type { Git } from '../../git/git.ts';
import type { FileBackups, Manifest } from '../../store/file-backups.ts';
import { ignoredFiles, isProjectsOwn } from '../ignored.ts';

const MOST_FILES = 200;
const MOST_BYTES = 5 * 1024 * 1024;

const statOf = (file: string) => (fs.existsSync(file) ? fs.lstatSync(file) : undefined);

export class IgnoredFileBackup {
  readonly #git: Git;
  readonly #backups: FileBackups;
  /** Listed once in a run. Paths are absolute. */
  #files?: string[];
  #copies: Manifest = {};
  #since = 0;

  constructor(git: Git, backups: FileBackups) {
    this.#git = git;
    this.#backups = backups;
  }

  async copy(): Promise<void> {
    const at = (name: string) => path.join(this.#git.dir, name);
    this.#files ??= (await ignoredFiles(this.#git, MOST_FILES, isProjectsOwn)).map(at);
    this.#copies = this.#backups.capture(this.#files.filter((file) => (statOf(file)?.size ?? Infinity) <= MOST_BYTES));
    this.#since = Date.now();
  }

  /** Deleting one may be part of the work, so they only come back where all went. Returns those that did. */
  putBack(isGuarded: (file: string) => boolean): string[] {
    const copied = this.#files?.filter((file) => this.#copies[file]) ?? [];
    const hasSurvived = (file: string) => (statOf(file)?.birthtimeMs ?? Infinity) <= this.#since;
    const missing = copied.some(hasSurvived) ? [] : copied.filter((file) => !statOf(file) && !isGuarded(file));
    for (const file of missing) this.#backups.restore(this.#copies, file);
    return missing;
  }
}
