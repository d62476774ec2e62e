import fs from 'node:fs';
import path from 'node:path';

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

export const operationIn = (gitDir: string): string | undefined =>
  Object.entries(OPERATIONS).find(([file]) => fs.existsSync(path.join(gitDir, file)))?.[1];
