import { encodeNames } from './disk.ts';
import { type Git, gitFault } from './git.ts';
import { copyIndex } from './indexes.ts';

/** As a glob, because git refuses an exclusion that plainly names an ignored file. */
function exclusion(file: string): string {
  const [first = '', ...rest] = [...file].map((char) => char.replace(/[*?[\]\\!^]/, '\\$&'));
  // A class holds single bytes, so any other first letter gets a wildcard in front.
  const start = first.charCodeAt(0) < 128 ? `[${first}]` : `**/${first}`;
  return `:(exclude,glob,top)${start}${rest.join('')}${file.endsWith('/') ? '**' : ''}`;
}

/** Turns the files on disk into a tree, through a private index. */
export class Snapshots {
  readonly index: string;
  readonly #git: Git;
  readonly #excluded: () => Iterable<string>;
  #tree?: string;
  #flags: string[] = [];

  /** The `excluded` files, or folders with a closing slash, stay as the starting index has them. */
  constructor(git: Git, index: string, excluded: () => Iterable<string> = () => []) {
    this.index = index;
    this.#git = git.withIndex(index);
    this.#excluded = excluded;
  }

  /** Starting from an index matters: it knows the files that are tracked although ignored. */
  async take(startingIndex: string): Promise<string> {
    await this.stage(startingIndex);
    return this.tree();
  }

  /** The first half of `take`, after which `index` describes the files. */
  async stage(startingIndex: string): Promise<void> {
    copyIndex(startingIndex, this.index);
    this.#tree = undefined;
    await this.addAll();
  }

  async tree(): Promise<string> {
    this.#tree ??= await this.#git.text(['write-tree']);
    return this.#tree;
  }

  /** Takes on trust that `index` describes the files, and is `tree`. */
  adopt(index: string, tree: string): void {
    copyIndex(index, this.index);
    this.#tree = tree;
  }

  /** Quicker than `take`, but a file that has become ignored since then stays in. */
  async retake(): Promise<string> {
    if (await this.addAll()) this.#tree = undefined;
    return this.tree();
  }

  /** Brings the index up to date, and makes no tree. Returns whether any file had changed. */
  async addAll(): Promise<boolean> {
    const args = [
      'add',
      '--all',
      ...this.#flags,
      '--verbose',
      '--ignore-errors',
      '--pathspec-from-file=-',
      '--pathspec-file-nul',
    ];
    const input = encodeNames([':/', ...[...this.#excluded()].map(exclusion)].join('\0'));
    const { code, stdout, stderr } = await this.#git.try(args, { input });
    // A sparse checkout refuses new files outside its folders. Only a git that does so knows the flag.
    if (code === 1 && this.#flags.length === 0 && stderr.includes('sparse-checkout')) {
      this.#flags = ['--sparse'];
      await this.addAll();
      return true;
    }
    // 1 is for files that git cannot hold, such as an unreadable one.
    if (code !== 0 && (code !== 1 || /unable to write|No space left/.test(stderr))) throw gitFault(args, stderr);
    return stdout.length > 0;
  }
}
