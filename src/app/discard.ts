import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../config/project.ts';
import { sameBytes } from '../core/carry-over.ts';
import { CONFIG_FILES } from '../core/config.ts';
import { listOf } from '../core/text.ts';
import { statIn } from '../git/disk.ts';
import { Git } from '../git/git.ts';
import { copyIndex, installIndex } from '../git/indexes.ts';
import { keep, keptRef, type Refs, readRefs } from '../git/refs.ts';
import { openShadow } from '../git/shadow.ts';
import { Snapshots } from '../git/snapshots.ts';
import { Trees } from '../git/trees.ts';
import type { GuardNote } from '../loop/ports.ts';
import { keepAside } from '../store/kept.ts';
import { newRunId } from '../store/runs.ts';
import { readBytes, writeAtomic } from '../sys/files.ts';
import { withScratchDir } from '../sys/scratch.ts';
import { IgnoredFileBackup } from '../workspace/in-place/ignored-file-backup.ts';

export interface Discarded {
  files: string[];
  /** The ref and the folders that hold them as they were left. */
  saved: string[];
  /** What became of ignored files. */
  notes: GuardNote[];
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
  const { root, repo, stateDir } = project;
  return withScratchDir(async (scratch) => {
    const { git, gitDir } = repo ? { git: new Git(repo.top), gitDir: repo.gitDir } : await openShadow(root, scratch);
    const undo = await remember(git, gitDir, scratch);
    const ignored = new IgnoredFileBackup(git, stateDir, scratch);
    await ignored.copy(Infinity, (file) => copies.some((copy) => path.resolve(root, copy.file) === file));
    try {
      return await work();
    } finally {
      const { changes, commit, putBack } = await undo();
      const ref =
        repo && commit && (await keep(git, keptRef('undone', newRunId(stateDir, Date.now()), 'plan'), commit));
      const inRef = repo ? changes : [];
      const edited = copies.filter(({ file, bytes }) => !sameBytes(bytes, readBytes(path.resolve(root, file))));
      const files = [
        ...new Set([...changes, ...edited.map(({ file }) => path.relative(git.dir, path.resolve(root, file)))]),
      ];
      const folder = keepEdits(
        project,
        git.dir,
        files.filter((file) => !inRef.includes(file)),
      );
      await putBack();
      for (const { file, bytes } of edited) {
        if (bytes) writeAtomic(path.resolve(root, file), bytes);
        else fs.rmSync(path.resolve(root, file), { force: true });
      }
      const notes = ignored.settle({ placeFor: () => path.join(scratch, 'lesser'), shown: (file) => file });
      const saved = [ref, folder].filter((place) => typeof place === 'string');
      onDiscard?.({ files, saved, notes: notes.filter((note) => !note.saved?.startsWith(scratch)) });
    }
  });
}

/** They may be the user's, and no ref has them. Returns the folder. */
function keepEdits({ stateDir }: Project, top: string, edited: readonly string[]): string | undefined {
  const files = edited.filter((file) => !file.startsWith('../') && statIn(top, file)?.isFile());
  if (files.length === 0) return undefined;
  const folder = keepAside(stateDir, {
    text: `Changed while a planning agent worked, and put back: ${listOf(files)}.`,
    files,
  });
  for (const file of files) fs.cpSync(path.join(top, file), path.join(folder, file));
  return folder;
}

/** Notes the files, the index and HEAD, and returns the way back to them. */
async function remember(git: Git, gitDir: string, scratch: string) {
  const [index, usersIndex] = [path.join(gitDir, 'index'), path.join(scratch, 'user.index')];
  const [snapshots, trees] = [new Snapshots(git, path.join(scratch, 'now.index')), new Trees(git, scratch)];
  copyIndex(index, usersIndex);
  const [{ tree: before }, refs] = await Promise.all([snapshots.takeAll(index), readRefs(git)]);

  return async () => {
    const [after, now] = await Promise.all([snapshots.retake(), readRefs(git)]);
    const changes = await trees.diff(after, before);
    const moved = now.branch !== refs.branch || now.head?.commit !== refs.head?.commit;
    const commit =
      moved || changes.length > 0 ? await git.commitTree(after, now.head?.commit, 'Discarded edits') : undefined;
    async function putBack(): Promise<void> {
      if (moved) await returnTo(git, refs);
      await installIndex(usersIndex, index);
      await trees.write(changes);
    }
    return { changes: changes.map((change) => change.path), commit, putBack };
  };
}

async function returnTo(git: Git, { branch, head }: Refs): Promise<void> {
  if (branch) await git.bytes(['symbolic-ref', 'HEAD', branch]);
  await git.bytes(['update-ref', ...(head ? ['--no-deref', branch ?? 'HEAD', head.commit] : ['-d', 'HEAD'])]);
}
