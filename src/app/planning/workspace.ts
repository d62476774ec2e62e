import fs from 'node:fs';
import path from 'node:path';
import { openProject, type Project } from '../../config/project.ts';
import { listOf } from '../../core/text.ts';
import { Git } from '../../git/git.ts';
import { findPlans } from '../../plan/index.ts';
import { progressFileOf } from '../../plan-store/plans.ts';
import { withScratchDir } from '../../sys/scratch.ts';
import { discardingEdits } from '../discard.ts';
import { isBusy, refuseWhileBusy } from './live-run.ts';
import type { Planner } from './planner.ts';

/** Gives a planning agent the project to read. Nothing that it changes there lasts, in `files` that git ignores neither. */
export function withoutTrace<T>(
  { project, config, dialog }: Planner,
  files: string[],
  work: (where: Project) => Promise<T>,
): Promise<T> {
  // Here, putting changes back would undo the work of the run's agent.
  if (project.repo && isBusy(project)) return inClone(project, project.repo.top, work);
  refuseWhileBusy(project);
  const plans = ['prd.json', ...findPlans(project.root).flat(), ...(config.defaults.prd ? [config.defaults.prd] : [])];
  return discardingEdits(project, () => work(project), {
    also: [...new Set([...files, ...plans, ...plans.map((plan) => progressFileOf(project, plan))])],
    onDiscard({ files: changed, saved, notes }) {
      const kept = saved.length > 0 ? ` If those edits were yours, they are in ${saved.join(' and ')}.` : '';
      if (changed.length > 0)
        dialog.say('warning', `Put back what changed while the agent worked: ${listOf(changed)}.${kept}`);
      for (const note of notes) dialog.say('warning', `Ralph ${note.text}${note.saved ? `, in ${note.saved}` : ''}.`);
    },
  });
}

/** In a throwaway clone that has no remote, on `branch` or else where the checkout is. */
export function inClone<T>(
  { root }: Project,
  top: string,
  work: (where: Project) => Promise<T>,
  branch?: string,
): Promise<T> {
  return withScratchDir(async (clone) => {
    await new Git(top).bytes([
      'clone',
      '--quiet',
      '--shared',
      '--origin',
      'origin',
      ...(branch ? ['--branch', branch] : []),
      '--',
      top,
      clone,
    ]);
    await new Git(clone).bytes(['remote', 'remove', 'origin']);
    const folder = path.join(clone, path.relative(top, root));
    fs.mkdirSync(folder, { recursive: true });
    const project = await openProject(folder);
    return work({ ...project, root: project.cwd });
  });
}
