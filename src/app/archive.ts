// When a plan gives way to the next one, it and its progress move to `archive/`.
import fs from 'node:fs';
import path from 'node:path';
import { formatDate } from '../core/duration.ts';
import type { Plan } from '../core/plan.ts';
import { onlyPatterns } from '../core/progress.ts';
import { slug } from '../core/text.ts';
import { makePrivateDir, PRIVATE_FILE, readBytes, readJson, writeAtomic } from '../sys/files.ts';
import { progressFileOf } from './plans.ts';
import { readProgress, writeProgress } from './progress-file.ts';
import type { Project } from './project.ts';

/** By the time the branch name changes, the user has overwritten the plan, so Ralph keeps a copy. */
interface LastSeen {
  branchName?: string;
  /** Base64. */
  bytes?: string;
  /** Archived files, which go into the next commit. */
  archived?: string[];
}

const recordOf = ({ stateDir, root }: Project, planFile: string) =>
  path.join(stateDir, 'plans', `${slug(path.resolve(root, planFile).slice(-100), 120)}.json`);

function writeRecord(project: Project, planFile: string, record: LastSeen): void {
  const file = recordOf(project, planFile);
  makePrivateDir(path.dirname(file));
  writeAtomic(file, JSON.stringify(record), { mode: PRIVATE_FILE, durable: false });
}

const readRecord = (project: Project, planFile: string) => readJson<LastSeen>(recordOf(project, planFile)) ?? {};

export function rememberPlan(project: Project, { file, branchName, bytes }: Plan): void {
  writeRecord(project, file, {
    ...readRecord(project, file),
    branchName,
    bytes: Buffer.from(bytes).toString('base64'),
  });
}

export const archivedFiles = (project: Project, planFile: string): string[] =>
  (readRecord(project, planFile).archived ?? []).filter((file) => fs.existsSync(path.resolve(project.root, file)));

/**
 * Copies a plan and its progress into the archive, and leaves only the patterns in the progress file. The plan's own
 * file is the caller's to replace. Returns the folder, from the project's root.
 */
export function archivePlan(
  project: Project,
  { file, bytes, branchName }: Pick<Plan, 'file' | 'bytes' | 'branchName'>,
  progressFile: string | null = progressFileOf(project, file),
): string {
  const at = (name: string) => path.resolve(project.root, name);
  const name = (branchName ?? path.parse(file).name).replace(/^ralph\//, '').replace(/[^\p{L}\p{N}._-]+/gu, '-');
  const stem = path.join(path.dirname(file), 'archive', `${formatDate(Date.now())}-${name}`);
  let folder = stem;
  for (let count = 2; fs.existsSync(at(folder)); count++) folder = `${stem}-${count}`;

  const archived = Object.entries({
    [file]: bytes,
    ...(progressFile && { [progressFile]: readBytes(at(progressFile)) }),
  }).flatMap(([source, content]) => {
    const copy = path.join(folder, path.basename(source));
    if (content) writeAtomic(at(copy), content);
    return content ? [copy] : [];
  });
  writeRecord(project, file, { archived });
  if (progressFile === null) return folder;
  const progress = readProgress(at(progressFile));
  if (progress !== undefined) writeProgress(at(progressFile), onlyPatterns(progress));
  return folder;
}

/** Archives the previous plan where `plan` has another branch name. Returns the folder. */
export function archiveIfReplaced(project: Project, plan: Plan, progressFile: string): string | undefined {
  const { branchName, bytes } = readRecord(project, plan.file);
  if (!branchName || !bytes || !plan.branchName || branchName === plan.branchName) return undefined;
  return archivePlan(project, { file: plan.file, bytes: Buffer.from(bytes, 'base64'), branchName }, progressFile);
}
