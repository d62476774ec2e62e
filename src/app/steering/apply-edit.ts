// Brings an edit of the plan that was kept aside into the plan as it is now.
import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { sameBytes, withProgressOf } from '../../core/carry-over.ts';
import { untilWritten } from '../../core/changed-meanwhile.ts';
import { RalphError, usageError } from '../../core/errors.ts';
import type { Plan } from '../../core/plan.ts';
import { parsePlan } from '../../plan/parse.ts';
import { readPlanFile } from '../../plan-store/plans.ts';
import { dropKept, listKept } from '../../store/kept.ts';
import { exec } from '../../sys/exec.ts';
import { writeAtomic } from '../../sys/files.ts';
import { withScratchDir } from '../../sys/scratch.ts';

export function keptEditNamed({ stateDir }: Project, name: string) {
  const kept = listKept(stateDir).find(({ folder }) => path.basename(folder) === name);
  if (kept?.plan) return { ...kept.plan, folder: kept.folder, copy: path.join(kept.folder, ...kept.files) };
  throw usageError(`No edit of the plan is kept as ${name}.`, '`ralph report` shows those that are.');
}

/** Undefined where both sides have changed the same lines. */
function mergeLines(...versions: [ours: Plan, base: Plan, theirs: Plan]): Promise<Buffer | undefined> {
  return withScratchDir(async (cwd) => {
    for (const [at, { bytes }] of versions.entries()) fs.writeFileSync(path.join(cwd, String(at)), bytes);
    const { code, stdout } = await exec('git', ['merge-file', '--stdout', '0', '1', '2'], { cwd });
    return code === 0 ? stdout : undefined;
  });
}

/** Throws where the edit does not fit any more. */
export async function withKeptEdit(project: Project, name: string): Promise<{ now: Plan; merged: Plan }> {
  const { file, base: stored, copy } = keptEditNamed(project, name);
  const now = await readPlanFile(project, file);
  const base = await parsePlan(file, Buffer.from(stored, 'base64'), now.list);
  const shown = path.relative(project.cwd, copy);
  const edited = await parsePlan(shown, fs.readFileSync(copy), now.list);
  // With later marks and stories on all three sides, only edits of the text are left to clash.
  const [ours, shared] = [withProgressOf(edited, now, base), withProgressOf(base, now, base)];
  const bytes = sameBytes(shared.bytes, now.bytes) ? ours.bytes : await mergeLines(ours, shared, now);
  const merged = bytes && (await parsePlan(file, bytes, now.list).catch(() => undefined));
  if (merged) return { now, merged };
  throw new RalphError('plan', `${file} has been changed since, in the same places as that edit.`, {
    next: `Copy what you want from ${shown} by hand. \`ralph report\` then shows how to let it go.`,
  });
}

export async function applyKeptEdit(project: Project, name: string): Promise<void> {
  await untilWritten(async () => {
    const { now, merged } = await withKeptEdit(project, name);
    writeAtomic(path.resolve(project.root, now.file), merged.bytes, { over: now.bytes });
  });
  discardKeptEdit(project, name);
}

export const discardKeptEdit = (project: Project, name: string): void => dropKept(keptEditNamed(project, name).folder);
