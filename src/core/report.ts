import type { Effort } from './effort.ts';
import { type LandedStory, landedStory, type ReportedStory } from './landed-story.ts';
import { landingOf } from './landings.ts';
import { restingState } from './state.ts';
import type { RunStatus } from './views.ts';

export interface Concern {
  id: string;
  title: string;
  /** The file of its plan. */
  plan?: string;
  state: 'blocked' | 'open';
  reason: string;
  /** Brings its shelved work back into the tree. */
  restore?: string;
}

/** A version of the user's files that Ralph has set aside. */
export interface KeptAside {
  text: string;
  /** The folder that has it. */
  saved: string;
  /** For an edit of the plan, its name for `ralph story apply`. */
  edit?: string;
  /** Commands: one brings it back, and one lets it go. */
  restore: string;
  discard: string;
}

export interface BranchCommit {
  commit: string;
  subject: string;
  author: string;
  /** Ids of the stories that it landed. Empty for any other commit, such as the user's own. */
  stories: string[];
  reverted: boolean;
}

/** What `ralph report --json` prints. It covers the whole branch, whichever run or plan each story came from. */
export interface Report {
  project: string;
  /** The name and the description that the latest plan gives itself. */
  planName?: string;
  description?: string;
  /** The files of the plans that have been worked on, the latest first. */
  plans: string[];
  branch: string | null;
  /** The base that has all of the branch's work. */
  mergedInto: string | null;
  total: number;
  done: number;
  /** The latest, and what all of them have taken. */
  run: RunStatus | null;
  effort: Effort | null;
  /** What needs the user. */
  concerns: Concern[];
  /** Why requests failed that had waited for a run, each with its remedy. */
  failedRequests: string[];
  keptAside: KeptAside[];
  /** The riskiest first. */
  landed: LandedStory[];
  /** Ids of the stories that are marked done, with no evidence on record. */
  unverified: string[];
  skipped: string[];
  open: string[];
  /** From the base on, oldest first. */
  commits: BranchCommit[];
}

export const restoreCommand = (ref: string): string => `git cherry-pick -n ${ref}`;

function landedStories(stories: readonly ReportedStory[]): LandedStory[] {
  const scored = stories.flatMap((story) => landedStory(story, story.landings ?? landingOf(story)) ?? []);
  return scored.sort((a, b) => b.score - a.score).map(({ landed }) => landed);
}

function concernOf(story: ReportedStory, restoring: typeof restoreCommand): Concern[] {
  const { id, title, plan, blocked, shelf, failure } = story;
  const state = restingState(story);
  const restore = shelf && restoring(shelf.ref);
  if (state === 'blocked') return [{ id, title, plan, state, reason: blocked ?? '', restore }];
  return state === 'open' && shelf
    ? [{ id, title, plan, state, reason: failure?.reason ?? 'it is not finished', restore }]
    : [];
}

export function reportOn(stories: readonly ReportedStory[], restoring = restoreCommand) {
  const inState = (wanted: string) => stories.filter((story) => restingState(story) === wanted);
  const ids = (some: ReportedStory[]) => some.map(({ id }) => id);
  return {
    total: stories.length,
    done: inState('done').length,
    concerns: stories.flatMap((story) => concernOf(story, restoring)),
    landed: landedStories(stories),
    unverified: ids(inState('done').filter(({ landed, landings }) => !landed && !landings?.length)),
    skipped: ids(inState('skipped')),
    open: ids(inState('open')),
  };
}
