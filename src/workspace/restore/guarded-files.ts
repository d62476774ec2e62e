// Watches the guarded files that git does not: ignored ones, and those outside the tree, such as the hooks.

import path from 'node:path';
import type { Files } from '../../core/check.ts';
import { looksGenerated } from '../../core/generated.ts';
import { birthOf, decodeNames } from '../../git/disk.ts';
import type { Git } from '../../git/git.ts';
import { FileBackups, type Manifest } from '../../store/file-backups.ts';
import { isFloating, matches, reachesInto } from '../../sys/globs.ts';
import { CLOCK_LAG_MS } from '../checkout.ts';
import { entriesOf, ignoredEntries, isCheckout, isProjectsOwn } from '../ignored.ts';
import type { ProjectFiles } from '../project-files.ts';

/** Files outside every worktree are the same for all agents, so one must not take another's edit for the original. */
const shared = { manifest: {} as Manifest, watchers: new Set<GuardedFiles>() };

export class GuardedFiles {
  /** Those that differ from what the agent was given, from the project's root. */
  changed: string[] = [];
  readonly #files: ProjectFiles;
  readonly #backups: FileBackups;
  readonly #root: string;
  /** Bound to the index of the story's base. */
  readonly #git: Git;
  /** From before the latest agent of the open story. */
  #manifest?: Manifest;
  /** Those that are guarded by name, and not by a pattern. */
  #named: string[] = [];

  constructor(files: ProjectFiles, stateDir: string, manifest?: Manifest) {
    this.#files = files;
    this.#git = files.checkout.git.withIndex(files.checkout.baseIndex);
    this.#root = files.root;
    this.#backups = new FileBackups(stateDir);
    this.#manifest = manifest;
  }

  #isOutside = (file: string) => !file.startsWith(`${this.#git.dir}/`);

  async #ignored(globs: readonly string[]): Promise<string[]> {
    if (globs.length === 0) return [];
    const files = (await ignoredEntries(this.#git)).flatMap((entry) => {
      const file = path.join(this.#git.dir, entry);
      return entry.endsWith('/') ? this.#filesIn(file, globs) : [file];
    });
    return files.filter((file) => matches(path.relative(this.#root, file), globs));
  }

  /** `*.pem` is about the keys in an ignored `certs/`. It is not about what dependencies and builds bring along. */
  #filesIn(folder: string, globs: readonly string[]): string[] {
    const name = `${path.relative(this.#root, folder)}/`;
    const isWanted = reachesInto(name, globs) || (globs.some(isFloating) && isProjectsOwn(name) && !isCheckout(folder));
    return (isWanted ? entriesOf(folder) : []).flatMap((entry) => {
      const file = path.join(folder, entry.name);
      return entry.isDirectory() ? this.#filesIn(file, globs) : [file];
    });
  }

  #outOfWork(files: readonly string[]): string[] {
    const { checkout, fromTop, isPlanFile } = this.#files;
    const inWork = new Set(checkout.changes.map((change) => fromTop(change.path)));
    return files.filter((file) => !inWork.has(file) && !isPlanFile(file));
  }

  async capture(names: readonly string[], globs: readonly string[]): Promise<Manifest> {
    const files = this.#outOfWork(names).map(this.#files.absolute);
    const inside = files.filter((file) => !this.#isOutside(file));
    const { stdout } = await this.#git.try(['--literal-pathspecs', 'ls-files', '-z', '--', ...inside]);
    const tracked = new Set(decodeNames(stdout).split('\0'));
    const untracked = files.filter((file) => !tracked.has(path.relative(this.#git.dir, file)));
    const manifest = this.#backups.capture([...untracked, ...(await this.#ignored(globs))]);
    const outside = Object.fromEntries(Object.entries(manifest).filter(([file]) => this.#isOutside(file)));
    shared.manifest = { ...outside, ...(shared.watchers.size > 0 && shared.manifest) };
    shared.watchers.add(this);
    for (const file of Object.keys(outside)) manifest[file] = shared.manifest[file] ?? null;
    [this.#manifest, this.#named, this.changed] = [manifest, files.filter((file) => file in manifest), []];
    return manifest;
  }

  #compare(files: readonly string[]): void {
    const changed = [...new Set(files)].filter((file) => this.#backups.hasChanged(this.#manifest ?? {}, file));
    this.changed = this.#outOfWork(changed.map(this.#files.named));
  }

  async afterAgent(globs: readonly string[]): Promise<void> {
    this.#compare([...Object.keys(this.#manifest ?? {}), ...(await this.#ignored(globs))]);
  }

  /** A gate may well write an ignored file that a pattern covers, or build a script that it then runs. */
  afterGates(): void {
    const named = this.#named.filter((file) => !looksGenerated(this.#files.named(file)));
    this.#compare([...this.changed.map(this.#files.absolute), ...named]);
  }

  restore(file: string): void {
    this.#backups.restore(this.#manifest ?? {}, this.#files.absolute(file));
    this.changed = this.changed.filter((other) => other !== file);
  }

  /** The files that git does not see, as the agent got them. What was born from `gatedAt` on is not its doing. */
  before(gatedAt = Infinity): Files {
    const [manifest, { disk, absolute, checkout, inRepository }] = [this.#manifest, this.#files];
    if (!manifest) return disk;
    const isNew = (file: string) => {
      const stat = checkout.stat(inRepository(file));
      const born = stat?.isFile() && !looksGenerated(file) ? birthOf(stat) : 0;
      return born > checkout.open.since && born < gatedAt - CLOCK_LAG_MS;
    };
    const hadIn = (dir: string) => Object.keys(manifest).filter((file) => manifest[file] && path.dirname(file) === dir);
    return {
      read: (file) =>
        absolute(file) in manifest
          ? this.#backups.read(manifest, absolute(file))
          : isNew(file)
            ? undefined
            : disk.read(file),
      list: (dir) => [...disk.list(dir), ...hadIn(absolute(dir)).map((file) => path.basename(file))],
    };
  }

  reset(): void {
    [this.#manifest, this.#named, this.changed] = [undefined, [], []];
  }

  release(): void {
    shared.watchers.delete(this);
  }
}
