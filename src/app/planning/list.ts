import { loadConfig } from '../../config/index.ts';
import { gitOf, type Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import { type Identity, pairStories } from '../../core/identity.ts';
import { type Commit, type Landing, landingsIn, standingOf } from '../../core/landings.ts';
import { memoryOf } from '../../core/memory.ts';
import type { Plan, Story } from '../../core/plan.ts';
import type { RunState } from '../../core/state.ts';
import { commitsIn } from '../../git/history.ts';
import { findPlans } from '../../plan/index.ts';
import { branchElsewhere, withBranch } from '../../plan-store/on-branch.ts';
import { defaultPlanFile, keyOf, readPlanFile } from '../../plan-store/plans.ts';
import { readLatestRun } from '../../store/journal.ts';

export type ListedPlan = {
  file: string;
  /** Whether `ralph run` takes it without `--prd`. */
  isDefault: boolean;
} & ({ branch: string | null; total: number; done: number } | { problem: string });

/** The plan that a run would take. Undefined where there is none, or several of equal rank. */
export function defaultPlan(project: Project, { defaults }: Config): Promise<string | undefined> {
  return defaultPlanFile(project, defaults.prd).catch(() => undefined);
}

/** With what has been done on its branch, where that is not checked out. */
async function planNow(project: Project, file: string, last: RunState | undefined): Promise<Plan> {
  const own = await readPlanFile(project, file);
  const elsewhere = await branchElsewhere(project, own, last);
  return (elsewhere && (await withBranch(project, elsewhere, { plan: own })).plan) || own;
}

const doneIn = ({ stories }: Plan) => stories.filter(({ state }) => state === 'done');

/** Nothing marks a PRD: its stories are done in the plan that was made from it, and that may be gone by now. */
async function doneElsewhere(project: Project, prd: Plan, plans: readonly Plan[], landed: () => Promise<Landing[]>) {
  const isBuilt = (built: readonly Identity[]) => (story: Story) =>
    built.some(({ id, title }) => title === story.title && (id === story.id || story.idKind === 'position'));
  const offspring = plans.filter(
    (plan) => plan !== prd && pairStories(prd.stories, plan.stories).size * 2 >= prd.stories.length,
  );
  if (offspring.length === 0) return project.repo ? prd.stories.filter(isBuilt(await landed())).length : 0;
  return Math.max(
    ...offspring.map(
      (plan) => [...pairStories(prd.stories, plan.stories).values()].filter(({ state }) => state === 'done').length,
    ),
  );
}

/** The plans and PRDs in the usual places, best first. */
export async function listPlans(project: Project): Promise<ListedPlan[]> {
  const chosen = await defaultPlan(project, await loadConfig(project.root));
  const files = [...new Set([...(chosen ? [chosen] : []), ...findPlans(project.root).flat()])];
  const [git, last] = [gitOf(project), readLatestRun(project.stateDir)?.state];
  const problemOf = (file: string) => (error: unknown) => messageOf(error).replace(`${file}: `, '');
  const read = await Promise.all(files.map((file) => planNow(project, file, last).catch(problemOf(file))));
  const plans = read.filter((plan) => typeof plan !== 'string');
  let history: Promise<Commit[]> | undefined;
  async function landed() {
    history ??= git && commitsIn(git, ['HEAD']);
    const commits = (await history) ?? [];
    return standingOf(landingsIn(commits), commits);
  }
  return Promise.all(
    read.map(async (plan, at): Promise<ListedPlan> => {
      const entry = { file: files[at] ?? '', isDefault: files[at] === chosen };
      if (typeof plan === 'string') return { ...entry, problem: plan };
      const isRun = memoryOf(last).plans.some(({ key }) => key === keyOf(project, plan));
      // A run would take the default plan as it is marked.
      const isMarked = doneIn(plan).length > 0 || isRun || entry.isDefault;
      const done = isMarked ? doneIn(plan).length : await doneElsewhere(project, plan, plans, landed);
      return { ...entry, branch: plan.branchName ?? null, total: plan.stories.length, done };
    }),
  );
}
