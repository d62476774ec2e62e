import type { Project } from '../../config/project.ts';
import { effortOn } from '../../core/effort.ts';
import { RalphError } from '../../core/errors.ts';
import { type Report, reportOn } from '../../core/report.ts';
import type { PlanOption } from '../../plan-store/plans.ts';
import { refusalsOf } from '../steering/standing.ts';
import { branchView } from './branch.ts';
import { branchOf, reportedBranch } from './branch-plans.ts';
import { keptAside } from './kept-aside.ts';
import { overview } from './overview.ts';
import { heading, restoreAdvice } from './status.ts';
import { tellingRun } from './telling-run.ts';

export interface ReportOptions extends PlanOption {
  /** The branch that it is to be merged into. Default: the usual ones. */
  base?: string;
  /** Default: the one that the user is at work on. */
  branch?: string;
}

/** A branch that has stories on it can be reported without its plan, or among several. */
export async function reportedView(project: Project, { prd, base, branch: asked }: ReportOptions = {}) {
  const found = await overview(project, { prd, ofLastRun: true }).catch((error: unknown) => {
    if (prd === undefined && error instanceof RalphError && error.code === 'plan') return error;
    throw error;
  });
  const view = found instanceof RalphError ? undefined : found;
  const branch = asked ?? (await reportedBranch(project, view, prd !== undefined));
  const work = await branchView(project, view, { branch, base });
  if (!view && work.landings.length === 0) throw found;
  return { view, branch, work };
}

/** What needs the user, and the evidence for each story that has landed on the branch. */
export const report = async (project: Project, options: ReportOptions = {}): Promise<Report> =>
  reportOf(project, await reportedView(project, options));

export async function reportOf(project: Project, reported: Awaited<ReturnType<typeof reportedView>>): Promise<Report> {
  const { view, branch, work } = reported;
  const { plans, stories, runs, landings, commits, mergedInto = null } = work;
  const own = branch === (await branchOf(project, view)) ? view : undefined;
  const last = own ? own.last : runs.at(-1);
  const about = own ?? { alive: false, current: true, planKey: '', stories };
  // Beside the stories of a whole branch, a task's "Done" would mislead.
  const current = about.current && (last?.settings.source === 'plan' || stories.length <= 1);
  const { run, project: name } = await heading(project, { ...about, current, last: last && tellingRun(project, last) });
  const plan = plans.find(({ file }) => file);
  const isAlive = view?.alive && runs.at(-1)?.run === view.last?.run;
  return {
    project:
      runs.findLast(({ planKey }) => planKey === plan?.key)?.project ?? plan?.project ?? runs.at(-1)?.project ?? name,
    planName: plan?.project,
    description: plan?.description,
    branch: branch ?? null,
    mergedInto,
    run,
    effort: effortOn(runs, landings, isAlive ? Date.now() : undefined),
    ...reportOn(stories, (ref) => restoreAdvice(project, ref)),
    failedRequests: plans.flatMap(({ key, stories }) => refusalsOf({ last: view?.last, planKey: key, stories })),
    keptAside: keptAside(project),
    plans: plans.flatMap(({ file }) => file ?? []),
    commits,
  };
}
