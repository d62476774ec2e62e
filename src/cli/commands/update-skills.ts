import os from 'node:os';
import { refuseWhileBusy } from '../../app/planning/live-run.ts';
import { describeSkills, installSkills } from '../../app/planning/skills.ts';
import { printLines } from '../../tui/output.ts';
import { type Invocation, printJson } from '../context.ts';

export async function updateSkills(invocation: Invocation<{ global?: boolean; force?: boolean }>): Promise<void> {
  const { global, force } = invocation.flags;
  const project = global ? undefined : await invocation.project();
  if (project) refuseWhileBusy(project);
  const folder = project?.root ?? os.homedir();
  const files = installSkills(folder, { force });
  if (invocation.json) printJson({ folder, files });
  else printLines(describeSkills(files, `ralph update-skills${global ? ' --global' : ''} --force`));
}
