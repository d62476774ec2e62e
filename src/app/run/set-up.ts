// Makes the checkout ready for a run: the user's own changes, and the branch.

import fs from 'node:fs';
import path from 'node:path';
import { gitOf, type Project } from '../../config/project.ts';
import { rawOf } from '../../core/plan.ts';
import { ensureBranch, switchTo } from '../../git/branch.ts';
import type { Git } from '../../git/git.ts';
import { committable } from '../../git/ignore.ts';
import { copyIndex } from '../../git/indexes.ts';
import { emptyTree, keep, keptRef } from '../../git/refs.ts';
import { Snapshots } from '../../git/snapshots.ts';
import { Trees } from '../../git/trees.ts';
import { LocalPlanStore } from '../../plan-store/local.ts';
import { dropDraft, noteBranchOfPlan, withBranch } from '../../plan-store/on-branch.ts';
import { readRaw, writeRaw } from '../../plan-store/write.ts';
import { makePrivateDir, readBytes, writeAtomic } from '../../sys/files.ts';
import { slotDir } from '../../workspace/run-scope.ts';
import type { Prepared } from './prepare.ts';
import { planPathsOf } from './scope.ts';

/** Keeps all uncommitted changes under a ref, what is staged in a commit of its own. Returns the changed files. */
export async function saveUncommitted(
  project: Project,
  { start, refs }: Prepared,
  excluded: Iterable<string>,
): Promise<{ files: string[]; ref?: string }> {
  const git = gitOf(project);
  if (!git || !project.repo) return { files: [] };
  const dir = makePrivateDir(slotDir(project.stateDir, 'checkout'));
  const [index, copy] = [path.join(project.repo.gitDir, 'index'), path.join(dir, 'staged.index')];
  copyIndex(index, copy);
  const [{ tree }, staged] = await Promise.all([
    new Snapshots(git, path.join(dir, 'saved.index'), () => excluded).takeAll(index),
    git.withIndex(copy).ask(['write-tree']),
  ]);
  const head = refs?.head?.tree ?? (await emptyTree(git));
  if (tree === head && staged === head) return { files: [] };
  let commit = refs?.head?.commit;
  if (staged && staged !== head) commit = await git.commitTree(staged, commit, 'Staged when Ralph started');
  commit = await git.commitTree(tree, commit, 'Uncommitted when Ralph started');
  const ref = await keep(git, keptRef('saved', start.run, 'checkout'), commit);
  return { files: (await new Trees(git, dir).diff(head, tree)).map((change) => change.path), ref };
}

/** Creates the run's branch and, with `checkOut`, switches to it. Returns whether that changed any files. */
export async function enterBranch(
  project: Project,
  { start, refs, target, planFiles }: Prepared,
  checkOut: boolean,
): Promise<boolean> {
  const git = gitOf(project);
  if (!git || !refs) return false;
  const { settings } = start;
  // The user may have saved the plan since the run first read it.
  const own = await new LocalPlanStore({ project, settings }).read();
  const merged = target && checkOut ? await withBranch(project, target, own, settings.progressFile) : own;
  const isAtHead = target === undefined || (await ensureBranch(git, refs, target));
  if (planFiles.plan && start.branch) noteBranchOfPlan(project, planFiles.plan, checkOut ? undefined : start.branch);
  if (!target || !checkOut) return false;
  const planPaths = isAtHead ? [] : await committable(git, planPathsOf(project, settings));
  await withoutPlanFiles(git, planPaths, () => switchTo(git, target, isAtHead));
  const [plan, progress] = [settings.planFile, settings.progressFile].map(
    (file) => file && path.resolve(project.root, file),
  );
  writeRaw({ plan, progress }, rawOf(merged), isAtHead ? rawOf(own) : readRaw({ plan, progress }));
  dropDraft(project, target);
  return !isAtHead;
}

/** The plan and the progress differ between the branches, and the user's edits to them must not stop the switch. */
async function withoutPlanFiles(git: Git, planPaths: readonly string[], change: () => Promise<void>): Promise<void> {
  const copies = planPaths.map((name) => ({
    name,
    file: path.join(git.dir, name),
    bytes: readBytes(path.join(git.dir, name)),
  }));
  try {
    for (const { name, file } of copies) {
      if ((await git.ask(['--literal-pathspecs', 'checkout', '--quiet', 'HEAD', '--', name])) === undefined)
        fs.rmSync(file, { force: true });
    }
    await change();
  } catch (error) {
    for (const { file, bytes } of copies) if (bytes) writeAtomic(file, bytes);
    throw error;
  }
}
