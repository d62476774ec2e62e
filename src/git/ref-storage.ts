// Git keeps refs as files, or in a reftable. There only git can read them, and one lock is for them all.
import fs from 'node:fs';
import path from 'node:path';

/** A linked worktree has a table of its own, for its HEAD. */
export const reftableIn = (gitDir: string): string => path.join(gitDir, 'reftable');

export const usesReftable = (gitDir: string): boolean => fs.existsSync(reftableIn(gitDir));

/** By default git waits a tenth of a second for the lock, which all slots of a run share. */
export const WAIT_FOR_REFTABLE = 'reftable.lockTimeout=5000';

/** The lock that git holds while it moves `ref`. */
export const lockOfRef = (gitDir: string, ref: string): string =>
  `${usesReftable(gitDir) ? path.join(reftableIn(gitDir), 'tables.list') : path.join(gitDir, ref)}.lock`;
