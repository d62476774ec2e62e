// From a branch's commits to the stories that they landed. Ids are reused and hashes change, so neither tells alone.
import { REJECTED_TRAILER } from './commit-message.ts';
import { type CommitRecord, recordsIn } from './commit-record.ts';
import { hasTitle } from './commit-subject.ts';
import { pairStories, sameStory } from './identity.ts';
import { groupBy } from './objects.ts';
import { PROMPT_STORY, TASK_STORY } from './settings.ts';
import type { RunState, StoryRecord } from './state.ts';

export interface Commit {
  commit: string;
  subject: string;
  author: string;
  /** When it was committed. */
  at: number;
  message: string;
}

/** One time that a story's work was accepted. */
export interface Landing extends CommitRecord {
  /** Absent where the run made none, or the branch has lost it. */
  commit?: string;
  files?: string[];
  worker?: string;
  /** The base had it before the branch's own commits. */
  isInBase?: boolean;
}

/** A plan as it is now, or the task or prompt of the last run. */
export interface PlanStories {
  key: string;
  file?: string;
  stories: StoryRecord[];
}

export const landingsIn = (commits: readonly Commit[]): Landing[] =>
  commits.flatMap(({ commit, message }) => recordsIn(message).map((record) => ({ ...record, commit })));

/** As the journal has it. */
export function landingOf({ id, title, landed }: StoryRecord, run?: string): Landing[] {
  if (!landed) return [];
  const { commit, evidence, attempts, worker } = landed;
  return [
    { id, title, run, commit, evidence, worker, spent: { attempts, ms: 0 }, criteria: evidence.proof?.criteria ?? [] },
  ];
}

/** The landings that a run has made itself, and still knows of. */
export const landingsOfRun = ({ run, stories, startedAt }: RunState): Landing[] =>
  stories.flatMap((story) => ((story.landed?.at ?? 0) >= startedAt ? landingOf(story, run) : []));

export const isSameLanding = (a: Landing, b: Landing): boolean =>
  a.run === b.run &&
  (a.commit === b.commit
    ? a.id === b.id || a.title === b.title
    : a.title === b.title || (a.id === b.id && !/^\d+$/.test(a.id)));

const REJECTED = new RegExp(`^${REJECTED_TRAILER}: (.+)`, 'm');

/** Those of `earlier` that a revert means by its words. A position may have shifted, so the subject comes before the id. */
function meantBy({ subject, message }: Commit, earlier: readonly Commit[]): Commit[] {
  const quoted = earlier.filter((one) => subject === `Revert "${one.subject}"`);
  const id = REJECTED.exec(message)?.[1];
  if (id === undefined) return quoted;
  const landings = earlier.flatMap((one) => recordsIn(one.message).map((record) => ({ ...record, one })));
  const worded = landings.filter(({ title }) => subject.toLowerCase().endsWith(` ${title.toLowerCase()}`));
  const last =
    landings.findLast(({ one }) => quoted.includes(one)) ??
    worded.findLast((landing) => landing.id === id) ??
    (/^\d+$/.test(id) ? worded.at(-1) : undefined) ??
    landings.findLast((landing) => landing.id === id);
  const own = landings.filter((one) => one.title === last?.title && (one.id === last.id || /^\d+$/.test(id)));
  return own.map(({ one }) => one);
}

/** The commits that a later one takes back. After a rebase its hashes are stale, and a hook may have allowed it none. */
export function revertedIn(commits: readonly Commit[]): Set<string> {
  const reverted = new Set<string>();
  for (const [at, revert] of [...commits.entries()].reverse()) {
    const { commit, message } = revert;
    const named = [...message.matchAll(/^This reverts commit ([\da-f]{7,})/gm)].map(([, hash = '']) => hash);
    if ((named.length === 0 && !REJECTED.test(message)) || reverted.has(commit)) continue;
    const earlier = commits.slice(0, at);
    const byHash = earlier.filter((one) => named.some((hash) => one.commit.startsWith(hash)));
    for (const one of byHash.length > 0 ? byHash : meantBy(revert, earlier).slice(-named.length))
      reverted.add(one.commit);
  }
  return reverted;
}

/** Those that none of `commits` takes back. */
export function standingOf(landings: readonly Landing[], commits: readonly Commit[]): Landing[] {
  const reverted = revertedIn(commits);
  return landings.filter(({ commit = '' }) => !reverted.has(commit));
}

export const isOfPlan = ({ id, plan }: Landing): boolean =>
  plan !== undefined || ![TASK_STORY, PROMPT_STORY].includes(id);

/** Without a body the subject gives the title, and may have it cut, in another case or inside a template. */
function wholeTitle({ id, title, plan }: Landing, stories: readonly StoryRecord[]): string {
  const start = title.endsWith('…') && title.slice(0, -1);
  const cut = start ? stories.find((story) => story.title.startsWith(start)) : undefined;
  if (cut || plan !== undefined || stories.some((story) => story.title === title)) return cut?.title ?? title;
  const worded = stories.filter((story) => hasTitle(title, story));
  const meant = worded.find((story) => hasTitle(story.title, { title })) ?? worded.find((story) => story.id === id);
  return meant?.title ?? title;
}

/** Where only the commit tells: by its title, or for a story that is done, by a likeness. */
function ownersByName(landings: readonly Landing[], { stories }: PlanStories): [Landing, StoryRecord][] {
  const named = landings.map((landing) => ({ landing, id: landing.id, title: wholeTitle(landing, stories) }));
  const groups = [...groupBy(named, ({ id, title }) => `${id}\n${title}`).values()];
  const pairs = pairStories(
    groups.flatMap((group) => group.slice(0, 1)),
    stories,
  );
  return groups.flatMap((group) => {
    const [first] = group;
    const shifted = first && /^\d+$/.test(first.id) ? sameStory({ stories }, first) : undefined;
    const story = first && (pairs.get(first) ?? shifted);
    const fits =
      story && (story.state === 'done' || (story.title === first.title && (shifted || story.id === first.id)));
    return fits ? group.map(({ landing }): [Landing, StoryRecord] => [landing, story]) : [];
  });
}

/** For each landing whose story is still in one of the plans, that story. A run's journal knows best. */
export function ownersOf(
  landings: readonly Landing[],
  plans: readonly PlanStories[],
  runs: readonly RunState[],
): Map<Landing, StoryRecord> {
  const owners = new Map<Landing, StoryRecord>();
  const states = new Map(runs.map((state) => [state.run, state]));
  for (const plan of plans) {
    for (const [run, own] of groupBy(landings, (landing) => landing.run)) {
      const state = states.get(run);
      if (state?.planKey !== plan.key) continue;
      const now = pairStories(state.stories, plan.stories);
      for (const landing of own) {
        const title = wholeTitle(landing, state.stories);
        const then = sameStory(state, { id: landing.id, title }) ?? state.stories.find(({ id }) => id === landing.id);
        const story = then && now.get(then);
        if (story) owners.set(landing, story);
      }
    }
  }
  for (const plan of plans.filter(({ file }) => file)) {
    const isTold = ({ run = '' }: Landing) => plans.some(({ key }) => key === states.get(run)?.planKey);
    const isCandidate = (one: Landing) =>
      !owners.has(one) && !isTold(one) && isOfPlan(one) && (one.plan ?? plan.file) === plan.file;
    for (const [landing, story] of ownersByName(landings.filter(isCandidate), plan)) owners.set(landing, story);
  }
  return owners;
}
