// A checkout's files as the loop names them: from the project's root, which may be a folder of the repository.
import fs from 'node:fs';
import path from 'node:path';
import type { Ledger } from '../../core/plan.ts';
import { treeAt } from '../../gates/disk.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Change } from '../../git/trees.ts';
import type { BookFiles } from '../../loop/ports.ts';
import { readBytes, writeAtomic } from '../../sys/files.ts';
import { readExact, writeExact } from '../../sys/text.ts';
import type { Place } from './site.ts';

const LOCK_FILE = /[.-]lock\b|\.sum$/;
const MOST_FILES_IN_PATCH = 300;

export class ProjectFiles {
  readonly checkout: Checkout;
  readonly root: string;
  readonly books: Place['books'];
  readonly disk: ReturnType<typeof treeAt>;
  readonly #prefix: string;
  /** A worktree's books are only copies. */
  readonly #durable: boolean;

  constructor(checkout: Checkout, prefix: string, { name, books }: Place) {
    this.checkout = checkout;
    this.root = path.join(checkout.git.dir, prefix);
    this.books = books;
    this.disk = treeAt(this.root);
    this.#prefix = prefix;
    this.#durable = name === 'checkout';
  }

  absolute = (file: string): string => path.resolve(this.root, file);
  fromTop = (file: string): string => path.posix.relative(`/${this.#prefix}`, `/${file}`);

  /** A file outside the checkout keeps its whole path. */
  named = (absolute: string): string =>
    absolute.startsWith(`${this.checkout.git.dir}/`) ? path.relative(this.root, absolute) : absolute;

  realPath(file: string): string {
    const [absolute, { dir }] = [this.absolute(file), this.checkout.git];
    if (!fs.existsSync(absolute)) return this.named(absolute);
    // The way to the checkout may itself lead through a link.
    return this.named(path.resolve(dir, path.relative(fs.realpathSync(dir), fs.realpathSync(absolute))));
  }

  /** What the story has done to a file, as far as git sees. */
  changeOf(file: string): Change | undefined {
    const name = path.relative(this.checkout.git.dir, this.absolute(file));
    return this.checkout.changes.find((change) => change.path === name);
  }

  async originalPaths(): Promise<string[]> {
    const { git, open } = this.checkout;
    return (await git.fields(['ls-tree', '-r', '-z', '--name-only', open.base])).map(this.fromTop);
  }

  /** Lock files are long and say little, so they come last. */
  async diff(first: readonly string[]): Promise<string> {
    const { trees, open, tree, changes } = this.checkout;
    const rank = (file: string) => (first.includes(this.fromTop(file)) ? 0 : LOCK_FILE.test(file) ? 2 : 1);
    const files = changes.map(({ path }) => path);
    const groups = [0, 1, 2].map((wanted) => files.filter((file) => rank(file) === wanted));
    const patches = groups.map((group) => trees.show(open.base, tree, group.slice(0, MOST_FILES_IN_PATCH)));
    return (await Promise.all(patches)).filter(Boolean).join('\n');
  }

  readBooks(): BookFiles {
    const { plan, progress } = this.books;
    return {
      plan: plan ? readBytes(this.absolute(plan)) : undefined,
      progress: progress && readExact(this.absolute(progress)),
    };
  }

  writeBooks({ plan, progress }: Ledger): void {
    const durable = this.#durable;
    const [planFile, progressFile] = [this.books.plan, this.books.progress].map((file) => file && this.absolute(file));
    if (progressFile && progress !== undefined) writeExact(progressFile, progress, { durable });
    else if (progressFile) fs.rmSync(progressFile, { force: true });
    if (planFile && plan && !readBytes(planFile)?.equals(plan.bytes)) writeAtomic(planFile, plan.bytes, { durable });
  }
}
