// Where a converted plan goes, and what becomes of the one that was there.

import fs from 'node:fs';
import path from 'node:path';
import { fromRoot, type Project } from '../../config/project.ts';
import { sameBytes } from '../../core/carry-over.ts';
import type { Config } from '../../core/config.ts';
import { messageOf, RalphError, usageError } from '../../core/errors.ts';
import type { Plan } from '../../core/plan.ts';
import { archivePlan } from '../../plan-store/archive.ts';
import { readBytes, writeAtomic } from '../../sys/files.ts';
import { defaultPlan } from './list.ts';
import { liveRun, refuseWhileBusy } from './live-run.ts';

/** The plan's path from the project's root. It is checked now, before an agent is paid to fill it. */
export async function chooseOutput(project: Project, config: Config, given: string | undefined): Promise<string> {
  const current = await defaultPlan(project, config);
  // A second prd.json would leave `ralph run` unable to choose.
  const stays = current && (config.defaults.prd !== undefined || /(^|\/)prd\.jsonc?$/i.test(current));
  const file = given === undefined ? (stays ? current : 'prd.json') : fromRoot(project, given);
  const isFolder = fs.existsSync(`${path.resolve(project.root, file)}/.`);
  if (isFolder || !/\.(jsonc?|md|markdown)$/i.test(file)) {
    throw usageError(
      `Ralph writes a plan as a JSON or a Markdown file, which ${file} is not.`,
      'Use --output prd.json or --output plan.md.',
    );
  }
  refuseWhileRunning(project, file);
  return file;
}

function refuseWhileRunning(project: Project, file: string): void {
  refuseWhileBusy(project);
  if (liveRun(project)?.state?.settings.planFile !== file) return;
  throw new RalphError('locked', `A run is working through ${file}.`, {
    next: 'End it with `ralph stop`, or give another --output.',
  });
}

/** Returns the folder that the old file went to. A plan that `continues` the old one goes on with its progress. */
export function replacePlan(
  project: Project,
  { file, bytes }: Plan,
  { previous, continues }: { previous?: Plan; continues: boolean },
): string | undefined {
  refuseWhileRunning(project, file);
  const target = path.resolve(project.root, file);
  const old = readBytes(target);
  if (previous && !sameBytes(old, previous.bytes)) {
    throw new RalphError('locked', `${file} has been changed since the conversion began, and stays as it is.`, {
      next: 'Convert it again, or give another --output.',
    });
  }
  try {
    const archive =
      old && archivePlan(project, { file, bytes: old, branchName: previous?.branchName }, continues ? null : undefined);
    writeAtomic(target, bytes, { over: old ?? null });
    return archive;
  } catch (cause) {
    if (cause instanceof RalphError) throw cause;
    throw new RalphError('disk', `Could not write ${file}: ${messageOf(cause)}`, {
      next: 'Check that the disk has room and that you can write there, or give another --output.',
      cause,
    });
  }
}
