import { type Git, gitFault } from './git.ts';
import { copyIndex } from './indexes.ts';

/** As a glob, because git refuses an exclusion that plainly names an ignored file. */
function exclusion(file: string): string {
  const [first = '', ...rest] = [...file].map((char) => (/[*?[\]\\!^]/.test(char) ? `\\${char}` : char));
  return `:(exclude,glob,top)${first.charCodeAt(0) < 128 ? `[${first}]` : `**/${first}`}${rest.join('')}${file.endsWith('/') ? '**' : ''}`;
}

/** Turns the files on disk into a tree, through a private index. */
export class Snapshots {
  readonly index: string;
  readonly #git: Git;
  readonly #excluded: () => Iterable<string>;
  #tree?: string;

  /** The `excluded` files, or folders with a closing slash, stay as the starting index has them. */
  constructor(git: Git, index: string, excluded: () => Iterable<string> = () => []) {
    this.index = index;
    this.#git = git.withIndex(index);
    this.#excluded = excluded;
  }

  /** Starting from an index matters: it knows the files that are tracked although ignored. */
  async take(startingIndex: string): Promise<string> {
    copyIndex(startingIndex, this.index);
    this.#tree = undefined;
    return this.retake();
  }

  /** Takes on trust that `index` describes the files, and is `tree`. */
  adopt(index: string, tree: string): void {
    copyIndex(index, this.index);
    this.#tree = tree;
  }

  /** Quicker than `take`, but a file that has become ignored since then stays in. */
  async retake(): Promise<string> {
    const args = ['add', '--all', '--verbose', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul'];
    const input = [':/', ...[...this.#excluded()].map(exclusion)].join('\0');
    const { code, stdout, stderr } = await this.#git.try(args, { input });
    // 1 is for files that git cannot hold, such as an unreadable one.
    if (code !== 0 && (code !== 1 || /unable to write|No space left/.test(stderr))) throw gitFault(args, stderr);
    if (!this.#tree || stdout.length > 0) this.#tree = await this.#git.text(['write-tree']);
    return this.#tree;
  }
}
