// Puts one story's work on top of others'. Beyond a plain merge, it follows moves and joins notes for agents.
import { foldersOf } from './disk.ts';
import type { Change, Merge, Trees } from './trees.ts';

/** Every agent is asked to add what it has learnt to these, so they all write at the same place. */
const NOTES_FOR_AGENTS = /(?:^|\/)(?:AGENTS|CLAUDE|GEMINI)\.md$/;

const byPath = (changes: readonly Change[]) => new Map(changes.map((change) => [change.path, change]));

/** Where the files that are new in `other` belong, if `tree`, with its `own` changes, has renamed their folder. */
async function inRenamedFolders(
  trees: Trees,
  [base, tree]: [string, string],
  own: ReadonlyMap<string, Change>,
  other: ReadonlyMap<string, Change>,
): Promise<{ change: Change; to: string }[]> {
  const emptier = new Set([...own.values()].flatMap(({ path, after }) => (after ? [] : foldersOf(path))));
  const added = [...other.values()].filter(({ path, before }) => !before && !own.has(path));
  const folderOf = ({ path }: Change) => foldersOf(path).findLast((folder) => emptier.has(folder));
  const folders = new Set(added.flatMap((change) => folderOf(change) ?? []));
  const moves = folders.size > 0 ? [...(await trees.moves(base, tree))] : [];
  const found = [];
  for (const folder of folders) {
    const names = moves.flatMap(([old, now]) => {
      const rest = old.slice(folder.length);
      return old.startsWith(`${folder}/`) && now.endsWith(rest) ? now.slice(0, -rest.length) : [];
    });
    const [name] = names;
    if (!name || names.some((one) => one !== name)) continue;
    if ((await trees.has(tree, folder)) || (await trees.has(base, name))) continue;
    for (const change of added.filter((one) => folderOf(one) === folder))
      found.push({ change, to: name + change.path.slice(folder.length) });
  }
  return found;
}

/** What `theirs` changes in `ours`, where a file with a conflict stays as it is. */
export async function mergeWork(
  trees: Trees,
  merge: Omit<Merge, 'prefer'>,
): Promise<{ changes: Change[]; conflicts: string[] }> {
  const plain = await trees.mergeChanges({ ...merge, prefer: 'ours' });
  const { base, ours, theirs } = merge;
  const [mine, yours] = [byPath(plain.sides[0]), byPath(plain.sides[1])];
  const movesTo = (tree: string) => (plain.conflicts.length > 0 ? trees.moves(base, tree) : new Map<string, string>());
  const [myMoves, yourMoves] = [await movesTo(ours), await movesTo(theirs)];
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

  // A test that is left in a folder which no runner looks at any more would never fail.
  for (const { change, to } of await inRenamedFolders(trees, [base, ours], mine, yours)) {
    const made = changes.get(change.path);
    if (!made) continue;
    changes.delete(change.path);
    if (mine.has(to) || changes.has(to)) conflicts.push(change.path);
    else changes.set(to, { ...made, path: to });
  }
  for (const { change, to } of await inRenamedFolders(trees, [base, theirs], yours, mine)) {
    const { path, after } = change;
    if (changes.has(path) || merge.only?.(path) === false) continue;
    if (mine.has(to) || changes.has(to)) conflicts.push(path);
    else changes.set(to, { path: to, after }).set(path, { path, before: after });
  }
  return { changes: [...changes.values()], conflicts };
}
