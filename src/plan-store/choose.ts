// Which of a project's plans, and which list in it, the user is working on.
import fs from 'node:fs';
import path from 'node:path';
import { gitOf, type Project } from '../config/project.ts';
import { RalphError } from '../core/errors.ts';
import { ISSUES_FOLDER, type Plan } from '../core/plan.ts';
import { shellQuote } from '../core/text.ts';
import { currentBranch } from '../git/refs.ts';
import { findPlans } from '../plan/find.ts';
import { makePrivateDir, namesIn, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';

export interface Choice {
  file: string;
  /** Present where there was a choice to make. */
  why?: string;
}

/** These are written to be run. A PRD or a to-do list beside a finished plan is more likely its source, or notes. */
const RUNNABLE = /\.(?:jsonc?|ya?ml)$|(?:plan|task|\/tasks)\.md$/i;

/** Undefined for a file that does not read as a plan. */
type Read = (file: string) => Promise<Plan | undefined>;

const hasOpen = (plan: Plan): boolean => plan.stories.some(({ state }) => state === 'open');

const lastPlanFile = ({ stateDir }: Project) => path.join(stateDir, 'plans/last.json');

export function noteLastPlan(project: Project, file: string): void {
  makePrivateDir(path.dirname(lastPlanFile(project)));
  writeAtomic(lastPlanFile(project), JSON.stringify({ file, at: Date.now() }), { mode: PRIVATE_FILE });
}

/** `specs/004-login/tasks.md` on the branch `004-login`, `prd-login.json` on `feature/login`, or by its `branchName`. */
async function ofBranch(project: Project, plans: Map<string, Plan | undefined>, files: string[]): Promise<string[]> {
  const git = gitOf(project);
  const branch = git && (await currentBranch(git));
  if (!branch) return [];
  return files.filter((file) => {
    const { dir, name } = path.posix.parse(file);
    const feature =
      name === 'tasks' ? path.posix.basename(dir) : name.replace(/^(?:prd|plan|tasks)[-_.]|[-_.]prd$/i, '');
    return plans.get(file)?.branchName === branch || feature === path.posix.basename(branch);
  });
}

const only = ([file, ...others]: string[], why: string): Choice | undefined =>
  file !== undefined && others.length === 0 ? { file, why } : undefined;

/** Those in the checkout. */
export const issuePlansIn = ({ root }: Project): string[] =>
  namesIn(path.join(root, ISSUES_FOLDER))
    .map((name) => `${ISSUES_FOLDER}/${name}/prd.json`)
    .filter((file) => fs.existsSync(path.join(root, file)));

/** The one that belongs to this branch. */
export async function planOfIssues(project: Project, read: Read): Promise<Choice | undefined> {
  const [files, git] = [issuePlansIn(project), gitOf(project)];
  const branch = files.length > 0 && git && (await currentBranch(git));
  for (const file of branch ? files : []) if ((await read(file))?.branchName === branch) return { file };
  return undefined;
}

/** Undefined where there is no plan. Throws where nothing tells several apart. */
export async function choosePlan(project: Project, read: Read): Promise<Choice | undefined> {
  const { root, stateDir } = project;
  const [best = [], ...groups] = findPlans(root);
  const [first] = best;
  const last = readJson<{ file: string; at: number }>(lastPlanFile(project));
  const lastAmong = (files: string[]) =>
    only(
      files.filter((file) => file === last?.file),
      'the last run worked on it',
    );
  // A finished plan that Ralph has never run is a leftover.
  const isNew = !fs.existsSync(path.join(stateDir, 'runs'));
  const lesser = groups.flat().filter((file) => file === last?.file || (isNew && RUNNABLE.test(file)));
  if (first === undefined) return planOfIssues(project, read);
  if (best.length === 1 && lesser.length === 0) return { file: first };

  const plans = new Map<string, Plan | undefined>();
  for (const file of [...best, ...lesser]) plans.set(file, await read(file));
  const among = (files: string[], unreadable: boolean) =>
    files.filter((file) => {
      const plan = plans.get(file);
      return plan ? hasOpen(plan) : unreadable;
    });
  const open = among(best, true);
  const successor = open.length === 0 && (lastAmong(lesser) ?? only(among(lesser, false), `${first} is finished`));
  if (successor) return successor;
  if (best.length === 1) return { file: first };

  const feature = readJson<{ feature_directory?: unknown }>(
    path.join(root, '.specify/feature.json'),
  )?.feature_directory;
  const isActive = (file: string) => path.resolve(root, file) === path.resolve(root, String(feature), 'tasks.md');
  const soleOpen = only(open, 'the others are finished');
  // One that was there before the last run may be a draft, which `ralph run` should not start on by itself.
  const isNewer = soleOpen && fs.statSync(path.join(root, soleOpen.file)).mtimeMs > (last?.at ?? 0);
  const choice =
    only(best.filter(isActive), '.specify/feature.json names it') ??
    only(await ofBranch(project, plans, isNewer ? open : best), 'it belongs to this branch') ??
    (isNewer ? soleOpen : (lastAmong(best) ?? soleOpen));
  if (choice) return choice;
  throw new RalphError('plan', `There are several plans: ${best.join(', ')}.`, {
    next: `Choose one with --prd ${shellQuote(open[0] ?? first)}, or with \`prd\` in the config.`,
  });
}

/** Task Master keeps a list for each tag in one file, and the current tag beside it. */
export function currentList({ root }: Project, file: string): string | undefined {
  const home = path.resolve(root, file, '../..');
  if (path.basename(home) !== '.taskmaster') return undefined;
  const tag = readJson<{ currentTag?: unknown }>(path.join(home, 'state.json'))?.currentTag;
  return typeof tag === 'string' && tag !== '' ? tag : undefined;
}
