// Where a branch's own work starts: which commits, runs and plans are its.
import { gitOf, type Project } from '../../config/project.ts';
import { pairStories } from '../../core/identity.ts';
import { type Commit, type Landing, landingsIn, ownersOf } from '../../core/landings.ts';
import type { RunState } from '../../core/state.ts';
import type { Git } from '../../git/git.ts';
import { type BranchPlace, beyond, commitsIn } from '../../git/history.ts';
import { branchRef } from '../../git/refs.ts';
import { landingsOn } from './branch-landings.ts';
import { type BranchPlan, branchOf, plansOn } from './branch-plans.ts';
import type { Overview } from './overview.ts';

/** Each list but the plans is oldest first. Some of the landings may be reverted. */
export interface BranchWork {
  plans: BranchPlan[];
  runs: RunState[];
  commits: Commit[];
  landings: Landing[];
}

export interface Branch extends BranchPlace {
  project: Project;
  branch?: string;
  view?: Overview;
  /** Every run that has a journal here, on whichever branch. */
  recorded: RunState[];
}

export const hasCommitted = ({ stories }: RunState): boolean => stories.some(({ lastCommit }) => lastCommit);

/** A branch's name is used again after a merge or a fresh start. The runs from before that are not this branch's. */
function sinceStart(runs: readonly RunState[], landings: readonly Landing[]): RunState[] {
  const first = runs.findIndex(({ run }) => landings.some((landing) => landing.run === run));
  return runs.slice(runs.slice(0, first < 0 ? -1 : first).findLastIndex(hasCommitted) + 1);
}

/** Without a base to tell, the branch starts with the work on its latest plan. */
function sincePlan(runs: readonly RunState[], plans: readonly BranchPlan[]): RunState[] {
  const plan = plans.find(({ file }) => file);
  const isOnIt = (run: RunState) => run.planKey === plan?.key && pairStories(run.stories, plan.stories).size > 0;
  const first = runs.findIndex(isOnIt);
  return plan ? runs.slice(first < 0 ? runs.length : first) : [...runs];
}

/** For a branch that has been merged, is itself the default one, or was cloned alone. */
async function workWithoutBase(git: Git, on: Branch, named: RunState[], own?: Overview): Promise<BranchWork> {
  const { project, view, tip, bases, recorded } = on;
  const history = await commitsIn(git, [tip ?? 'HEAD']);
  const isClonedAlone = recorded.length === 0 && bases.length === 0;
  const latest = isClonedAlone ? history.slice(history.findLastIndex((one) => landingsIn([one]).length === 0) + 1) : [];
  const plans = await plansOn(project, view, own, { ...on, runs: named, landings: landingsIn(latest) });
  const runs = sincePlan(named, plans);
  const all = await landingsOn(git, history, runs);
  const owners = ownersOf(all, plans, recorded);
  const ownLandings = all.filter((one) => owners.get(one)?.state === 'done' || runs.some(({ run }) => run === one.run));
  const marks = new Set([...ownLandings, ...latest].map(({ commit }) => commit));
  const isOwn = ({ commit }: Commit) => marks.has(commit);
  const end = tip ? undefined : history.findLastIndex(isOwn) + 1;
  const commits = marks.size > 0 ? history.slice(history.findIndex(isOwn), end) : [];
  const listed = new Set(commits.map(({ commit }) => commit));
  return { plans, runs, commits, landings: all.filter(({ commit = '' }) => listed.has(commit)) };
}

export async function workOn(on: Branch): Promise<BranchWork> {
  const { project, branch = '', view, tip, bases, recorded } = on;
  const git = gitOf(project);
  const own = on.branch === (await branchOf(project, view)) ? view : undefined;
  const commits = git && tip && bases.length > 0 ? await commitsIn(git, beyond(tip, bases)) : [];
  const told = new Set(landingsIn(commits).map(({ run }) => run));
  const named = recorded.filter(
    (run) => told.has(run.run) || (git && run.branch ? run.branch === branch : run.planKey === own?.planKey),
  );
  if (!git) {
    const plans = await plansOn(project, view, own, { runs: named, landings: [] });
    return { plans, runs: sincePlan(named, plans), commits, landings: [] };
  }
  if (commits.length === 0) return workWithoutBase(git, on, named, own);

  const landings = await landingsOn(git, commits, named);
  const runs = sinceStart(named, landings);
  // Where only a remote has the branch, the checkout's plan knows nothing of it.
  const isFetched = !view?.last && landings.length > 0 && !(await git.resolve(branchRef(branch)));
  return {
    plans: await plansOn(project, view, isFetched ? undefined : own, { ...on, runs, landings }),
    runs,
    commits,
    landings,
  };
}
