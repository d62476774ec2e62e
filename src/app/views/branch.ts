// The stories of a branch, whichever runs and plans did them. The commits are the record, and journals add to it.
import { gitOf, type Project } from '../../config/project.ts';
import type { ReportedStory } from '../../core/landed-story.ts';
import { isOfPlan, type Landing, landingOf, ownersOf, revertedIn, standingOf } from '../../core/landings.ts';
import { groupBy } from '../../core/objects.ts';
import type { BranchCommit } from '../../core/report.ts';
import { TASK_STORY } from '../../core/settings.ts';
import type { StoryRecord } from '../../core/state.ts';
import type { Git } from '../../git/git.ts';
import { type BranchPlace, commitsIn, placeOfBranch } from '../../git/history.ts';
import { readRun } from '../../store/journal.ts';
import { bookkeepingOf, landingsOn, withFiles } from './branch-landings.ts';
import { whereMerged } from './branch-plans.ts';
import { type Branch, type BranchWork, hasCommitted, workOn } from './branch-work.ts';
import { recordedRuns } from './follow.ts';
import type { Overview } from './overview.ts';

export interface BranchView extends Omit<BranchWork, 'commits'> {
  /** Those of the plans, and then those that only their commits tell of. */
  stories: ReportedStory[];
  commits: BranchCommit[];
  mergedInto?: string;
}

/** The landings of stories that were done before the branch's own commits, as in a plan that is merged bit by bit. */
async function landedInBase(git: Git, { tip, recorded }: Branch, work: BranchWork, wanted: readonly StoryRecord[]) {
  const listed = new Set(work.commits.map(({ commit }) => commit));
  const commits = (await commitsIn(git, [tip ?? 'HEAD'])).filter(({ commit }) => !listed.has(commit));
  const found = standingOf(await landingsOn(git, commits, recorded), commits);
  return [...ownersOf(found, work.plans, recorded)]
    .filter(([, story]) => wanted.includes(story))
    .map(([landing, story]): [Landing, StoryRecord] => [{ ...landing, isInBase: true }, story]);
}

/** Earlier tasks, and the stories of plans that have been replaced. */
function formerStories(landings: readonly Landing[]): ReportedStory[] {
  // Two tasks are two pieces of work even under one title, as the fixes for one person's comments are.
  const groups = groupBy(landings, (one) =>
    [isOfPlan(one), one.id, one.title, one.id === TASK_STORY && one.run].join('\n'),
  );
  return [...groups.values()].flatMap((group) =>
    group.slice(0, 1).map(({ id, title, plan }): ReportedStory => {
      return { id, title, plan, state: 'done', dependsOn: [], attempts: 0, landings: group, isFormer: true };
    }),
  );
}

async function storiesOn(on: Branch, work: BranchWork): Promise<ReportedStory[]> {
  const { project, recorded } = on;
  const git = gitOf(project);
  const landings = standingOf(work.landings, work.commits);
  const owners = ownersOf(landings, work.plans, recorded);
  const accounted = new Set(owners.values());
  const lacking = work.plans.flatMap(({ stories }) =>
    stories.filter((one) => one.state === 'done' && !accounted.has(one)),
  );
  const earlier = git && lacking.length > 0 ? await landedInBase(git, on, work, lacking) : [];
  const bookkeeping = [
    ...work.plans.flatMap(({ file }) => bookkeepingOf(project, file)),
    ...work.runs.flatMap(({ settings }) => bookkeepingOf(project, settings.planFile, settings.progressFile)),
  ];
  if (git) await withFiles(git, [...earlier.map(([landing]) => landing), ...landings], bookkeeping);

  const byStory = new Map<StoryRecord, Landing[]>();
  for (const [landing, story] of [...earlier, ...landings.map((one) => [one, owners.get(one)] as const)])
    if (story) byStory.set(story, [...(byStory.get(story) ?? []), landing]);
  const planned = work.plans.flatMap(({ file, stories }) =>
    stories.map((story): ReportedStory => {
      const found = byStory.get(story) ?? [];
      // No commit tells of work that was left uncommitted, or whose commit is gone.
      const untold = found.length > 0 && story.landed?.commit ? [] : landingOf(story);
      return {
        ...story,
        plan: file,
        landings: [...found, ...untold.map((one) => (on.tip ? { ...one, commit: undefined } : one))],
      };
    }),
  );
  return [...planned, ...formerStories(landings.filter((landing) => !owners.has(landing)))];
}

/** The landings of one of an overview's stories. */
export const landingsOf = ({ stories }: BranchView, { planFile }: Overview, { id, title }: StoryRecord): Landing[] =>
  stories.find((one) => !one.isFormer && one.plan === planFile && one.id === id && one.title === title)?.landings ?? [];

/** `base` is the branch that it is to be merged into, where the user has named one. */
export async function branchView(
  project: Project,
  view: Overview | undefined,
  { branch, base }: { branch?: string; base?: string },
): Promise<BranchView> {
  const git = gitOf(project);
  const place: BranchPlace = git ? await placeOfBranch(git, branch, base) : { bases: [] };
  const recorded = recordedRuns(project).flatMap((run) => readRun(project.stateDir, run)?.state ?? []);
  const on = { ...place, project, branch, view, recorded };
  const work = await workOn(on);
  const stories = await storiesOn(on, work);
  const reverted = revertedIn(work.commits);
  const ids = groupBy(work.landings, ({ commit }) => commit);
  const hasWork =
    work.landings.length > 0 || (work.runs.some(hasCommitted) && stories.some(({ landed, plan }) => landed && plan));
  return {
    ...work,
    stories,
    commits: work.commits.map(({ commit, subject, author }) => {
      return {
        commit,
        subject,
        author,
        stories: (ids.get(commit) ?? []).map(({ id }) => id),
        reverted: reverted.has(commit),
      };
    }),
    mergedInto: hasWork ? await whereMerged(project, place) : undefined,
  };
}
