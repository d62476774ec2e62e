// The run's branch, as seen from worktrees.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../../core/errors.ts';
import type { Git } from '../../git/git.ts';
import { isFromWorktreeAgent, moveRef, RALPH_MARK, undoAgentsMoves, withoutAgent } from '../../git/reflog.ts';
import { branchName, branchRef, currentBranch, holdWork, keep, type Tip, tipOf } from '../../git/refs.ts';
import { Trees } from '../../git/trees.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from '../../sys/files.ts';
import { follow } from './follow.ts';

export interface WorkRefs {
  /** Keeps a commit for good, and returns the name of its ref. */
  keep(ref: string, commit: string): Promise<string>;
  /** Keeps work in progress under `ref`, or none, in place of `earlier`. */
  holdWork(ref: string, commit: string | undefined, earlier: string | undefined): Promise<void>;
}

/** Where stories land, and where work is kept: this repository, or one that several machines share. */
export interface RunBranch extends WorkRefs {
  tip(): Promise<Tip>;
  /** Compare-and-swap. */
  advance(from: Tip, to: Tip): Promise<boolean>;
  /** Makes work that was held available here. */
  fetch(commit: string): Promise<void>;
  /** Where work leaves this machine: the commit to hold in its place, without what may not. */
  pushable?(commit: string): Promise<string>;
}

export interface LocalRunBranchOptions {
  git: Git;
  gitDir: string;
  commonDir: string;
  stateDir: string;
  branch: string;
  /** Ralph writes these itself. */
  planPaths: readonly string[];
  /** Is told of files where the user's changes kept the checkout from following. */
  onClash(files: string[]): void;
}

export class LocalRunBranch implements RunBranch {
  readonly #options: LocalRunBranchOptions;
  readonly #trees: Trees;
  readonly #ref: string;
  readonly #scratch: string;
  /** Where the branch was last seen, or put. */
  #known?: Tip;

  constructor(options: LocalRunBranchOptions) {
    this.#options = options;
    this.#ref = branchRef(options.branch);
    this.#scratch = makePrivateDir(path.join(options.stateDir, 'trunk'));
    this.#trees = new Trees(options.git, this.#scratch);
  }

  #file = (name: string) => path.join(this.#scratch, name);

  async tip(): Promise<Tip> {
    const { git, commonDir } = this.#options;
    const [ref, known] = [this.#ref, this.#known];
    const tip = await tipOf(git, ref);
    if (!tip && !known)
      throw new RalphError('git', `The branch ${branchName(ref)} has been deleted.`, { next: 'Start Ralph again.' });
    if (!tip) {
      await undoAgentsMoves(git, ref, undefined, known?.commit);
      return this.tip();
    }
    // From its worktree, an agent can commit on the branch, or point it elsewhere.
    const hasMoved = known !== undefined && known.commit !== tip.commit;
    const suspect = hasMoved && (await isFromWorktreeAgent(git, commonDir, tip.commit));
    const move = { ref, from: known?.commit, to: tip.commit, suspect };
    const rightful = hasMoved ? await withoutAgent({ git, trees: this.#trees }, move) : move.to;
    if (rightful === tip.commit) {
      this.#known = tip;
      return tip;
    }
    await undoAgentsMoves(git, ref, tip.commit, rightful);
    return this.tip();
  }

  async advance(from: Tip, to: Tip): Promise<boolean> {
    const { git } = this.#options;
    writeAtomic(this.#file('following.json'), JSON.stringify({ from, to }), { mode: PRIVATE_FILE, durable: false });
    const swap = await git.try(['update-ref', '-m', `${RALPH_MARK}: land`, this.#ref, to.commit, from.commit]);
    if (swap.code !== 0) {
      if ((await git.resolve(this.#ref)) !== from.commit) return false;
      // The branch has not moved, so either a lock has gone by now, or this says what is wrong.
      await moveRef(git, this.#ref, from.commit, to.commit, 'land');
    }
    this.#known = to;
    await this.follow();
    return true;
  }

  /** Where the user's checkout is on the branch, brings its files along. It finishes the job after a kill, too. */
  async follow(): Promise<void> {
    const { git, gitDir, planPaths, onClash } = this.#options;
    const { from, to } = readJson<{ from: Tip; to: Tip }>(this.#file('following.json')) ?? {};
    const isOnBranch = (await currentBranch(git)) === branchName(this.#ref);
    if (from && to && isOnBranch && (await git.resolve(this.#ref)) === to.commit) {
      const stage = { git, trees: this.#trees, file: this.#file, isWork: (file: string) => !planPaths.includes(file) };
      const clashes = await follow(stage, path.join(gitDir, 'index'), from.tree, to.tree);
      if (clashes.length > 0) onClash(clashes);
    }
    fs.rmSync(this.#file('following.json'), { force: true });
  }

  keep = (ref: string, commit: string): Promise<string> => keep(this.#options.git, ref, commit);

  async holdWork(ref: string, commit: string | undefined, earlier: string | undefined): Promise<void> {
    await holdWork(this.#options.git, ref, commit, earlier);
    // No landing may follow, which would see to a branch that the agent has moved or deleted.
    if (this.#known && ref) await this.tip();
  }

  async fetch(): Promise<void> {}
}
