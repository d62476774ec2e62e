// The user's files that no commit and no ref holds, and how many of them there is room to copy.
import path from 'node:path';
import { statIn } from '../../git/disk.ts';
import { Git } from '../../git/git.ts';
import { submodulesIn } from '../../git/submodules.ts';
import { freeBytes } from '../../sys/files.ts';
import { filesUnder, ignoredEntries } from '../ignored.ts';
import { nestedRepositories } from '../restore/nested-repositories.ts';

export const MOST_COPIED_BYTES = 5 * 1024 ** 3;

/** Copies must not be what fills the disk. */
export const roomIn = (dir: string): number => Math.min(MOST_COPIED_BYTES, freeBytes(dir) / 2);

/** Ignored files, repositories that git does not track, and edits in submodules. The smallest get the room first. */
export async function unsavedFiles(git: Git, room: number): Promise<{ covered: string[]; uncovered: string[] }> {
  const lists = [filesUnder(git.dir, (await Promise.all([ignoredEntries(git), nestedRepositories(git)])).flat())];
  for (const folder of await submodulesIn(git.dir)) {
    const inner = new Git(path.join(git.dir, folder));
    const changed = await inner.try([
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--ignored=matching',
      '--ignore-submodules',
    ]);
    const entries = changed.stdout.toString().split('\0').slice(0, -1);
    const { files, unlisted } = filesUnder(
      inner.dir,
      entries.map((entry) => entry.slice(3)),
    );
    const fromTop = (name: string) => `${folder}/${name}`;
    lists.push({ files: files.map(fromTop), unlisted: unlisted.map(fromTop), folders: [] });
  }
  const sized = lists.flatMap(({ files }) => files).map((file) => ({ file, size: statIn(git.dir, file)?.size ?? 0 }));
  const [covered, uncovered]: [string[], string[]] = [[], []];
  let total = 0;
  for (const { file, size } of sized.sort((a, b) => a.size - b.size)) {
    total += size;
    (total <= room ? covered : uncovered).push(file);
  }
  const unlisted = lists.flatMap((list) => list.unlisted).map((name) => name.replace(/\/.*/, '/'));
  return { covered, uncovered: [...new Set([...uncovered.reverse(), ...unlisted])] };
}
