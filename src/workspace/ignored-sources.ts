// Work that git ignores: the gates see it, and the commit will not have it. Often a rule such as `lib/` is to blame.

import { birthOf, statIn } from '../git/disk.ts';
import { PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';
import type { Checkout } from './checkout.ts';
import { CLOCK_LAG_MS, isIgnoreFile } from './checkout.ts';
import { ignoredFiles } from './ignored.ts';
import { mayBeSource, sourcesAmong } from './source-paths.ts';

const MOST_LOOKED_AT = 5000;

interface IgnoredSource {
  /** From the top of the repository. */
  path: string;
  /** Tells it from a later file of that name, which may be the user's. */
  born: number;
  story?: string;
}

/** Shelving leaves ignored files where they are, so the list outlives a story's attempts, and a run. */
export class IgnoredSources {
  readonly #checkout: Checkout;
  readonly #file: string;
  #known: IgnoredSource[];

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
    this.#file = checkout.file('stowaways.json');
    this.#known = readJson<IgnoredSource[]>(this.#file) ?? [];
  }

  #birthOf(file: string): number | undefined {
    const stat = this.#checkout.stat(file);
    return stat && birthOf(stat);
  }

  #isThere = ({ path, born }: IgnoredSource) => this.#birthOf(path) === born;

  /** With `--pick agent`, the open story may have had another id when the file was made. */
  #isOfOpenStory = ({ story, born }: IgnoredSource) => {
    const { point } = this.#checkout;
    return point !== undefined && (story === point.story || born >= (point.began ?? Infinity) - CLOCK_LAG_MS);
  };

  #store(known: IgnoredSource[]): void {
    if (known.length + this.#known.length === 0) return;
    this.#known = known;
    writeAtomic(this.#file, JSON.stringify(known), { mode: PRIVATE_FILE, durable: false });
  }

  /** What agents have made for the open story while git ignored it. It may be in git's sight by now. */
  get paths(): string[] {
    return this.#known.filter((one) => this.#isOfOpenStory(one) && this.#isThere(one)).map(({ path }) => path);
  }

  /** The ignored files that the agent which has just had the checkout may have written, or hidden. */
  async search(): Promise<string[]> {
    const { git, baseIndex, open, isWork, changes } = this.#checkout;
    const earlier = new Set(changes.map(({ path }) => path));
    const isWanted = (name: string) => mayBeSource(git.dir, name);
    const files = await ignoredFiles(git.withIndex(baseIndex), MOST_LOOKED_AT, isWanted);
    const isNew = (file: string) => (this.#birthOf(file) ?? 0) >= open.since - CLOCK_LAG_MS;
    return files.filter((file) => isWork(file) && (isNew(file) || earlier.has(file)) && isWanted(file));
  }

  /** Keeps those that are source. It takes a snapshot from after the agent. */
  async add(found: readonly string[]): Promise<void> {
    if (found.length === 0) return;
    const { git, snapshots, changes, open, options } = this.#checkout;
    const tracked = await git.withIndex(snapshots.index).fields(['ls-files', '-z']);
    // Tests leave data behind all the time, so anything but code counts only where the story has changed the rules.
    const excludes = statIn(options.commonDir, 'info/exclude');
    const hasNewRules = changes.some(isIgnoreFile) || (excludes?.mtimeMs ?? 0) >= open.since - CLOCK_LAG_MS;
    const added = sourcesAmong(found, tracked, hasNewRules).map((path) => ({
      path,
      born: this.#birthOf(path) ?? 0,
      story: open.story,
    }));
    const older = this.#known.filter((one) => this.#isThere(one) && !found.includes(one.path));
    this.#store([...older, ...added]);
  }

  /** The open story has landed. */
  forget(): void {
    this.#store(this.#known.filter((one) => !this.#isOfOpenStory(one)));
  }
}
