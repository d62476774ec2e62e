import { loadConfig } from '../../config/index.ts';
import type { Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import { findPlans } from '../../plan/index.ts';
import { defaultPlanFile, readPlanFile } from '../../plan-store/plans.ts';

export type ListedPlan = {
  file: string;
  /** Whether `ralph run` takes it without `--prd`. */
  isDefault: boolean;
} & ({ branch: string | null; total: number; done: number } | { problem: string });

/** The plan that a run would take. Undefined where there is none, or several of equal rank. */
export function defaultPlan(project: Project, { defaults }: Config): string | undefined {
  try {
    return defaultPlanFile(project, defaults.prd);
  } catch {
    return undefined;
  }
}

/** The plans and PRDs in the usual places, best first. */
export async function listPlans(project: Project): Promise<ListedPlan[]> {
  const chosen = defaultPlan(project, await loadConfig(project.root));
  const files = new Set([...(chosen ? [chosen] : []), ...findPlans(project.root).flat()]);
  return Promise.all(
    [...files].map(async (file): Promise<ListedPlan> => {
      const entry = { file, isDefault: file === chosen };
      try {
        const { branchName = null, stories } = await readPlanFile(project, file);
        const done = stories.filter(({ state }) => state === 'done').length;
        return { ...entry, branch: branchName, total: stories.length, done };
      } catch (error) {
        return { ...entry, problem: messageOf(error).replace(`${file}: `, '') };
      }
    }),
  );
}
