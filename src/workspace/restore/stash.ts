// The stash is a reflog, which `git stash clear` takes away for good. All worktrees share it.

import type { Git } from '../../git/git.ts';
import { type Move, readReflog } from '../../git/reflog.ts';
import { keep, STASH } from '../../git/refs.ts';
import type { Checkout } from '../checkout.ts';
import type { Note } from './history.ts';

export type StashEntry = Move;

/** Oldest first. Where git keeps no reflog, only `tip` is known. */
export async function readStash({ git, options }: Checkout, tip: string | undefined): Promise<StashEntry[]> {
  if (!tip) return [];
  return (await readReflog(git, options.commonDir, STASH)) ?? [{ commit: tip, message: 'put back by Ralph' }];
}

const without = (entries: readonly StashEntry[], others: readonly StashEntry[]) =>
  entries.filter(({ commit }) => !others.some((other) => other.commit === commit));

/** An entry that was made without a branch is that of an agent in a worktree. */
const isUsers = ({ message }: StashEntry) => !message.includes('(no branch)');

const push = (git: Git, { commit, message }: StashEntry) =>
  git.bytes(['update-ref', '--create-reflog', '-m', message, STASH, commit]);

export interface Stashes {
  before: readonly StashEntry[];
  now: readonly StashEntry[];
  /** The name for a ref that keeps an entry. */
  undone: string;
}

export const hasChanged = ({ before, now }: Stashes): boolean =>
  without(before, now).length + without(now, before).length > 0;

/**
 * On a clean tree `git stash` saves nothing, so the `git stash pop` that follows brings in an entry of the user's.
 * This takes its changes out again, and returns whether any were there.
 */
async function unapply(checkout: Checkout, { commit }: StashEntry): Promise<boolean> {
  const { git, trees, isWork: only } = checkout;
  const { parked } = checkout.open;
  const tracked = await trees.merge({ base: `${commit}^`, ours: parked, theirs: commit, prefer: 'ours' });
  const untracked = await git.resolve(`${commit}^3`);
  const nothing = await checkout.headTree({ tips: {} });
  const applied = await trees.patch(tracked.tree, untracked ? await trees.diff(nothing, untracked) : []);
  const { changes } = await trees.mergeChanges({
    base: applied,
    ours: checkout.tree,
    theirs: parked,
    prefer: 'ours',
    only,
  });
  await checkout.write(changes);
  return changes.length > 0;
}

/** Makes the stash what it was, so that the user's next `git stash pop` brings what they expect. */
export async function restoreStash(checkout: Checkout, stashes: Stashes): Promise<Note[]> {
  if (!hasChanged(stashes)) return [];
  const { git } = checkout;
  const { before, now, undone } = stashes;
  const lost = without(before, now);
  for (const entry of lost) await unapply(checkout, entry);
  const notes: Note[] = lost.length > 0 ? [{ text: 'put back your stash' }] : [];
  for (const { commit } of without(now, before))
    notes.push({ text: "took the agent's entry off the stash", saved: await keep(git, undone, commit) });
  await git.bytes(['update-ref', '-d', STASH]);
  for (const entry of before) await push(git, entry);
  return notes;
}

/** Where the user may have been at the stash too, an entry only goes back if it has turned up in the agent's files. */
export async function restoreSharedStash(checkout: Checkout, { before, now, undone }: Stashes): Promise<Note[]> {
  const { git, open } = checkout;
  const notes: Note[] = [];
  for (const entry of without(before, now).filter(isUsers)) {
    const isInWorktree = open.refs.branch === undefined;
    if (isInWorktree && (await unapply(checkout, entry))) {
      await push(git, entry);
      notes.push({ text: 'put back your stash' });
    } else {
      const saved = await keep(git, undone, entry.commit);
      notes.push({ text: `kept a copy of "${entry.message}", which has left the stash`, saved });
    }
  }
  return notes;
}
