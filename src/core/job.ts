import type { EngineChoice } from './agent.ts';
import type { Gate } from './gate.ts';
import type { Message, TextSource } from './messages.ts';
import type { Claim, Failure, Spent } from './outcome.ts';
import type { Settings } from './settings.ts';
import type { RunState, StoryRecord } from './state.ts';

/** What every effect is told about the run. Plain data, so it can travel to another machine. */
export interface Context {
  run: string;
  settings: Settings;
  slot: number;
  /** Makes the names of this effect's logs unique. */
  sequence: number;
  gates: Gate[];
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

export interface AttemptJob extends StoryJob {
  /** With `--pick agent`, the stories to choose from. */
  choices?: string[];
  iteration: number;
  attempt: number;
  engine: EngineChoice;
  reviewer: EngineChoice;
  conversation?: string;
  /** An earlier agent made this claim, and only its verification is left. */
  claim?: Claim;
  /** Absent where it may not be sent back for tests. Otherwise, what is left of the budget. */
  sendBack?: { costUsd?: number };
  failure?: Failure;
  redAtStart?: Failure;
  /** The ref of work that an earlier run shelved. */
  shelf?: string;
  notes: string[];
  blocked: { id: string; title: string; reason: string }[];
}

export function contextOf(state: RunState, slot: number): Context {
  const { run, settings, sequence, gates, green, baselines } = state;
  return { run, settings, slot, sequence, gates: [...gates], green: [...green], baselines: { ...baselines } };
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
