// Files that a host would refuse, so that the branch could not be pushed.
import type { GuardFinding } from '../core/check.ts';
import { allowable, isAllowed, type PushInput } from './allowed.ts';

/** GitHub warns from here on, and refuses a file of twice the size. */
export const LARGEST_FILE = 50 * 1024 * 1024;

const ADVICE =
  'Ralph has taken that out. Do without the file, or have a script fetch it into a folder that git ignores. If the project uses Git LFS, track it there.';

/** The file is put back, or each later snapshot would hash it again. */
export async function tooLarge(input: PushInput): Promise<GuardFinding[]> {
  const { files } = await input.newContent();
  return files.flatMap(({ path, size, before, isMoved }) => {
    if (size <= Math.max(LARGEST_FILE, before?.size ?? 0) || isMoved || isAllowed(input, path)) return [];
    const text = `${path} has ${Math.ceil(size / 1024 / 1024)} MB, and over 50 MB is too large to push`;
    return {
      kind: 'too-large',
      consequence: 'fail',
      path,
      ...allowable(input, path, text),
      advice: ADVICE,
      repair: { path },
    };
  });
}
