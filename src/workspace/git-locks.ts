import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../config/project.ts';
import { clearStaleLocks } from '../git/indexes.ts';
import { reftableIn, usesReftable } from '../git/ref-storage.ts';
import { commitIndexOf } from './commit.ts';

function locksIn(dir: string): string[] {
  const names = fs.existsSync(dir) ? fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }) : [];
  return names.filter((name) => name.endsWith('.lock')).map((name) => path.join(dir, name));
}

/** Removes the lock files of any git that died with a run. */
export function clearGitLocks({ repo, stateDir }: Project): Promise<void> {
  const own = locksIn(path.join(stateDir, 'slots'));
  if (!repo) return clearStaleLocks(own);
  const { gitDir, commonDir } = repo;
  const files = ['index', 'HEAD', 'ORIG_HEAD', 'AUTO_MERGE'].map((name) => path.join(gitDir, name));
  const ofRefs = usesReftable(commonDir)
    ? [gitDir, commonDir].map(reftableIn)
    : ['refs/heads', 'refs/ralph'].map((refs) => path.join(commonDir, refs));
  return clearStaleLocks([
    ...own,
    ...ofRefs.flatMap(locksIn),
    ...[...files, commitIndexOf(gitDir), path.join(commonDir, 'packed-refs')].map((file) => `${file}.lock`),
  ]);
}
