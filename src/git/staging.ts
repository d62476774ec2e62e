import type { Git } from './git.ts';
import { copyIndex, installIndex } from './indexes.ts';
import { flaggedIn, setFlags } from './overlooked.ts';
import { indexInfo, type Trees } from './trees.ts';

export interface Stage {
  git: Git;
  trees: Trees;
  file(name: string): string;
  isWork(file: string): boolean;
}

/** Brings an index along when HEAD goes from the tree `from` to the tree `to`. What the user staged stays staged. */
export async function advanceIndex(
  { git, trees, file, isWork }: Stage,
  index: string,
  from: string,
  to: string,
): Promise<void> {
  const draft = file('draft.index');
  copyIndex(index, draft);
  const drafting = git.withIndex(draft);
  const staged = await drafting.text(['write-tree']);
  const { changes } = await trees.mergeChanges({
    base: from,
    ours: staged,
    theirs: to,
    prefer: 'theirs',
    only: isWork,
  });
  const planPaths = (await trees.diff(from, to)).filter(({ path }) => !isWork(path));
  const flagged = await flaggedIn(drafting);
  await drafting.bytes(['update-index', '-z', '--index-info'], { input: indexInfo([...changes, ...planPaths]) });
  const written = new Set(changes.flatMap(({ path, after }) => (after ? path : [])));
  await setFlags(drafting, flagged, (path) => written.has(path));
  await drafting.try(['update-index', '-q', '--refresh']);
  await installIndex(draft, index);
}
