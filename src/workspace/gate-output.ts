// Files that tools leave behind. They stay on disk, and never land.
import path from 'node:path';
import { statIn } from '../git/disk.ts';
import type { Git } from '../git/git.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';

const CACHE =
  /^(?:.*?\/)??(?:node_modules|__pycache__|\.(?:pytest_cache|mypy_cache|ruff_cache|nyc_output|venv|tox|turbo|gradle))\//;
const OUTPUT_FOLDER = /^(?:coverage|htmlcov|target|dist|test-results|playwright-report|\.next|\.cache)\//;
const OUTPUT_NAME =
  /(?:^|\/)(?:\.coverage|\.\w*cache|[^/]*(?:coverage|junit|lcov|report|results?)[^/]*\.(?:xml|json|txt|html|info|tap))$|\.(?:log|out|prof|tsbuildinfo)$|^(?:build|reports?)\//i;

/** The folder, for a file in one that only a tool ever writes to. */
export const cacheFolderOf = (file: string): string | undefined => CACHE.exec(file)?.[0];

export const outputFolderOf = (file: string): string | undefined =>
  cacheFolderOf(file) ?? OUTPUT_FOLDER.exec(file)?.[0];

/** An agent runs the gates too, so it is often the first to make their files. A name like this gives them away. */
export const looksGenerated = (file: string): boolean => OUTPUT_FOLDER.test(file) || OUTPUT_NAME.test(file);

/** Paths from the top of the repository. A folder ends with a slash. It outlives a run, as the files do. */
export class GateOutput {
  readonly paths: Set<string>;
  readonly #file: string;

  constructor(stateDir: string) {
    this.#file = path.join(stateDir, 'litter.json');
    this.paths = new Set(readJson<string[]>(this.#file));
  }

  covers = (file: string): boolean => this.paths.has(file) || this.paths.has(outputFolderOf(file) ?? '');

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
    this.change([], [...gone, ...tracked, ...tracked.flatMap((file) => outputFolderOf(file) ?? [])]);
  }
}
