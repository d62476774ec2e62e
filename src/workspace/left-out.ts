// Keeps track of what the agent wrote and the work's commit does not have, and sees that each file is saved.
import fs from 'node:fs';
import path from 'node:path';
import { toolFolderOf } from '../core/generated.ts';
import type { LeftOut } from '../core/left-out.ts';
import type { Change } from '../git/trees.ts';
import { readBytes } from '../sys/files.ts';
import { CLOCK_LAG_MS } from './checkout.ts';
import { IgnoredSources } from './ignored-sources.ts';
import type { ProjectFiles } from './project-files.ts';
import type { SavedWork } from './saved.ts';
import { dropUncovered } from './sort-output.ts';
import { toolFiles } from './tool-files.ts';

/** Beyond these, it is a tool's doing, and the files are only named. */
const MOST_KEPT = 1000;
const MOST_COPIED_BYTES = 50 * 1024 * 1024;

const IN_OTHER_REPOSITORY: LeftOut['cause'][] = ['submodule', 'clone'];

export class LeftOutFiles {
  readonly ignoredSources: IgnoredSources;
  /** When the gates first ran after the latest agent. */
  gatedAt?: number;
  readonly #files: ProjectFiles;
  readonly #saved: SavedWork;
  /** By path from the top of the repository. */
  readonly #known = new Map<string, Omit<LeftOut, 'path'>>();
  #story?: string;

  constructor(files: ProjectFiles, saved: SavedWork) {
    this.#files = files;
    this.#saved = saved;
    this.ignoredSources = new IgnoredSources(files.checkout);
  }

  open(story: string | undefined): void {
    if (story === undefined || story !== this.#story) this.#known.clear();
    [this.#story, this.gatedAt] = [story, undefined];
  }

  /** Without what has come back into the work, and what the gates have written since. */
  list(): LeftOut[] {
    const { checkout, fromTop } = this.#files;
    const inWork = new Set(checkout.changes.map((change) => change.path));
    const isAgents = (file: string) =>
      (checkout.stat(file)?.mtimeMs ?? Infinity) <= (this.gatedAt ?? Infinity) && checkout.stat(file);
    const ignored = this.ignoredSources.files.filter((one) => isAgents(one.path));
    const names = new Set(ignored.map((one) => one.path));
    const others = [...this.#known].filter(
      ([file, { cause }]) => cause !== 'ignored' && !names.has(file) && (cause !== 'gate-output' || isAgents(file)),
    );
    return [
      ...ignored.map(({ path: file, isData }): [string, Omit<LeftOut, 'path'>] => [
        file,
        { ...this.#known.get(file), cause: isData ? 'ignored-data' : 'ignored' },
      ]),
      ...others,
    ].flatMap(([file, about]) =>
      inWork.has(file) ? [] : { ...about, path: fromTop(file) + (file.endsWith('/') ? '/' : '') },
    );
  }

  /** Takes out of the work what is new in the snapshot, yet no part of it. */
  async afterAgent(isImplementer: boolean): Promise<void> {
    const { checkout } = this.#files;
    if (isImplementer) {
      this.gatedAt = undefined;
      this.#copy(this.#writtenOutput(), 'gate-output');
    }
    await dropUncovered(checkout, this.ignoredSources.paths);
    const tools = await toolFiles(checkout);
    if (tools.size === 0) return;
    const saved = isImplementer && tools.size <= MOST_KEPT ? await this.#saved.keepWork() : undefined;
    const places = new Set(tools.values());
    for (const place of isImplementer ? places : []) this.#known.set(place, { cause: 'tool-folder', saved });
    checkout.options.gateOutput.change([...places]);
    await checkout.refresh();
  }

  /** What the latest agent did in other repositories. That of an earlier one has been answered for. */
  setRepositories(found: readonly LeftOut[]): void {
    for (const [file, { cause }] of this.#known) if (IN_OTHER_REPOSITORY.includes(cause)) this.#known.delete(file);
    for (const { path: folder, ...about } of found) this.#known.set(folder, about);
  }

  /** A worktree does not last, so these are copied too. */
  async addIgnored(found: readonly string[]): Promise<void> {
    await this.ignoredSources.add(found);
    this.#copy(
      this.ignoredSources.files.map((one) => one.path),
      'ignored',
    );
  }

  /** After gates or hooks, which were given `tree`. Returns what they have undone, with the ref that has it. */
  async afterCommands({ tree, changes }: { tree: string; changes: readonly Change[] }) {
    const left = new Set(this.#files.checkout.changes.map((change) => change.path));
    const removed = changes.map((change) => change.path).filter((file) => !left.has(file));
    if (removed.length === 0) return undefined;
    const saved = await this.#saved.keepWork(tree);
    for (const file of removed) this.#known.set(file, { cause: 'removed-by-gate', saved });
    return { paths: removed.map(this.#files.fromTop), saved };
  }

  /** The gate output that the latest agent has written. */
  #writtenOutput(): string[] {
    const { options, git, open, stat } = this.#files.checkout;
    const filesOf = (name: string) => {
      if (!name.endsWith('/')) return [name];
      const isListed = !toolFolderOf(name) && stat(name)?.isDirectory();
      const inside = isListed ? fs.readdirSync(path.join(git.dir, name), { recursive: true, encoding: 'utf8' }) : [];
      return inside.map((file) => name + file);
    };
    return [...options.gateOutput.paths].flatMap(filesOf).filter((file) => {
      const found = stat(file);
      return found?.isFile() && found.mtimeMs > open.since + CLOCK_LAG_MS / 2;
    });
  }

  #copy(names: readonly string[], cause: LeftOut['cause']): void {
    const { checkout, fromTop } = this.#files;
    let room = MOST_COPIED_BYTES;
    for (const [index, file] of names.entries()) {
      room -= checkout.stat(file)?.size ?? 0;
      const content = room >= 0 && index < MOST_KEPT ? readBytes(path.join(checkout.git.dir, file)) : undefined;
      this.#known.set(file, { cause, saved: content && this.#saved.keepCopy(fromTop(file), content) });
    }
  }
}
