// Brings a checkout along when its branch is moved from elsewhere. The user may be working in it.
import { encodeNames, foldersOf, statIn } from '../../git/disk.ts';
import { copyIndex, installIndex } from '../../git/indexes.ts';
import { stopOverlooking } from '../../git/overlooked.ts';
import { Snapshots } from '../../git/snapshots.ts';
import { advanceIndex, type Stage } from '../../git/staging.ts';
import { type Change, indexInfo } from '../../git/trees.ts';

/** The file, if any, that is where a change adds one, or where it needs a folder. */
function obstacleTo(top: string, { path, before }: Change): string | undefined {
  if (before) return undefined;
  const notAFolder = foldersOf(path).find((folder) => statIn(top, folder)?.isDirectory() === false);
  return notAFolder ?? (statIn(top, path) && path);
}

/** Returns the files where the user's own version stays. */
export async function follow(stage: Stage, index: string, from: string, to: string): Promise<string[]> {
  const { git, trees, file, isWork } = stage;
  const draft = git.withIndex(file('draft.index'));
  copyIndex(index, file('draft.index'));
  const seeing = git.withIndex(file('seeing.index'));
  copyIndex(index, file('seeing.index'));
  await stopOverlooking(seeing);
  const [changes, staged, unstaged] = await Promise.all([
    trees.diff(from, to),
    draft.fields(['diff-index', '--cached', '--name-only', '-z', from, '--']),
    seeing.fields(['ls-files', '--modified', '-z']),
  ]);
  const touched = new Set([...staged, ...unstaged]);
  const work = changes.filter(({ path }) => isWork(path));
  const contested = work.filter((change) => touched.has(change.path) || obstacleTo(git.dir, change));

  // An index with the conflicts of a merge makes no tree, so nothing can be merged into it.
  if (contested.length > 0 && (await draft.ask(['write-tree'])))
    return mergeInto(stage, index, { from, to, contested });
  await trees.write(work.filter((change) => !contested.includes(change)));
  const forIndex = changes.filter(({ path }) => !isWork(path) || !staged.includes(path));
  await draft.bytes(['update-index', '-z', '--index-info'], { input: indexInfo(forIndex) });
  await draft.try(['update-index', '-q', '--unmerged', '--refresh']);
  await installIndex(file('draft.index'), index);
  return contested.map(({ path }) => path);
}

async function mergeInto(
  stage: Stage,
  index: string,
  { from, to, contested }: { from: string; to: string; contested: readonly Change[] },
): Promise<string[]> {
  const { git, trees, file, isWork } = stage;
  // A snapshot would miss an obstacle that is ignored.
  const obstacles = contested.flatMap((change) => obstacleTo(git.dir, change) ?? []);
  const force = ['--literal-pathspecs', 'add', '--force', '--pathspec-from-file=-', '--pathspec-file-nul'];
  if (obstacles.length > 0)
    await git.withIndex(file('draft.index')).try(force, { input: encodeNames(obstacles.join('\0')) });
  const { tree: now } = await new Snapshots(git, file('now.index')).takeAll(file('draft.index'));
  const { changes, conflicts } = await trees.mergeChanges({
    base: from,
    ours: now,
    theirs: to,
    prefer: 'ours',
    only: isWork,
  });
  await trees.write(changes);
  await advanceIndex(stage, index, from, to);
  return conflicts;
}
