// A checkout's story as two commits, which is all that checks get to see of it.
import path from 'node:path';
import type { Files, NewContent, Snapshot, Version } from '../core/check.ts';
import { CommitFiles, newObjectCache } from '../git/commit-files.ts';
import { newContent } from '../git/new-content.ts';
import type { Change } from '../git/trees.ts';
import { decodeExact } from '../sys/text.ts';
import type { ProjectFiles } from './project-files.ts';

const LOCK_FILE = /[.-]lock\b|\.sum$/;
const MOST_FILES_IN_PATCH = 300;

/** What is known beside the two commits. */
export interface Surroundings extends Pick<Snapshot, 'leftOut' | 'hooks' | 'dirty' | 'mixed'> {
  /** The files that git does not see, as they were before the agent. */
  before: Files;
  /** Guarded files among them that have changed. */
  unseen: readonly string[];
  /** Ralph commits the work. */
  isCommitted: boolean;
}

export class StorySnapshots {
  readonly #files: ProjectFiles;
  /** Both last as long as the story's base. */
  #commits = new Map<string, string>();
  #objects = newObjectCache();

  constructor(files: ProjectFiles) {
    this.#files = files;
  }

  /** Whether this is a snapshot's commit, and the files are still as it has them. */
  isOnDisk(commit: string): boolean {
    const { point, tree } = this.#files.checkout;
    return point !== undefined && this.#commits.get(tree) === commit;
  }

  async #commit(tree: string, parent: string | undefined, message: string): Promise<string> {
    const commit = this.#commits.get(tree) ?? (await this.#files.checkout.git.commitTree(tree, parent, message));
    this.#commits.set(tree, commit);
    return commit;
  }

  #base?: string;
  #content?: { of: string; found: Promise<NewContent> };

  async take({ before, unseen, isCommitted, ...known }: Surroundings): Promise<Snapshot> {
    const files = this.#files;
    const { git, open, tree, changes, diff } = files.checkout;
    const { head } = open.refs;
    const key = `${head?.commit} ${open.base}`;
    if (key !== this.#base) {
      [this.#base, this.#objects, this.#content] = [key, newObjectCache(), undefined];
      this.#commits = new Map(
        head && ([[head.tree, head.commit]].filter(([one]) => one === open.base) as [string, string][]),
      );
    }
    const base = await this.#commit(open.base, head?.commit, 'Before the story');
    const work = await this.#commit(tree, base, 'The work so far');
    const [baseFiles, workFiles] = [
      new CommitFiles(git, open.base, this.#objects),
      new CommitFiles(git, tree, this.#objects),
    ];
    const paths = changes.map((change) => files.fromTop(change.path));
    return {
      ...known,
      base: this.#version(base, baseFiles, workFiles, before),
      work: this.#version(work, workFiles, baseFiles, files.disk),
      tree,
      content: () => workFiles.nameWithout(files.checkout.options.planPaths),
      paths,
      changed: new Set([...paths, ...unseen]),
      realPath: (file) => files.realPath(file),
      diff: (first) => this.#patch(base, work, paths, first),
      newContent: () => {
        if (this.#content?.of !== work)
          this.#content = { of: work, found: this.#newContent(open.base, tree, changes, isCommitted) };
        return this.#content.found;
      },
      changedSince: async (earlier) => (await diff(earlier.tree, tree)).map((change) => files.fromTop(change.path)),
    };
  }

  async #newContent(base: string, tree: string, changes: Change[], isCommitted: boolean): Promise<NewContent> {
    const { git, trees, headTree, isWork } = this.#files.checkout;
    const ours = isCommitted ? await headTree() : base;
    const merged =
      ours !== base && (await trees.mergeChanges({ base, ours, theirs: tree, prefer: 'theirs', only: isWork }));
    return newContent(git, ours, merged ? merged.changes : changes, this.#files.fromTop);
  }

  /** `outside` has what neither commit has. */
  #version(commit: string, own: CommitFiles, other: CommitFiles, outside: Files): Version {
    const files = this.#files;
    const isInGit = (name: string) => [own, other].some((side) => side.find(name).entry);
    return {
      commit,
      read(file) {
        const name = files.inRepository(file);
        // A link that git does not see may lead to a file that it does.
        const real = isInGit(name) ? name : files.inRepository(files.realPath(file));
        const bytes = own.read(real);
        if (bytes) return decodeExact(bytes);
        return isInGit(real) ? undefined : outside.read(file);
      },
      list(dir) {
        const name = files.inRepository(dir);
        const unknown = outside.list(dir).filter((child) => !other.find(path.join(name, child)).entry);
        return [...new Set([...own.list(name), ...unknown])].sort();
      },
      paths: async () =>
        (await files.checkout.git.fields(['ls-tree', '-r', '-z', '--name-only', commit])).map(files.fromTop),
    };
  }

  /** Lock files are long and say little, so they come last. */
  async #patch(base: string, work: string, paths: readonly string[], first: readonly string[]): Promise<string> {
    const { checkout, inRepository } = this.#files;
    const rank = (file: string) => (first.includes(file) ? 0 : LOCK_FILE.test(file) ? 2 : 1);
    const groups = [0, 1, 2].map((wanted) => paths.filter((file) => rank(file) === wanted).map(inRepository));
    const patches = groups.map((group) => checkout.trees.show(base, work, group.slice(0, MOST_FILES_IN_PATCH)));
    return (await Promise.all(patches)).filter(Boolean).join('\n');
  }
}
