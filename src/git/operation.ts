import fs from 'node:fs';
import path from 'node:path';
import type { Git } from './git.ts';
import { usesReftable } from './ref-storage.ts';

/** The file that shows an operation to be under way, and the command that it belongs to. */
const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply/applying': 'am',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick',
};

/** These are refs, and so no files where refs are in a reftable. */
const REFS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];

export async function operationIn(git: Git, gitDir: string): Promise<string | undefined> {
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    const isInTable = REFS.includes(name) && usesReftable(gitDir);
    if (isInTable ? await git.resolve(name) : fs.existsSync(path.join(gitDir, name))) return operation;
  }
  return undefined;
}
