// The landing queue. Each story is gated on the tip plus the work of those ahead of it, side by side with them.
import { SECOND } from './duration.ts';
import { attemptJob, type QueueJob, type StoryJob, storyJob } from './job.ts';
import type { Candidate, LandOutcome } from './outcome.ts';
import { type Active, isIdInUse, type RunState, storyIn } from './state.ts';

/** Overtaking costs both stories a round of gates, so the one behind first waits for that long, and at least for this. */
const LEAST_WAIT_MS = 10 * SECOND;

export type QueueAction =
  | { kind: 'check'; job: QueueJob; behind: string[] }
  | { kind: 'land'; job: StoryJob; candidate: Candidate }
  | { kind: 'return'; story: string; outcome: LandOutcome }
  | { kind: 'overtake'; story: string };

/** The stories that will land in this order, if all goes well. */
export const queueOf = (state: RunState): Active[] =>
  state.active.filter(({ entry, candidate }) => (entry ? !entry.isAside : candidate));

/** For one that is aside, those that it would come back behind. */
export function storiesAhead(state: RunState, active: Active): Active[] {
  const queue = queueOf(state);
  return queue.includes(active) ? queue.slice(0, queue.indexOf(active)) : queue;
}

export const workOf = (state: RunState, stories: readonly Active[]): string[] =>
  stories.flatMap(({ story }) => storyIn(state, story)?.work ?? []);

/** What it is gated on is still what it would land on. */
export function isCurrent(state: RunState, active: Active): boolean {
  const { entry } = active;
  if (!entry) return true;
  const expected = workOf(state, storiesAhead(state, active));
  // A clash with those stories holds whatever else lands.
  if (entry.isAside) return entry.ahead?.every((work) => expected.includes(work)) ?? false;
  return entry.ahead?.join() === expected.join();
}

/** Its gates are running on something that will not land. */
export const isGatedInVain = (state: RunState, active: Active): boolean =>
  active.entry !== undefined && active.entry.gates === undefined && !isCurrent(state, active);

export const isLanding = (state: RunState): boolean => state.active.some(({ step }) => step === 'land');

const isWaiting = (state: RunState, { step, story }: Active) => step === 'queue' && !isIdInUse(state, story);

/** When the first story will have kept others waiting for too long, with its proof or its review. */
export function overtakingTime(state: RunState): number | undefined {
  const [first, ...others] = queueOf(state);
  if (first?.step !== 'proof' && first?.step !== 'review') return undefined;
  const times = others.flatMap(({ step, entry, candidate }) => {
    const roundMs = candidate?.evidence.gates.reduce((sum, { ms }) => sum + ms, 0) ?? 0;
    return step === 'queue' && entry?.passedAt ? entry.passedAt + Math.max(2 * roundMs, LEAST_WAIT_MS) : [];
  });
  return times.length > 0 ? Math.min(...times) : undefined;
}

export function decideQueue(state: RunState, now: number): QueueAction | undefined {
  const waiting = state.active.filter((active) => isWaiting(state, active));
  for (const { story, entry } of waiting) {
    if (entry?.returned && entry.ahead?.length === 0)
      return { kind: 'return', story, outcome: { ...entry.returned, work: storyIn(state, story)?.work } };
  }

  const [first] = queueOf(state);
  const story = first && storyIn(state, first.story);
  if (story && first.candidate && waiting.includes(first) && isCurrent(state, first) && !isLanding(state))
    return { kind: 'land', job: storyJob(state, story, first.slot), candidate: first.candidate };
  if (first && (overtakingTime(state) ?? Infinity) <= now) return { kind: 'overtake', story: first.story };

  const mayStart = (active: Active) => !active.entry?.mustBeFirst || storiesAhead(state, active).length === 0;
  const next = waiting.find((active) => !isCurrent(state, active) && mayStart(active));
  return next && checking(state, next);
}

function checking(state: RunState, active: Active): QueueAction | undefined {
  const { entry, slot, candidate, claim } = active;
  const story = storyIn(state, active.story);
  if (!entry || !story || !claim) return undefined;
  const { assignment } = entry;
  const before = storiesAhead(state, active);
  const job: QueueJob = {
    ...attemptJob(state, story, { slot, ...assignment }),
    ...assignment,
    sendBack: story.sentBack ? undefined : assignment.sendBack,
    // The reports of those ahead are not in yet, so the landing compares them.
    baselines: before.length > 0 ? {} : { ...state.baselines },
    ahead: workOf(state, before),
    handover: { ...entry.handover, claim },
    candidate,
  };
  return { kind: 'check', job, behind: before.map(({ story }) => story) };
}
