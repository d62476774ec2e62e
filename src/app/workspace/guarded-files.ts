// Watches the guarded files that git does not: ignored ones, and those outside the tree, such as the hooks.
import path from 'node:path';
import type { Git } from '../../git/git.ts';
import { type Manifest, Vault } from '../../store/vault.ts';
import { isFloating, matches, reachesInto } from '../../sys/globs.ts';
import { entriesOf, ignoredEntries, isCheckout, isProjectsOwn } from './ignored.ts';

/** Files outside every worktree are the same for all agents, so one must not take another's edit for the original. */
const shared = { manifest: {} as Manifest, watchers: new Set<GuardedFiles>() };

export class GuardedFiles {
  readonly vault: Vault;
  readonly #root: string;
  readonly #git: Git;
  readonly #tracked = new Map<string, boolean>();

  /** `git` is bound to the index of the story's base. Paths are absolute. */
  constructor(git: Git, root: string, stateDir: string) {
    this.#git = git;
    this.#root = root;
    this.vault = new Vault(stateDir);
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

  async capture(files: readonly string[], globs: readonly string[]): Promise<Manifest> {
    const unknown = files.filter((file) => !this.#tracked.has(file) && !this.#isOutside(file));
    if (unknown.length > 0) {
      const listed = await this.#git.try(['--literal-pathspecs', 'ls-files', '-z', '--', ...unknown]);
      const tracked = new Set(
        listed.stdout
          .toString('utf8')
          .split('\0')
          .map((name) => path.join(this.#git.dir, name)),
      );
      for (const file of unknown) this.#tracked.set(file, tracked.has(file));
    }
    const manifest = this.vault.capture([
      ...files.filter((file) => !this.#tracked.get(file)),
      ...(await this.#ignored(globs)),
    ]);
    const outside = Object.fromEntries(Object.entries(manifest).filter(([file]) => this.#isOutside(file)));
    shared.manifest = { ...outside, ...(shared.watchers.size > 0 && shared.manifest) };
    shared.watchers.add(this);
    for (const file of Object.keys(outside)) manifest[file] = shared.manifest[file] ?? null;
    return manifest;
  }

  async changed(manifest: Manifest, globs: readonly string[]): Promise<string[]> {
    const files = new Set([...Object.keys(manifest), ...(await this.#ignored(globs))]);
    return [...files].filter((file) => this.vault.hasChanged(manifest, file));
  }

  release(): void {
    shared.watchers.delete(this);
  }
}
