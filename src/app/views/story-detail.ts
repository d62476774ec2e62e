import fs from 'node:fs';
import path from 'node:path';
import { gitOf, type Project } from '../../config/project.ts';
import { storyNamed } from '../../core/amend.ts';
import { sameStory } from '../../core/identity.ts';
import { type LandedStory, landedStory } from '../../core/landed-story.ts';
import type { Landing } from '../../core/landings.ts';
import { activeIn, type StoryRecord } from '../../core/state.ts';
import { Git } from '../../git/git.ts';
import { openShadow } from '../../git/shadow.ts';
import { readPlanFile } from '../../plan-store/plans.ts';
import { readEvents } from '../../store/journal.ts';
import { worktreeDir } from '../../workspace/run-scope.ts';
import { branchView, landingsOf } from './branch.ts';
import { bookkeepingOf } from './branch-landings.ts';
import { branchOf } from './branch-plans.ts';
import { landedDiff } from './commit-detail.ts';
import { recordedRuns } from './follow.ts';
import { type Overview, overview } from './overview.ts';
import { restoreAdvice } from './status.ts';
import { type Attempt, attemptsIn } from './story-attempts.ts';
import { checkoutDiff, commitDiff, type Diff } from './story-diff.ts';

const RUNS_SEARCHED = 20;
const MOST_DIFFS = 10;

/** All that is known about one story. */
export interface StoryDetail {
  description?: string;
  criteria: string[];
  /** The latest answer, request for a fix or reason for a rejection, until that work lands. */
  advice?: string;
  /** Brings its shelved work back into the tree. */
  restore?: string;
  /** Oldest first, whichever run made them. */
  attempts: Attempt[];
  landed?: LandedStory;
  /** Its newest work, and then its earlier commits, newest first. */
  diff?: Diff;
  earlierDiffs: Diff[];
}

export async function storyDetail(project: Project, id: string): Promise<StoryDetail> {
  const view = await overview(project);
  const story = storyNamed(view.stories, id);
  const { shelf } = story;
  const work = await branchView(project, view, { branch: await branchOf(project, view) });
  const landings = landingsOf(work, view, story);
  const [diff, ...earlierDiffs] = await diffsOf(project, view, story, landings);
  return {
    ...(await briefOf(project, view, story)),
    advice: story.messages?.findLast(({ stage }) => stage !== 'met')?.text,
    restore: shelf && restoreAdvice(project, shelf.ref),
    attempts: attemptsAt(project, view, story),
    landed: landedStory(story, landings)?.landed,
    diff,
    earlierDiffs,
  };
}

async function briefOf(project: Project, { plan, planFile, last }: Overview, { id, title }: StoryRecord) {
  if (planFile === undefined) {
    const text = last?.settings.text;
    return { description: text === title ? undefined : text, criteria: [] };
  }
  // An agent that is at work may have left the file unreadable.
  const read = plan ?? (await readPlanFile(project, planFile).catch(() => undefined));
  const { description, criteria = [] } = sameStory(read, { id, title }) ?? {};
  return { description: description === title ? undefined : description, criteria };
}

function attemptsAt(project: Project, { planKey, last, alive, stories }: Overview, { id }: StoryRecord): Attempt[] {
  return recordedRuns(project)
    .slice(-RUNS_SEARCHED)
    .flatMap((run) => {
      const { events } = readEvents(project.stateDir, run);
      const isOfPlan = events[0]?.type === 'run-started' && events[0].planKey === planKey;
      return isOfPlan ? attemptsIn(events, { id, stories }, alive && run === last?.run) : [];
    });
}

async function diffsOf(project: Project, view: Overview, story: StoryRecord, landings: Landing[]): Promise<Diff[]> {
  const bookkeeping = bookkeepingOf(project, view.planFile, view.planFile && view.last?.settings.progressFile);
  const git = gitOf(project);
  const commits = [...new Set(landings.flatMap(({ commit }) => commit ?? []))].reverse().slice(0, MOST_DIFFS);
  const landed = git ? commits.map((commit) => landedDiff(project, git, { commit, landings, bookkeeping })) : [];
  const diffs = await Promise.all([unlandedDiff(project, view, story, bookkeeping), ...landed]);
  return diffs.filter((diff) => diff !== undefined);
}

async function unlandedDiff(project: Project, view: Overview, story: StoryRecord, bookkeeping: string[]) {
  const checkout = checkoutWith(project, view, story);
  if (checkout) return checkoutDiff(checkout, bookkeeping);
  const revision = story.work ?? story.shelf?.ref;
  if (revision === undefined || story.landed) return undefined;
  const git = gitOf(project) ?? (await openShadow(project.root, project.stateDir)).git;
  return commitDiff(git, revision, { source: story.work ? 'unfinished' : 'shelved', bookkeeping });
}

/** The checkout or worktree that has the story's unfinished work in it. */
function checkoutWith({ repo, stateDir }: Project, { last, alive, current }: Overview, story: StoryRecord) {
  if (!repo || !last || !current || story.state === 'done') return undefined;
  if (last.held === story.id) return new Git(repo.top);
  const active = alive ? activeIn(last, story.id) : undefined;
  if (!active || active.worker || !['agent', 'guard', 'gates', 'proof', 'review'].includes(active.step))
    return undefined;
  const dir = worktreeDir({ stateDir, home: repo.top }, String(active.slot + 1));
  const gitDir = path.join(repo.commonDir, 'worktrees', path.basename(dir));
  // The worktree's own link to its git folder is the agent's to rewrite.
  return fs.existsSync(dir) ? new Git(dir, { GIT_DIR: gitDir, GIT_WORK_TREE: dir }) : undefined;
}
