import fs from 'node:fs';
import path from 'node:path';
import { fromRoot, fromTop, type Project } from '../config/project.ts';
import { RalphError } from '../core/errors.ts';
import type { Plan } from '../core/plan.ts';
import type { Memory } from '../core/state.ts';
import { parsePlan } from '../plan/parse.ts';
import { readInput } from '../sys/input.ts';
import { type Choice, choosePlan, currentList } from './choose.ts';

/** `prd` is relative to the current folder, as on the command line. */
export interface PlanOption {
  prd?: string;
}

export const chosenPlan = (project: Project): Promise<Choice | undefined> =>
  choosePlan(project, (file) => readPlanFile(project, file).catch(() => undefined));

/** The plan that the config names, else the one in the usual places. Undefined where there is none. */
export async function defaultPlanFile(project: Project, configured: string | undefined): Promise<string | undefined> {
  const { root } = project;
  if (configured !== undefined) return path.relative(root, path.resolve(root, configured));
  return (await chosenPlan(project))?.file;
}

/** The plan's path from the project's root. */
export async function locatePlan(project: Project, { prd }: PlanOption = {}): Promise<string | undefined> {
  if (prd !== undefined) return fromRoot(project, prd);
  const { loadConfig } = await import('../config/index.ts');
  return defaultPlanFile(project, (await loadConfig(project.root)).defaults.prd);
}

export const noPlan = ({ root }: Project): RalphError =>
  new RalphError('plan', `There is no plan in ${root}.`, {
    next: 'Name one with --prd FILE, write one with `ralph prd create NAME`, or give one task: ralph run "TASK"',
  });

/** `file` is a path from the project's root. */
export async function readPlanFile(project: Project, file: string, list = currentList(project, file)): Promise<Plan> {
  const bytes = readInput('plan', path.resolve(project.root, file), file);
  if (bytes) return parsePlan(file, bytes, list);
  throw new RalphError('plan', `There is no plan file ${file}.`, {
    next: 'Check the path. `ralph prd list` shows the plans of this project.',
  });
}

/** The plan as the checkout has it. Its `file` is a path from the project's root. */
export async function loadPlan(project: Project, option: PlanOption = {}): Promise<Plan> {
  const file = await locatePlan(project, option);
  if (file === undefined) throw noPlan(project);
  return readPlanFile(project, file);
}

/** The first of `names` that exists beside the plan. */
export function besidePlan({ root }: Project, planFile: string, names: readonly string[]): string | undefined {
  const files = names.map((name) => path.join(path.dirname(planFile), name));
  return files.find((file) => fs.statSync(path.resolve(root, file), { throwIfNoEntry: false })?.isFile());
}

export const PROGRESS_NAMES = ['progress.txt', 'progress.md', 'activity.md'];

export const progressFileOf = (project: Project, planFile: string): string =>
  besidePlan(project, planFile, PROGRESS_NAMES) ?? path.join(path.dirname(planFile), 'progress.txt');

/** What is remembered about a plan's stories is filed under this. A new `branchName` makes it a new plan. */
export const keyOf = (project: Project, { file, branchName = '', list = 'master' }: Plan): string =>
  `${fromTop(project, file) ?? file}#${branchName}${list === 'master' ? '' : `#${list}`}`;

/** The files of the plans that runs have had, from the top of the repository. Steering edits them between runs. */
export const knownPlanFiles = ({ plans }: Memory): string[] =>
  plans.flatMap(({ key }) => /^(?!task:|prompt:)[^#]+/.exec(key) ?? []);
