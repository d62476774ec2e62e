// What people type when they mean something else. None of it is worth an agent.
import fs from 'node:fs';
import path from 'node:path';
import { gitOf, type Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import { RalphError, usageError } from '../../core/errors.ts';
import type { RunOptions } from '../../core/settings.ts';
import type { RunState } from '../../core/state.ts';
import { shellQuote } from '../../core/text.ts';
import { branchRef } from '../../git/refs.ts';
import { gitNameOf } from '../../plan-store/on-branch.ts';
import { defaultPlanFile, loadPlan } from '../../plan-store/plans.ts';

const MEANT = new Map([
  ...['status', 'watch', 'logs', 'report', 'pause', 'continue', 'stop', 'init', 'demo'].map(
    (word) => [word, word] as const,
  ),
  ...['resume', 'help', 'detach', 'dry-run'].map((word) => [word, `run --${word}`] as const),
]);

/** A task of one word may be a file, a command or a story's id. */
export async function refuseMistakeAsTask(project: Project, task: string | undefined): Promise<void> {
  if (task === undefined || /\s/.test(task)) return;
  if (/\.(json|md|ya?ml)$/.test(task) && [project.root, '.'].some((dir) => fs.existsSync(path.resolve(dir, task))))
    throw usageError(
      `${task} is a file, not a task.`,
      `To work through it as a plan: ralph run --prd ${shellQuote(task)}`,
    );
  if (MEANT.has(task)) throw usageError(`"${task}" is not a task.`, `You may mean: ralph ${MEANT.get(task)}`);
  const plan = await loadPlan(project).catch(() => undefined);
  const story = plan?.stories.find(({ id }) => id.toLowerCase() === task.toLowerCase());
  if (!plan || !story) return;
  throw usageError(
    `${story.id} is a story of ${plan.file}, not a task.`,
    'Ralph takes stories by priority. Leave others out with `ralph story skip ID`, or do the next one only: ralph run 1',
  );
}

/** A plan that was first committed on the run's branch leaves the checkout with that branch. */
export async function refusePlanLeftBehind(
  project: Project,
  { task, loop, prd }: RunOptions,
  config: Config,
  last: RunState | undefined,
): Promise<void> {
  const [file, branch] = [last?.settings.planFile, last?.branch];
  if (task !== undefined || (loop && !prd) || !file || !branch || fs.existsSync(path.resolve(project.root, file)))
    return;
  if ((prd ?? (await defaultPlanFile(project, config.defaults.prd)) ?? file) !== file) return;
  const name = gitNameOf(project, file);
  if (!name || !(await gitOf(project)?.show(branchRef(branch), name))) return;
  throw new RalphError('plan', `There is no ${file} here, but ${branch} has it.`, {
    next: `Go back to it with \`git switch ${shellQuote(branch)}\`, or write a new plan with \`ralph prd create NAME\`.`,
  });
}
