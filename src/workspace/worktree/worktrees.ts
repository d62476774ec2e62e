import fs from 'node:fs';
import path from 'node:path';
import { Git } from '../../git/git.ts';
import { copyIndex } from '../../git/indexes.ts';
import { RALPH_MARK } from '../../git/reflog.ts';
import { readRefs, type Tip } from '../../git/refs.ts';
import { type Change, SUBMODULE } from '../../git/trees.ts';
import { oneAtATime } from '../../sys/queue.ts';
import type { Checkout } from '../checkout.ts';
import { isIgnoreFile } from '../sort-output.ts';

/** Git trips over a worktree that another git is still setting up. */
const inTurn = oneAtATime();

/** Its git folder is `worktrees/<its own name>` in `commonDir`. */
export function addWorktree(commonDir: string, dir: string, commit: string): Promise<unknown> {
  return inTurn(() => {
    removeWorktree(commonDir, dir);
    return new Git(commonDir).bytes(['worktree', 'add', '--quiet', '--detach', dir, commit]);
  });
}

/** Makes a used worktree what `tip` has. Ignored files and gateOutput stay, and with them what the setup made. */
export async function resetWorktree(checkout: Checkout, tip: Tip): Promise<void> {
  const { git, snapshots, index } = checkout;
  // Git removes the new files too, once they are in the index.
  copyIndex(index, snapshots.index);
  await snapshots.addAll();
  copyIndex(snapshots.index, index);
  await git.bytes(['checkout', '--quiet', '--force', '--detach', '--no-recurse-submodules', tip.commit]);
  snapshots.adopt(index, tip.tree);
  const [refs, tree] = await Promise.all([readRefs(git), snapshots.retake()]);
  // Files that only the last story's own rules ignored.
  await checkout.trees.write(await checkout.diff(tree, tip.tree));
  snapshots.adopt(index, tip.tree);
  checkout.tree = tip.tree;
  checkout.end(refs);
}

/** Makes `tip` the HEAD of a worktree and the base of its story. The files stay as they are. */
export async function setBase(checkout: Checkout, tip: Tip): Promise<void> {
  const { git, open } = checkout;
  await Promise.all([
    git.bytes(['read-tree', '--reset', tip.tree]),
    git.bytes(['update-ref', '--no-deref', '-m', `${RALPH_MARK}: follow the branch`, 'HEAD', tip.commit]),
  ]);
  copyIndex(checkout.index, checkout.baseIndex);
  Object.assign(open, { base: tip.tree, refs: { ...open.refs, head: tip } });
  await checkout.refresh();
  checkout.park();
}

/** Puts `tip` under the story's work. Does nothing, and returns false, where the two clash or the ignore rules differ. */
export async function slideWorktree(checkout: Checkout, tip: Tip): Promise<boolean> {
  const { trees, open, tree, own, isWork } = checkout;
  const merge = { base: open.base, ours: tree, theirs: tip.tree, prefer: 'ours', only: isWork } as const;
  const { changes, conflicts } = await trees.mergeChanges(merge);
  const isPlain = (change: Change) => !isIgnoreFile(change) && change.after?.mode !== SUBMODULE;
  if (own.length > 0 || conflicts.length > 0 || !changes.every(isPlain)) return false;
  // The files go first: after a kill in between, the work then repeats what has landed, and does not undo it.
  await trees.write(changes);
  await setBase(checkout, tip);
  return true;
}

/** By hand, since `git worktree prune` would also forget worktrees of the user's that are on an unmounted disk. */
export function removeWorktree(commonDir: string, dir: string): void {
  for (const folder of [dir, path.join(commonDir, 'worktrees', path.basename(dir))]) {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
