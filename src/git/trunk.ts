// The run's branch, as seen from worktrees.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';
import type { Git } from './git.ts';
import { moveRef, RALPH_MARK, withoutAgent } from './reflog.ts';
import { branchName, branchRef, currentBranch, keep, type Tip, tipOf } from './refs.ts';
import { Snapshots } from './snapshots.ts';
import { advanceIndex } from './staging.ts';
import { Trees } from './trees.ts';

/** Where stories land, and where work is kept: this repository, or one that several machines share. */
export interface Trunk {
  tip(): Promise<Tip>;
  /** Compare-and-swap. */
  advance(from: Tip, to: Tip): Promise<boolean>;
  /** Keeps a commit for good, and returns the name of its ref. */
  keep(ref: string, commit: string): Promise<string>;
  /** Keeps work in progress under `ref`, or none, in place of `earlier`. */
  holdWork(ref: string, commit: string | undefined, earlier: string | undefined): Promise<void>;
  /** Makes work that was held available here. */
  fetch(commit: string): Promise<void>;
}

export interface LocalTrunkOptions {
  git: Git;
  gitDir: string;
  stateDir: string;
  branch: string;
  /** Ralph writes these itself. */
  books: readonly string[];
  /** Is told of files where the user's changes kept the checkout from following. */
  onClash(files: string[]): void;
}

export async function holdWork(
  git: Git,
  ref: string,
  commit: string | undefined,
  earlier: string | undefined,
): Promise<void> {
  if (commit === earlier) return;
  const replaced = earlier
    ? await git.lines(['for-each-ref', '--format=%(refname)', `--points-at=${earlier}`, 'refs/ralph/work'])
    : [];
  const commands = [
    ...replaced.filter((old) => !commit || old !== ref).map((old) => `delete ${old}\n`),
    commit ? `update ${ref} ${commit}\n` : '',
  ];
  await git.bytes(['update-ref', '--stdin'], { input: commands.join('') });
}

export class LocalTrunk implements Trunk {
  readonly #options: LocalTrunkOptions;
  readonly #trees: Trees;
  readonly #ref: string;
  #known?: string;

  constructor(options: LocalTrunkOptions) {
    this.#options = options;
    this.#ref = branchRef(options.branch);
    this.#trees = new Trees(options.git, path.dirname(this.#file('')));
  }

  #file = (name: string) => path.join(makePrivateDir(path.join(this.#options.stateDir, 'trunk')), name || '_');

  async tip(): Promise<Tip> {
    const { git } = this.#options;
    const [ref, from] = [this.#ref, this.#known];
    const tip = await tipOf(git, ref);
    if (!tip)
      throw new RalphError('git', `The branch ${branchName(ref)} has been deleted.`, {
        next: `Bring it back with: git branch ${branchName(ref)} ${from}`,
      });
    // An agent can check the branch out in its worktree, and commit there.
    const rightful =
      from && from !== tip.commit
        ? await withoutAgent({ git, trees: this.#trees }, { ref, from, to: tip.commit, suspect: false })
        : tip.commit;
    this.#known = rightful;
    if (rightful === tip.commit) return tip;
    await moveRef(git, ref, tip.commit, rightful, "undo the agent's commits").catch(() => {});
    return this.tip();
  }

  async advance(from: Tip, to: Tip): Promise<boolean> {
    const { git } = this.#options;
    writeAtomic(this.#file('following.json'), JSON.stringify({ from, to }), { mode: PRIVATE_FILE, durable: false });
    const swap = () => git.try(['update-ref', '-m', `${RALPH_MARK}: land`, this.#ref, to.commit, from.commit]);
    if ((await swap()).code !== 0) {
      if ((await git.resolve(this.#ref)) !== from.commit) return false;
      await moveRef(git, this.#ref, from.commit, to.commit, 'land');
    }
    this.#known = to.commit;
    await this.follow();
    return true;
  }

  /** Where the user's checkout is on the branch, brings its files along. It finishes the job after a kill, too. */
  async follow(): Promise<void> {
    const { git, gitDir, books, onClash } = this.#options;
    const { from, to } = readJson<{ from: Tip; to: Tip }>(this.#file('following.json')) ?? {};
    const follows =
      from &&
      to &&
      (await currentBranch(git, gitDir)) === branchName(this.#ref) &&
      (await git.resolve(this.#ref)) === to.commit;
    if (follows) {
      const [trees, index] = [this.#trees, path.join(gitDir, 'index')];
      const isWork = (file: string) => !books.includes(file);
      const now = await new Snapshots(git, this.#file('now.index'), () => books).take(index);
      const { tree, conflicts } = await trees.merge({
        base: from.tree,
        ours: now,
        theirs: to.tree,
        prefer: 'ours',
        only: isWork,
      });
      await trees.write(await trees.diff(now, tree));
      await advanceIndex({ git, trees, file: this.#file, isWork }, index, from.tree, to.tree);
      if (conflicts.length > 0) onClash(conflicts);
    }
    fs.rmSync(this.#file('following.json'), { force: true });
  }

  keep = (ref: string, commit: string): Promise<string> => keep(this.#options.git, ref, commit);

  holdWork = (ref: string, commit: string | undefined, earlier: string | undefined): Promise<void> =>
    holdWork(this.#options.git, ref, commit, earlier);

  async fetch(): Promise<void> {}
}
