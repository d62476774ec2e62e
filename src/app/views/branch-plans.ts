// Which branch a report is about, and the plans that have been worked on there.
import path from 'node:path';
import { gitOf, type Project } from '../../config/project.ts';
import { isOfPlan, type Landing, landingsIn, type PlanStories } from '../../core/landings.ts';
import type { Plan } from '../../core/plan.ts';
import type { RunState } from '../../core/state.ts';
import { type BranchPlace, beyond, commitsIn, mergedInto, placeOfBranch } from '../../git/history.ts';
import { parsePlan } from '../../plan/parse.ts';
import { currentList } from '../../plan-store/choose.ts';
import { checkedOutBranch, gitNameOf } from '../../plan-store/on-branch.ts';
import { keyOf, readPlanFile } from '../../plan-store/plans.ts';
import { type Overview, storiesOf } from './overview.ts';

/** The branch of the overview's run, or else of its plan. */
export async function branchOf(project: Project, view: Overview | undefined): Promise<string | undefined> {
  const own = view?.current ? view.last : undefined;
  return own?.branch ?? (project.repo && view?.plan?.branchName) ?? (await checkedOutBranch(project));
}

/**
 * The checked-out branch where Ralph has worked on it, since the user has chosen to be there. But a run that is
 * alive, or that left the checkout alone, is what the user wants to hear of.
 */
export async function reportedBranch(project: Project, view: Overview | undefined, isAsked: boolean) {
  const [git, named, current] = [gitOf(project), await branchOf(project, view), await checkedOutBranch(project)];
  if (!git || !named || !current || named === current) return named;
  const isRuns = view?.current && (view.alive || view.last?.settings.isolated);
  if ((isAsked || isRuns) && (await placeOfBranch(git, named)).tip) return named;
  const { tip, bases } = await placeOfBranch(git, current);
  const hasWork = tip && bases.length > 0 && landingsIn(await commitsIn(git, beyond(tip, bases))).length > 0;
  return hasWork ? current : named;
}

/** For a branch whose stories are done. Where it is gone, it was merged into the checkout, which has them as done. */
export async function whereMerged(project: Project, place: BranchPlace): Promise<string | undefined> {
  const git = gitOf(project);
  if (git && place.tip) return mergedInto(git, place);
  const current = await checkedOutBranch(project);
  return place.bases.find(({ name }) => name === current)?.name;
}

export type BranchPlan = PlanStories & Pick<Plan, 'project' | 'description'>;

interface Where {
  branch?: string;
  tip?: string;
  runs: readonly RunState[];
  landings: readonly Landing[];
}

/** Undefined where it is gone or broken. Its stories are then known from their commits alone. */
export async function readAt(
  project: Project,
  file: string,
  { branch, tip }: Pick<Where, 'branch' | 'tip'>,
): Promise<Plan | undefined> {
  const name = gitNameOf(project, file);
  const isAway = tip && name && branch !== (await checkedOutBranch(project));
  const bytes = isAway ? await gitOf(project)?.show(tip, name) : undefined;
  return (bytes ? parsePlan(file, bytes, currentList(project, file)) : readPlanFile(project, file)).catch(
    () => undefined,
  );
}

/** `own` is the overview, where that is about this branch. It comes first, and then the plans by their latest use. */
export async function plansOn(project: Project, view: Overview | undefined, own: Overview | undefined, where: Where) {
  const { runs, landings } = where;
  const plans: BranchPlan[] = [];
  if (own) {
    const { planKey: key, planFile: file, stories } = own;
    const { project: name, description } = own.plan ?? (file ? await readAt(project, file, where) : undefined) ?? {};
    plans.push({ key, file, stories, project: name, description });
  }
  // Anyone can write a commit message, so it may name only a file of the project.
  const isInside = (file = '') => gitNameOf(project, file) !== undefined && !path.isAbsolute(file);
  const files = [
    ...landings.flatMap((one) => (isOfPlan(one) ? (one.plan ?? view?.planFile ?? []) : [])).filter(isInside),
    ...runs.flatMap(({ settings }) => settings.planFile ?? []),
  ];
  for (const file of new Set(files.reverse())) {
    const plan = file === own?.planFile ? undefined : await readAt(project, file, where);
    if (!plan) continue;
    const stories = storiesOf(project, plan, view?.last);
    plans.push({ key: keyOf(project, plan), file, stories, project: plan.project, description: plan.description });
  }
  return plans;
}
