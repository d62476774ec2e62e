// A worktree of Ralph's own, which can be put on any commit.

import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { Git } from '../../git/git.ts';
import { copyIndex } from '../../git/indexes.ts';
import { RALPH_MARK } from '../../git/reflog.ts';
import type { Tip } from '../../git/refs.ts';
import { shadowDir } from '../../git/shadow.ts';
import { type Change, SUBMODULE } from '../../git/trees.ts';
import { addWorktree, removeWorktree } from '../../git/worktrees.ts';
import { type Checkout, isIgnoreFile } from '../checkout.ts';
import { openCheckout, type Place, type RunScope, slotDir, worktreeDir } from '../run-scope.ts';
import { WorktreeSetup } from './setup.ts';

export function worktreePlace(
  scope: RunScope,
  commonDir: string,
  name: string,
  planPaths: Place['planPaths'] = {},
): Place {
  const dir = worktreeDir(scope, name);
  const gitDir = path.join(commonDir, 'worktrees', path.basename(dir));
  return {
    name,
    git: new Git(dir),
    gitDir,
    commonDir,
    planPaths,
    isUsersCheckout: false,
    rules: { leavesHistory: false },
  };
}

export class Worktree {
  readonly setup: WorktreeSetup;
  /** What is checked out. Absent until the worktree exists. */
  tip?: Tip;
  readonly #place: Place;
  readonly #checkout: Checkout;

  constructor(scope: RunScope, place: Place, checkout = openCheckout(scope, place)) {
    this.#place = place;
    this.#checkout = checkout;
    this.setup = new WorktreeSetup(scope, place, checkout);
  }

  /** No story is named in its checkpoint yet, so that a kill does not take the files for a story's work. */
  async resetTo(tip: Tip): Promise<void> {
    const checkout = this.#checkout;
    checkout.end();
    await (this.tip ? this.#clean(tip) : addWorktree(this.#place.commonDir, checkout.git.dir, tip.commit));
    this.tip = tip;
    await checkout.begin(undefined);
  }

  /** Ignored files and gate output stay, and with them what the setup made. */
  async #clean(tip: Tip): Promise<void> {
    const checkout = this.#checkout;
    const { git, snapshots, index } = checkout;
    // Git removes the new files too, once they are in the index.
    await snapshots.take(index);
    copyIndex(snapshots.index, index);
    await git.bytes(['checkout', '--quiet', '--force', '--detach', '--no-recurse-submodules', tip.commit]);
    // Files that only the last story's own rules ignored.
    await checkout.trees.write(await checkout.diff(await snapshots.take(index), tip.tree));
  }

  /** Makes `tip` the HEAD of the worktree and the base of its story. The files stay as they are. */
  async #setBase(tip: Tip): Promise<void> {
    const checkout = this.#checkout;
    const { git, open } = checkout;
    await Promise.all([
      git.bytes(['read-tree', '--reset', tip.tree]),
      git.bytes(['update-ref', '--no-deref', '-m', `${RALPH_MARK}: follow the branch`, 'HEAD', tip.commit]),
    ]);
    copyIndex(checkout.index, checkout.baseIndex);
    Object.assign(open, { base: tip.tree, refs: { ...open.refs, head: tip } });
    this.tip = tip;
    await checkout.refresh();
    checkout.park();
  }

  /**
   * Puts `tip` under the story's work. `merged` gives the tree of the two. Does nothing, and returns false, where they
   * clash or the ignore rules differ.
   */
  async rebase(tip: Tip, merged: () => Promise<string | undefined>): Promise<boolean> {
    const { trees, open, tree, own, diff } = this.#checkout;
    const moved = await diff(open.base, tip.tree);
    const isPlain = (change: Change) => !isIgnoreFile(change) && change.after?.mode !== SUBMODULE;
    if (own.length > 0 || !moved.every(isPlain)) return false;
    const wanted = moved.length > 0 ? await merged() : tree;
    if (!wanted) return false;
    await trees.write(await diff(tree, wanted));
    await this.#setBase(tip);
    return true;
  }
}

/** Their work is saved as commits by then. */
export function removeWorktrees({ stateDir, repo, root }: Project): void {
  const slots = path.dirname(slotDir(stateDir, '_'));
  for (const name of fs.existsSync(slots) ? fs.readdirSync(slots).filter((one) => /^\d+$|-spare$/.test(one)) : []) {
    removeWorktree(repo?.commonDir ?? shadowDir(stateDir), worktreeDir({ stateDir, home: repo?.top ?? root }, name));
    fs.rmSync(slotDir(stateDir, name), { recursive: true, force: true });
  }
}
