// Keeps what is about to leave the work: under a ref, or where git does not see it, in the run's folder.
import fs from 'node:fs';
import path from 'node:path';
import { keptRef } from '../git/refs.ts';
import type { OpenJob } from '../loop/ports.ts';
import { runFiles } from '../store/runs.ts';
import { makePrivateDir, PRIVATE_FILE, readBytes } from '../sys/files.ts';
import { encodeExact } from '../sys/text.ts';
import type { Checkout } from './checkout.ts';
import type { RunScope } from './run-scope.ts';

/** Keeps a commit for good, and returns the name of its ref. */
export type Keep = (ref: string, commit: string) => Promise<string>;

export class SavedWork {
  /** Whose work it is. */
  job: Pick<OpenJob, 'run' | 'story' | 'sequence'> = { run: '', sequence: 0 };
  readonly #scope: RunScope;
  readonly #checkout: Checkout;
  readonly #keep: Keep;
  #base?: { tree: string; ref: string };

  constructor(scope: RunScope, checkout: Checkout, keep: Keep) {
    this.#scope = scope;
    this.#checkout = checkout;
    this.#keep = keep;
  }

  get ref(): string {
    return keptRef('undone', this.job.run, this.job.story ?? '');
  }

  /** The work as `tree` has it, by default the latest. Returns the ref. */
  async keepWork(tree?: string): Promise<string> {
    return this.#keep(this.ref, await this.#checkout.workAsCommit('The work before part of it was undone', tree));
  }

  /** The story's base, which has the user's uncommitted changes. Returns the ref. */
  async keepBase(): Promise<string> {
    const { git, open } = this.#checkout;
    if (this.#base?.tree === open.base) return this.#base.ref;
    const commit = await git.commitTree(open.base, open.refs.head?.commit, 'Uncommitted before the story');
    this.#base = {
      tree: open.base,
      ref: await this.#keep(keptRef('saved', this.job.run, this.job.story ?? ''), commit),
    };
    return this.#base.ref;
  }

  /** Where the copy of a file goes. An earlier one stays, unless it has the same `content`. */
  placeFor(file: string, content?: Uint8Array): string {
    const { dir } = runFiles(this.#scope.stateDir, this.job.run);
    const first = path.join(dir, 'undone', String(this.job.sequence), path.resolve('/', file));
    makePrivateDir(path.dirname(first));
    const isTaken = (copy: string) =>
      fs.lstatSync(copy, { throwIfNoEntry: false }) && !(content && readBytes(copy)?.equals(content));
    let copy = first;
    for (let count = 2; isTaken(copy); count++) copy = `${first}.${count}`;
    return copy;
  }

  /** Returns where it is, as the user would type it. */
  keepCopy(file: string, content: Uint8Array | string): string {
    const bytes = typeof content === 'string' ? encodeExact(content) : content;
    const copy = this.placeFor(file, bytes);
    fs.writeFileSync(copy, bytes, { mode: PRIVATE_FILE });
    return this.#scope.shown(copy);
  }

  /** The same for a folder, which then is no longer at `from`. */
  moveOut(from: string, name: string): string {
    const copy = this.placeFor(name);
    fs.cpSync(from, copy, { recursive: true, verbatimSymlinks: true });
    fs.rmSync(from, { recursive: true });
    return this.#scope.shown(copy);
  }
}
