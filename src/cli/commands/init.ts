import path from 'node:path';
import { initProject } from '../../app/init/index.ts';
import { defaultPlan } from '../../app/planning/list.ts';
import type { AgentOptions } from '../../app/planning/planner.ts';
import { loadConfig } from '../../config/index.ts';
import { openProject, type Project } from '../../config/project.ts';
import { shellQuote } from '../../core/text.ts';
import { withDialog } from '../dialog.ts';

/** A folder that is named becomes a project of its own, also inside another. */
async function projectIn(folder: string): Promise<Project> {
  const project = await openProject(folder);
  return { ...project, root: project.cwd };
}

export const init = withDialog<AgentOptions & { workflow?: boolean }>(
  async ({ args: [dir], flags, project: here, dialog }) => {
    const project = dir === undefined ? here : await projectIn(path.resolve(here.cwd, dir));
    const result = await initProject(project, flags, dialog);
    const next = (await defaultPlan(project, await loadConfig(project.root)))
      ? ['ralph prd lint', 'ralph run']
      : ['ralph prd create NAME "What it should do"'];
    const moves = dir !== undefined && project.root !== here.root ? [`cd ${shellQuote(dir)}`] : [];
    dialog.suggest('Next:', ...moves, ...next);
    return result;
  },
);
