import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Git } from '../git/git.ts';
import { copyIndex, installIndex } from '../git/indexes.ts';
import { keep, keptRef, readRefs } from '../git/refs.ts';
import { openShadow } from '../git/shadow.ts';
import { Snapshots } from '../git/snapshots.ts';
import { Trees } from '../git/trees.ts';
import { newRunId } from '../store/runs.ts';
import { readBytes, writeAtomic } from '../sys/files.ts';
import { CONFIG_FILES, type Project } from './project.ts';

export interface Discarded {
  files: string[];
  /** The ref that holds them as they were left. Absent outside git. */
  saved?: string;
}

/**
 * Runs an agent that is meant only to read, and puts back whatever changed meanwhile, however `work` ends.
 * `also` names files, from the project's root, to put back even where git ignores them.
 */
export async function discardingEdits<T>(
  project: Project,
  work: () => Promise<T>,
  { also = [], onDiscard }: { also?: string[]; onDiscard?(discarded: Discarded): void } = {},
): Promise<T> {
  const { root, repo, stateDir } = project;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-'));
  try {
    const { git, gitDir } = repo ? { git: new Git(repo.top), gitDir: repo.gitDir } : await openShadow(root, scratch);
    const [index, usersIndex] = [path.join(gitDir, 'index'), path.join(scratch, 'user.index')];
    const [snapshots, trees] = [new Snapshots(git, path.join(scratch, 'now.index')), new Trees(git, scratch)];
    const copies = [...CONFIG_FILES, ...also].map((file) => ({ file, bytes: readBytes(path.resolve(root, file)) }));
    copyIndex(index, usersIndex);
    const [before, refs] = await Promise.all([snapshots.take(index), readRefs(git)]);
    try {
      return await work();
    } finally {
      const [after, now] = await Promise.all([snapshots.retake(), readRefs(git)]);
      const changes = await trees.diff(after, before);
      const moved = now.branch !== refs.branch || now.head?.commit !== refs.head?.commit;
      const commit =
        repo && (moved || changes.length > 0) && (await git.commitTree(after, now.head?.commit, 'Discarded edits'));
      const saved = commit
        ? await keep(git, keptRef('undone', newRunId(stateDir, Date.now()), 'plan'), commit)
        : undefined;
      if (moved && refs.branch) await git.bytes(['symbolic-ref', 'HEAD', refs.branch]);
      if (moved && refs.head)
        await git.bytes(['update-ref', ...(refs.branch ? [] : ['--no-deref']), 'HEAD', refs.head.commit]);
      else if (moved) await git.bytes(['update-ref', '-d', 'HEAD']);
      await installIndex(usersIndex, index);
      await trees.write(changes);
      const files = [
        ...changes.map((change) => change.path),
        ...copies.filter((copy) => putBack(root, copy)).map(({ file }) => file),
      ];
      if (files.length > 0) onDiscard?.({ files, saved });
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** Whether there was anything to put back. */
function putBack(root: string, { file, bytes }: { file: string; bytes?: Buffer }): boolean {
  const target = path.resolve(root, file);
  const now = readBytes(target);
  if (now === bytes || (now && bytes?.equals(now))) return false;
  if (bytes) writeAtomic(target, bytes);
  else fs.rmSync(target);
  return true;
}
