// Work that git ignores: the gates see it, and the commit will not have it. Often a rule such as `lib/` is to blame.

import { isLogOrCache } from '../core/generated.ts';
import { birthOf, statIn } from '../git/disk.ts';
import { PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';
import type { Checkout } from './checkout.ts';
import { CLOCK_LAG_MS, isIgnoreFile } from './checkout.ts';
import { listIgnored } from './ignored.ts';
import { sourcesAmong } from './source-paths.ts';

interface IgnoredSource {
  /** From the top of the repository. */
  path: string;
  /** Tells it from a later file of that name, which may be the user's. */
  born: number;
  story?: string;
  /** It does not look like source. */
  isData?: boolean;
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
  get files(): IgnoredSource[] {
    return this.#known.filter((one) => this.#isOfOpenStory(one) && this.#isThere(one));
  }

  /** Those that a change of the rules may bring into the work. A hidden one may be a secret that the user has saved. */
  get paths(): string[] {
    return this.files.flatMap(({ path, isData }) => (isData && /(?:^|\/)\./.test(path) ? [] : path));
  }

  /** The ignored files that the agent which has just had the checkout may have written, or hidden. */
  async search(): Promise<string[]> {
    const { git, baseIndex, open, isWork, changes } = this.#checkout;
    const earlier = new Set(changes.map(({ path }) => path));
    const { files } = await listIgnored(git.withIndex(baseIndex));
    const isNew = (file: string) => (this.#birthOf(file) ?? 0) >= open.since - CLOCK_LAG_MS;
    return files.filter((file) => isWork(file) && (isNew(file) || earlier.has(file)) && !isLogOrCache(file));
  }

  /** It takes a snapshot from after the agent. */
  async add(found: readonly string[]): Promise<void> {
    if (found.length === 0) return;
    const { git, snapshots, changes, open, options } = this.#checkout;
    const tracked = await git.withIndex(snapshots.index).fields(['ls-files', '-z']);
    // Tests leave data behind all the time, so anything but code counts only where the story has changed the rules.
    const excludes = statIn(options.commonDir, 'info/exclude');
    const hasNewRules = changes.some(isIgnoreFile) || (excludes?.mtimeMs ?? 0) >= open.since - CLOCK_LAG_MS;
    const [all, sources] = [new Set(found), new Set(sourcesAmong(found, tracked, hasNewRules))];
    const added = found.map((path) => ({
      path,
      born: this.#birthOf(path) ?? 0,
      story: open.story,
      isData: !sources.has(path),
    }));
    const older = this.#known.filter((one) => this.#isThere(one) && !all.has(one.path));
    this.#store([...older, ...added]);
  }

  /** The open story has landed. */
  forget(): void {
    this.#store(this.#known.filter((one) => !this.#isOfOpenStory(one)));
  }
}
