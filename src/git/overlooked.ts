// Files whose edits git has been told to overlook. Gates see those edits, so Ralph has to.
import { encodeNames, statIn } from './disk.ts';
import type { Git } from './git.ts';

/** Each flag, with the letters that `git ls-files -v` shows for it. */
const FLAGS = { 'assume-unchanged': /^[a-z]/, 'skip-worktree': /^[Ss]/ };

type Flagged = [flag: string, files: string[]][];

export async function flaggedIn(git: Git): Promise<Flagged> {
  const entries = (await git.fields(['ls-files', '-z', '-v'])).filter((entry) => !entry.startsWith('H'));
  return Object.entries(FLAGS).map(([flag, letter]) => [
    flag,
    entries.flatMap((entry) => (letter.test(entry) ? entry.slice(2) : [])),
  ]);
}

/** Sets the flags on those files that are `wanted`, or with `no-`, clears them. */
export async function setFlags(git: Git, flagged: Flagged, wanted: (file: string) => boolean, no: 'no-' | '' = '') {
  for (const [flag, files] of flagged) {
    const input = encodeNames(files.filter(wanted).join('\0'));
    if (input.length > 0) await git.bytes(['update-index', `--${no}${flag}`, '-z', '--stdin'], { input });
  }
}

/** Clears the flags in a private index, and returns the files that had one. What a sparse checkout lacks keeps its. */
export async function stopOverlooking(git: Git): Promise<string[]> {
  const flagged = await flaggedIn(git);
  const present = new Set(flagged.flatMap(([, files]) => files).filter((file) => statIn(git.dir, file)));
  await setFlags(git, flagged, (file) => present.has(file), 'no-');
  return [...present];
}
