// Files that first appeared during a gate, and tools' own folders. They stay on disk, and never land.
import path from 'node:path';
import { foldersOf, statIn } from '../git/disk.ts';
import type { Git } from '../git/git.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';

/** Paths from the top of the repository. A folder ends with a slash. It outlives a run, as the files do. */
export class GateOutput {
  readonly paths: Set<string>;
  readonly #file: string;

  constructor(stateDir: string) {
    this.#file = path.join(stateDir, 'litter.json');
    this.paths = new Set(readJson<string[]>(this.#file));
  }

  covers = (file: string): boolean => this.paths.has(file) || this.#foldersOver(file).length > 0;

  #foldersOver = (file: string) =>
    foldersOf(file).flatMap((folder) => (this.paths.has(`${folder}/`) ? `${folder}/` : []));

  change(added: readonly string[], removed: readonly string[] = []): void {
    for (const file of added) this.paths.add(file);
    for (const file of removed) this.paths.delete(file);
    makePrivateDir(path.dirname(this.#file));
    writeAtomic(this.#file, JSON.stringify([...this.paths]), { mode: PRIVATE_FILE, durable: false });
  }

  /** What the user has since put under git is part of the project, and what they have deleted may come back as work. */
  async forgetTracked(git: Git): Promise<void> {
    if (this.paths.size === 0) return;
    const tracked = (await git.fields(['ls-files', '-z'])).filter(this.covers);
    const gone = [...this.paths].filter((file) => !statIn(git.dir, file));
    this.change([], [...gone, ...tracked, ...tracked.flatMap(this.#foldersOver)]);
  }
}
