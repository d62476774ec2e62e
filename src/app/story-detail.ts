import { storyNamed } from '../core/amend.ts';
import { sameStory } from '../core/carry-over.ts';
import type { Evidence } from '../core/outcome.ts';
import type { StoryRecord } from '../core/state.ts';
import { openShadow } from '../git/shadow.ts';
import { readEvents } from '../store/journal.ts';
import { recordedRuns } from './follow.ts';
import { type Overview, overview } from './overview.ts';
import { progressFileOf, readPlanFile } from './plans.ts';
import { fromTop, gitOf, type Project } from './project.ts';
import { restoreAdvice } from './status.ts';
import { type Attempt, attemptsIn } from './story-attempts.ts';
import { checkoutDiff, commitDiff, type Diff } from './story-diff.ts';

const RUNS_SEARCHED = 20;

/** All that is known about one story. */
export interface StoryDetail {
  description?: string;
  criteria: string[];
  /** The user's answer to it, or their reason for rejecting it. */
  advice?: string;
  /** Brings its shelved work back into the tree. */
  restore?: string;
  /** Oldest first, whichever run made them. */
  attempts: Attempt[];
  evidence?: Evidence;
  diff?: Diff;
}

export async function storyDetail(project: Project, id: string): Promise<StoryDetail> {
  const view = await overview(project);
  const story = storyNamed(view.stories, id);
  const { advice, shelf, landed } = story;
  return {
    ...(await briefOf(project, view, story)),
    advice,
    restore: shelf && restoreAdvice(project, shelf.ref),
    attempts: attemptsAt(project, view, story),
    evidence: landed?.evidence,
    diff: await diffOf(project, view, story),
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

function attemptsAt(project: Project, { planKey, last, alive }: Overview, story: StoryRecord): Attempt[] {
  return recordedRuns(project)
    .slice(-RUNS_SEARCHED)
    .flatMap((run) => {
      const { events } = readEvents(project.stateDir, run);
      const isOfPlan = events[0]?.type === 'run-started' && events[0].planKey === planKey;
      return isOfPlan ? attemptsIn(events, story, alive && run === last?.run) : [];
    });
}

async function diffOf(project: Project, view: Overview, story: StoryRecord): Promise<Diff | undefined> {
  const { planFile, current, last } = view;
  const books = planFile ? [planFile, last?.settings.progressFile ?? progressFileOf(project, planFile)] : [];
  const bookkeeping = books.flatMap((file) => fromTop(project, file) ?? []);
  const own = gitOf(project);
  if (own && current && last?.held === story.id && story.state !== 'done') return checkoutDiff(own, bookkeeping);

  const places = { landed: story.landed?.commit, unfinished: story.work, shelved: story.shelf?.ref };
  const [source, revision] = Object.entries(places).find(([, place]) => place) ?? [];
  if (revision === undefined) return undefined;
  const git = own ?? (await openShadow(project.root, project.stateDir)).git;
  return commitDiff(git, revision, { source: source as keyof typeof places, bookkeeping });
}
