import path from 'node:path';
import type { Project } from '../config/project.ts';
import { rawOf } from '../core/plan.ts';
import { readExact } from '../sys/text.ts';
import { draftedBranch, dropDraft, withBranch } from './on-branch.ts';
import { progressFileOf, readPlanFile } from './plans.ts';
import { writeRaw } from './write.ts';

/** Writes what was noted for a branch into the checkout, once the user has switched to it. False where nothing was. */
export async function adoptDraft(
  project: Project,
  planFile: string,
  progressFile = progressFileOf(project, planFile),
): Promise<boolean> {
  const branch = await draftedBranch(project, planFile);
  if (!branch) return false;
  const paths = { plan: path.resolve(project.root, planFile), progress: path.resolve(project.root, progressFile) };
  const own = { plan: await readPlanFile(project, planFile), progress: readExact(paths.progress) };
  writeRaw(paths, rawOf(await withBranch(project, branch, own, progressFile)), rawOf(own));
  dropDraft(project, branch);
  return true;
}
