import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../config/project.ts';
import { CONFIG_FILES } from '../core/config.ts';
import { Git } from '../git/git.ts';
import { copyIndex, installIndex } from '../git/indexes.ts';
import { keep, keptRef, type Refs, readRefs } from '../git/refs.ts';
import { openShadow } from '../git/shadow.ts';
import { Snapshots } from '../git/snapshots.ts';
import { Trees } from '../git/trees.ts';
import { newRunId } from '../store/runs.ts';
import { readBytes, writeAtomic } from '../sys/files.ts';
import { withScratchDir } from '../sys/scratch.ts';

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
  const copies = [...CONFIG_FILES, ...also].map((file) => ({
    file,
    bytes: readBytes(path.resolve(project.root, file)),
  }));
  return withScratchDir(async (scratch) => {
    const undo = await remember(project, scratch);
    try {
      return await work();
    } finally {
      const { files, saved } = await undo();
      files.push(...copies.filter((copy) => putBack(project.root, copy)).map(({ file }) => file));
      if (files.length > 0) onDiscard?.({ files, saved });
    }
  });
}

/** Notes the files, the index and HEAD, and returns the way back to them. */
async function remember({ root, repo, stateDir }: Project, scratch: string): Promise<() => Promise<Discarded>> {
  const { git, gitDir } = repo ? { git: new Git(repo.top), gitDir: repo.gitDir } : await openShadow(root, scratch);
  const [index, usersIndex] = [path.join(gitDir, 'index'), path.join(scratch, 'user.index')];
  const [snapshots, trees] = [new Snapshots(git, path.join(scratch, 'now.index')), new Trees(git, scratch)];
  copyIndex(index, usersIndex);
  const [before, refs] = await Promise.all([snapshots.take(index), readRefs(git)]);

  return async () => {
    const [after, now] = await Promise.all([snapshots.retake(), readRefs(git)]);
    const changes = await trees.diff(after, before);
    const moved = now.branch !== refs.branch || now.head?.commit !== refs.head?.commit;
    let saved: string | undefined;
    if (repo && (moved || changes.length > 0)) {
      const commit = await git.commitTree(after, now.head?.commit, 'Discarded edits');
      saved = await keep(git, keptRef('undone', newRunId(stateDir, Date.now()), 'plan'), commit);
    }
    if (moved) await returnTo(git, refs);
    await installIndex(usersIndex, index);
    await trees.write(changes);
    return { files: changes.map((change) => change.path), saved };
  };
}

async function returnTo(git: Git, { branch, head }: Refs): Promise<void> {
  if (branch) await git.bytes(['symbolic-ref', 'HEAD', branch]);
  await git.bytes(['update-ref', ...(head ? ['--no-deref', branch ?? 'HEAD', head.commit] : ['-d', 'HEAD'])]);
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
