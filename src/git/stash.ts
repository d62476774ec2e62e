// The stash is a reflog, which `git stash clear` takes away for good. All worktrees share it.
import type { Git } from './git.ts';
import type { Note } from './history.ts';
import { type Move, readReflog } from './reflog.ts';
import { keep, STASH } from './refs.ts';

export type StashEntry = Move;

/** Oldest first. Where git keeps no reflog files, only `tip` is known. */
export const readStash = (commonDir: string, tip: string | undefined): StashEntry[] =>
  readReflog(commonDir, STASH) ?? (tip ? [{ commit: tip, message: 'put back by Ralph' }] : []);

const without = (entries: readonly StashEntry[], others: readonly StashEntry[]) =>
  entries.filter(({ commit }) => !others.some((other) => other.commit === commit));

interface Stashes {
  before: readonly StashEntry[];
  now: readonly StashEntry[];
  /** The name for a ref that keeps an entry. */
  undone: string;
}

/** Makes the stash what it was, so that the user's next `git stash pop` brings what they expect. */
export async function restoreStash(git: Git, { before, now, undone }: Stashes): Promise<Note[]> {
  const [lost, added] = [without(before, now), without(now, before)];
  if (lost.length + added.length === 0) return [];
  const notes: Note[] = lost.length > 0 ? [{ text: 'put back your stash' }] : [];
  for (const { commit } of added)
    notes.push({ text: "took the agent's entry off the stash", saved: await keep(git, undone, commit) });
  await git.bytes(['update-ref', '-d', STASH]);
  for (const { commit, message } of before)
    await git.bytes(['update-ref', '--create-reflog', '-m', message, STASH, commit]);
  return notes;
}

/** Where the user may have been at the stash themselves, it is left alone, and what has left it is only kept. */
export async function keepLostEntries(git: Git, { before, now, undone }: Stashes): Promise<Note[]> {
  const notes: Note[] = [];
  // An entry made without a branch is that of an agent in another worktree.
  for (const { commit, message } of without(before, now).filter(({ message }) => !message.includes('(no branch)')))
    notes.push({
      text: `kept a copy of "${message}", which has left the stash`,
      saved: await keep(git, undone, commit),
    });
  return notes;
}
