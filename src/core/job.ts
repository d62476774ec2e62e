import type { Gate } from './gate.ts';
import type { Message, TextSource } from './messages.ts';
import type { Candidate, Claim, Failure, Handover, Spent } from './outcome.ts';
import type { Settings } from './settings.ts';
import type { Assignment, RunState, StoryRecord } from './state.ts';

/** What every effect is told about the run. Plain data, so it can travel to another machine. */
export interface Context {
  run: string;
  settings: Settings;
  slot: number;
  /** Makes the names of this effect's logs unique. */
  sequence: number;
  gates: Gate[];
  leftOutGates?: Gate[];
  green: string[];
  baselines: Record<string, string>;
}

export interface StoryJob extends Context {
  story: string;
  title: string;
  /** The stories whose text is not the user's. */
  sources: { id: string; source: TextSource }[];
  allow?: string[];
  messages?: Message[];
  /** The branch has earlier work of this story. */
  hasLanded?: boolean;
  work?: string;
  spent?: Spent;
}

export interface AttemptJob extends StoryJob, Assignment {
  /** With `--pick agent`, the stories to choose from. */
  choices?: string[];
  conversation?: string;
  /** An earlier agent made this claim, and only its verification is left. */
  claim?: Claim;
  failure?: Failure;
  redAtStart?: Failure;
  /** The ref of work that an earlier run shelved. */
  shelf?: string;
  notes: string[];
  blocked: { id: string; title: string; reason: string }[];
}

/** To verify a story in the landing queue. With a candidate, only what is under its work has changed. */
export interface QueueJob extends AttemptJob {
  /** The work of the stories ahead of it, which goes between the tip and its own. */
  ahead: string[];
  handover: Handover;
  candidate?: Candidate;
}

export function contextOf(state: RunState, slot: number): Context {
  const { run, settings, sequence, gates, leftOutGates, green, baselines } = state;
  return {
    run,
    settings,
    slot,
    sequence,
    gates: [...gates],
    leftOutGates,
    green: [...green],
    baselines: { ...baselines },
  };
}

export const storyJob = (state: RunState, story: StoryRecord, slot: number): StoryJob => ({
  ...contextOf(state, slot),
  story: story.id,
  title: story.title,
  sources: state.stories.flatMap(({ id, source }) => (source ? { id, source } : [])),
  allow: story.allow,
  messages: story.messages,
  hasLanded: story.hasLanded,
  work: story.work,
  spent: story.spent,
});

export function attemptJob(
  state: RunState,
  story: StoryRecord,
  assignment: Pick<AttemptJob, 'slot' | 'engine' | 'reviewer' | 'choices'>,
): AttemptJob {
  const { settings } = state;
  const isFirstCall = state.usage.calls === 0 && state.active.length === 0;
  const { maxIterations = Infinity, maxCostUsd } = settings;
  // Each story under way may need one too.
  const maySendBack = !story.sentBack && state.iterations + state.active.length + 2 <= maxIterations;
  return {
    ...storyJob(state, story, assignment.slot),
    ...assignment,
    sequence: state.sequence + 1,
    iteration: state.iterations + 1,
    attempt: story.attempts + 1,
    conversation: isFirstCall && assignment.engine === settings.engines[0] ? settings.conversation : undefined,
    claim: story.claim,
    sendBack: maySendBack ? { costUsd: maxCostUsd && maxCostUsd - state.usage.costUsd } : undefined,
    failure: story.failure,
    redAtStart: state.redAtStart,
    shelf: story.shelf?.ref,
    notes: [...state.notes],
    blocked: state.stories.flatMap(({ id, title, blocked }) => (blocked ? [{ id, title, reason: blocked }] : [])),
  };
}
