// Brings a checkout along when its branch is moved from elsewhere. The user may be working in it.
import { foldersOf, statIn } from './disk.ts';
import { copyIndex, installIndex } from './indexes.ts';
import { Snapshots } from './snapshots.ts';
import { advanceIndex, type Stage } from './staging.ts';
import { type Change, indexInfo } from './trees.ts';

/** Returns the files where the user's own version stays. */
export async function follow(stage: Stage, index: string, from: string, to: string): Promise<string[]> {
  const { git, trees, file, isWork } = stage;
  const draft = git.withIndex(file('draft.index'));
  copyIndex(index, file('draft.index'));
  const [changes, staged, unstaged] = await Promise.all([
    trees.diff(from, to),
    draft.fields(['diff-index', '--cached', '--name-only', '-z', from, '--']),
    draft.fields(['ls-files', '--modified', '-z']),
  ]);
  const work = changes.filter(({ path }) => isWork(path));
  const touched = new Set([...staged, ...unstaged]);
  const isOccupied = ({ path, before }: Change) =>
    !before && (statIn(git.dir, path) !== undefined || foldersOf(path).some(isNoFolder));
  const isNoFolder = (folder: string) => statIn(git.dir, folder)?.isDirectory() === false;
  const occupied = work.filter(isOccupied);

  if (occupied.length === 0 && !work.some(({ path }) => touched.has(path))) {
    await trees.write(work);
    await draft.bytes(['update-index', '-z', '--index-info'], { input: indexInfo(changes) });
    await draft.try(['update-index', '-q', '--refresh']);
    await installIndex(file('draft.index'), index);
    return [];
  }

  // A snapshot would miss an ignored file of the user's that is where the story has put one.
  const inTheWay = occupied.flatMap(({ path }) => foldersOf(path).find(isNoFolder) ?? path);
  const force = ['--literal-pathspecs', 'add', '--force', '--pathspec-from-file=-', '--pathspec-file-nul'];
  if (inTheWay.length > 0) await draft.try(force, { input: inTheWay.join('\0') });
  const now = await new Snapshots(git, file('now.index')).take(file('draft.index'));
  const merged = await trees.mergeChanges({ base: from, ours: now, theirs: to, prefer: 'ours', only: isWork });
  await trees.write(merged.changes);
  await advanceIndex(stage, index, from, to);
  return merged.conflicts;
}
