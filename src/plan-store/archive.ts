// When a plan gives way to the next one, it and its progress move to `archive/`.

import fs from 'node:fs';
import path from 'node:path';
import { fromTop, gitOf, type Project } from '../config/project.ts';
import { formatDate } from '../core/duration.ts';
import type { Plan, PlanFiles } from '../core/plan.ts';
import { onlyPatterns } from '../core/progress.ts';
import { slug } from '../core/text.ts';
import { committable } from '../git/ignore.ts';
import { readBytes, readJson, writeAtomic } from '../sys/files.ts';
import { sha256 } from '../sys/hash.ts';
import { readExact } from '../sys/text.ts';
import { gitNameOf, saveDraft, writeState } from './on-branch.ts';
import { progressFileOf } from './plans.ts';
import { writeRaw } from './write.ts';

/** By the time the branch name changes, the user has overwritten the plan, so Ralph keeps a copy. */
interface LastSeen {
  branchName?: string;
  /** Base64. */
  bytes?: string;
  /** Archived files, which go into the next commit. */
  archived?: string[];
  /** By branch name, a digest of the progress as that plan last had it. */
  progress?: Record<string, string | undefined>;
}

type OldPlan = Pick<Plan, 'file' | 'bytes' | 'branchName'>;

const recordOf = ({ stateDir, root }: Project, planFile: string) =>
  path.join(stateDir, 'plans', `${slug(path.resolve(root, planFile).slice(-100), 120)}.json`);

const readRecord = (project: Project, planFile: string) => readJson<LastSeen>(recordOf(project, planFile)) ?? {};

function updateRecord(project: Project, planFile: string, change: LastSeen): void {
  writeState(recordOf(project, planFile), { ...readRecord(project, planFile), ...change });
}

const digestOf = (progress: string | undefined) => progress && sha256(progress);

export function rememberPlan(project: Project, { file, branchName, bytes }: Plan, progress?: string): void {
  updateRecord(project, file, {
    branchName,
    bytes: Buffer.from(bytes).toString('base64'),
    progress: { ...readRecord(project, file).progress, ...(progress && { [branchName ?? '']: digestOf(progress) }) },
  });
}

/** Where an archived file waits that is for the run's branch, and not for the checkout. */
export const pendingArchive = (stateDir: string, file: string): string => path.join(stateDir, 'plans/pending', file);

const pendingCopy = (project: Project, file: string) => pendingArchive(project.stateDir, fromTop(project, file) ?? '');

export const archivedFiles = (project: Project, planFile: string): string[] =>
  (readRecord(project, planFile).archived ?? []).filter((file) =>
    [path.resolve(project.root, file), pendingCopy(project, file)].some(fs.existsSync),
  );

/** Returns the folder, from the project's root. `place` says where a path from there is written. */
function copyAway(project: Project, plan: OldPlan, progressFile: string | null, place: (file: string) => string) {
  const { file, bytes, branchName } = plan;
  const at = (name: string) => path.resolve(project.root, name);
  const name = (branchName ?? path.parse(file).name).replace(/^ralph\//, '').replace(/[^\p{L}\p{N}._-]+/gu, '-');
  const stem = path.join(path.dirname(file), 'archive', `${formatDate(Date.now())}-${name}`);
  let folder = stem;
  for (let count = 2; fs.existsSync(at(folder)); count++) folder = `${stem}-${count}`;

  const contents = { [file]: bytes, ...(progressFile && { [progressFile]: readBytes(at(progressFile)) }) };
  const archived: string[] = [];
  for (const [source, content] of Object.entries(contents)) {
    if (!content) continue;
    const copy = path.join(folder, path.basename(source));
    writeAtomic(place(copy), content);
    archived.push(copy);
  }
  updateRecord(project, file, { archived, branchName: undefined, bytes: undefined });
  return folder;
}

/**
 * Copies a plan and its progress into the archive, and leaves only the patterns in the progress file. The plan's own
 * file is the caller's to replace. Returns the folder, from the project's root.
 */
export function archivePlan(
  project: Project,
  plan: OldPlan,
  progressFile: string | null = progressFileOf(project, plan.file),
): string {
  const at = (name: string) => path.resolve(project.root, name);
  const progress = progressFile === null ? undefined : readExact(at(progressFile));
  const folder = copyAway(project, plan, progressFile, at);
  if (progressFile && progress !== undefined)
    writeRaw({ progress: at(progressFile) }, { progress: onlyPatterns(progress) }, { progress });
  return folder;
}

async function areAllCommitted(project: Project, files: readonly string[]): Promise<boolean> {
  const [git, names] = [gitOf(project), files.flatMap((file) => gitNameOf(project, file) ?? [])];
  return git !== undefined && (await committable(git, names)).length === files.length;
}

/**
 * Archives the previous plan where this one has another branch name. Returns the folder.
 * With the run's branch `away`, that gets the archive, and the checkout stays as it is.
 */
export async function archiveIfReplaced(
  project: Project,
  { plan, progress }: PlanFiles,
  progressFile: string,
  away?: string,
): Promise<string | undefined> {
  if (!plan?.branchName) return undefined;
  const { branchName, bytes, progress: digests = {} } = readRecord(project, plan.file);
  if (!branchName || !bytes || branchName === plan.branchName) return undefined;
  // The user has only gone back to an earlier plan's branch, which has its own progress.
  if (progress && digestOf(progress) === digests[plan.branchName]) return undefined;

  const previous = { file: plan.file, bytes: Buffer.from(bytes, 'base64'), branchName };
  if (!away || !(await areAllCommitted(project, [plan.file, progressFile])))
    return archivePlan(project, previous, progressFile);
  const folder = copyAway(project, previous, progressFile, (file) => pendingCopy(project, file));
  await saveDraft(project, away, { plan, progress: progress && onlyPatterns(progress) });
  return folder;
}

/** The archived files that `branch` does not have yet. */
export async function uncommittedArchives(project: Project, planFile: string, branch = 'HEAD'): Promise<string[]> {
  const files = archivedFiles(project, planFile);
  const isTracked = files[0] && (await gitOf(project)?.resolve(`${branch}:${fromTop(project, files[0])}`));
  return isTracked ? [] : files;
}
