import { encodeNames } from './disk.ts';
import { type Git, gitFault } from './git.ts';
import { copyIndex } from './indexes.ts';
import { stopOverlooking } from './overlooked.ts';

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

  /** The `excluded` files, or folders with a closing slash, stay as the starting index has them. */
  constructor(git: Git, index: string, excluded: () => Iterable<string> = () => []) {
    this.index = index;
    this.#git = git.withIndex(index);
    this.#excluded = excluded;
  }

  /** Starting from an index matters: it knows the files that are tracked although ignored. */
  take(startingIndex: string): Promise<string> {
    copyIndex(startingIndex, this.index);
    return this.retake();
  }

  /** From a checkout's own index. It also sees the edits that git has been told to overlook, and names those files. */
  async takeAll(usersIndex: string): Promise<{ tree: string; overlooked: string[] }> {
    copyIndex(usersIndex, this.index);
    const overlooked = await stopOverlooking(this.#git);
    return { tree: await this.retake(), overlooked };
  }

  /** Goes on from the last snapshot, so a file that has become ignored since then stays in. */
  async retake(): Promise<string> {
    // Without `--sparse`, a sparse checkout refuses new files outside its folders.
    const args = ['add', '--all', '--sparse', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul'];
    const input = encodeNames([':/', ...[...this.#excluded()].map(exclusion)].join('\0'));
    const { code, stderr } = await this.#git.try(args, { input });
    // 1 is for files that git cannot hold, such as an unreadable one.
    if (code !== 0 && (code !== 1 || /unable to write|No space left/.test(stderr)))
      throw gitFault(this.#git.dir, args, stderr);
    return this.#git.text(['write-tree']);
  }
}
