// Puts one story's work on top of others'. Beyond a plain merge, it follows moved files and joins notes for agents.
import type { Change, Merge, Trees } from './trees.ts';

/** Every agent is asked to add what it has learnt to these, so they all write at the same place. */
const NOTES_FOR_AGENTS = /(?:^|\/)(?:AGENTS|CLAUDE|GEMINI)\.md$/;

const byPath = (changes: readonly Change[]) => new Map(changes.map((change) => [change.path, change]));

/** What `theirs` changes in `ours`, where a file with a conflict stays as it is. */
export async function mergeWork(
  trees: Trees,
  merge: Omit<Merge, 'prefer'>,
): Promise<{ changes: Change[]; conflicts: string[] }> {
  const plain = await trees.mergeChanges({ ...merge, prefer: 'ours' });
  if (plain.conflicts.length === 0) return plain;
  const { base, ours, theirs } = merge;
  const [mine, yours] = [byPath(await trees.diff(base, ours)), byPath(await trees.diff(base, theirs))];
  const [myMoves, yourMoves] = [await trees.moves(base, ours), await trees.moves(base, theirs)];
  const [changes, conflicts] = [byPath(plain.changes), [] as string[]];

  for (const path of plain.conflicts) {
    const [movedByMe, movedByYou] = [myMoves.get(path), yourMoves.get(path)];
    const to = movedByMe ?? movedByYou ?? path;
    const [own, other] = [mine.get(movedByMe ?? path)?.after, yours.get(movedByYou ?? path)?.after];
    const join = NOTES_FOR_AGENTS.test(to) ? 'additions' : undefined;
    // The new name may be taken on the other side.
    const isFree = to === path || !((movedByMe ? yours : mine).has(to) || plain.conflicts.includes(to));
    const after = isFree && (await trees.mergeFile([own, yours.get(path)?.before, other], join));
    if (!after) conflicts.push(path);
    else changes.set(to, { path: to, before: movedByYou ? undefined : own, after });
    if (after && movedByYou) changes.set(path, { path, before: own });
  }
  return { changes: [...changes.values()], conflicts };
}
