import type { Amendment } from './control.ts';
import { engineUnusable, finalEnding, pastDeadline, reasonToStop, ungated } from './endings.ts';
import type { ShelveCause } from './events.ts';
import type { Gate } from './gate.ts';
import { readyStories } from './graph.ts';
import { chooseEngine } from './health.ts';
import { type AttemptJob, attemptJob, type Context, contextOf, type StoryJob, storyJob } from './job.ts';
import { implementersOf } from './ladder.ts';
import type { Baseline, Ending } from './outcome.ts';
import { decideQueue, isLanding, overtakingTime, type QueueAction } from './queue.ts';
import {
  activeIn,
  agentHasPlan,
  isIdInUse,
  isWanted,
  type RunState,
  restingState,
  type StoryRecord,
  storyIn,
} from './state.ts';
import { plural } from './text.ts';

const MOST_CHOICES = 12;

/** A decision that an effect carries out. */
export type Action =
  | { kind: 'baseline'; context: Context; known?: Baseline }
  | { kind: 'attempt'; job: AttemptJob }
  | QueueAction
  /** `suspect` is the gate to try again without the work. */
  | { kind: 'shelve'; job: StoryJob; cause: ShelveCause; reason: string; suspect?: Gate }
  | { kind: 'fresh-clone'; context: Context; since: string }
  | { kind: 'amend'; amendment: Amendment };

export type Decision =
  | Action
  | { kind: 'wait'; until: number; reason: string }
  | { kind: 'pause' }
  /** Nothing to do until an effect ends, the user speaks, or that time has come. */
  | { kind: 'idle'; until?: number }
  | { kind: 'end'; ending: Ending };

const IDLE: Decision = { kind: 'idle' };

const isBusy = (state: RunState) => state.active.length > 0;
const endOnceIdle = (state: RunState, ending: Ending): Decision => (isBusy(state) ? IDLE : { kind: 'end', ending });

/** What a run does next. It finishes what is begun before it starts anything. */
export function decide(state: RunState, now: number): Decision {
  const decision = decideQueue(state, now) ?? decideOnStories(state, now);
  return decision.kind === 'idle' ? { ...decision, until: overtakingTime(state) } : decision;
}

function decideOnStories(state: RunState, now: number): Decision {
  const ready = readyStories(state.stories, { parallel: state.settings.slots > 1 });
  const unfinished = shelving(state, ready) ?? amending(state);
  if (unfinished) return unfinished;

  const waiting = ready.filter((story) => isWanted(story) && !activeIn(state, story.id) && !isIdInUse(state, story.id));
  const needsBaseline = !state.hasBaseline && !state.stop && (waiting.length > 0 || state.settings.allowRed);
  if (needsBaseline) return isBusy(state) ? IDLE : baseline(state);

  // Stories that run in any order need not wait for one whose own step, or reviewer, is at its limit.
  const canStart = (one: StoryRecord) => chooseEngine(state, neededFor(state, one), now).kind === 'ready';
  const story = (state.settings.slots > 1 && firstOf(state, waiting.filter(canStart))) || firstOf(state, waiting);
  if (!story) return isBusy(state) ? IDLE : finishing(state);
  const stop = reasonToStop(state, story, now);
  if (stop) return endOnceIdle(state, stop);
  if (state.pause) return isBusy(state) || state.pause === 'paused' ? IDLE : { kind: 'pause' };
  return attempting(state, story, waiting, now);
}

const baseline = (state: RunState): Action => ({
  kind: 'baseline',
  context: contextOf(state, 0),
  known: state.lastGated,
});

/** "Done" has to hold for every gate, and in a fresh clone. */
function finishing(state: RunState): Decision {
  const [ending, since] = [finalEnding(state), state.unconfirmedSince];
  // Under `--allow-red`, a story that skipped a red gate may have mended it.
  const hangsOnGates = ending.reason === 'done' || (ending.reason === 'red-gate' && !state.isTipGated);
  if (hangsOnGates && ungated(state).length > 0) return baseline(state);
  if (ending.reason !== 'done' || since === undefined || state.freshClone) return { kind: 'end', ending };
  const context = contextOf(state, 0);
  // A gate that no story has had to pass is not asked of the branch.
  const brought = state.stories.flatMap(({ landed }) => landed?.evidence.gates.filter(({ isNew }) => isNew) ?? []);
  const due = [...state.green, ...brought.map(({ command }) => command)];
  if (state.sequence > 0) context.gates = context.gates.filter(({ command }) => due.includes(command));
  return { kind: 'fresh-clone', context, since };
}

/** What a halted run does once its effects have ended. The user has been promised their changes to the plan. */
export function windDown({ amendments: [amendment] }: RunState, ending: Ending): Decision {
  // A rejection makes a commit, which can take long. The next run does that.
  const isQuick = amendment && amendment.kind !== 'reject' && ending.reason !== 'error';
  return isQuick ? { kind: 'amend', amendment } : { kind: 'end', ending };
}

/** Work that is begun goes first. */
const firstOf = ({ held }: RunState, waiting: readonly StoryRecord[]) =>
  waiting.find(({ id }) => id === held) ??
  waiting.find(({ claim }) => claim) ??
  waiting.find(({ work }) => work) ??
  waiting[0];

function freeSlot(state: RunState): number | undefined {
  const slots = Array.from({ length: state.settings.slots }, (_, slot) => slot);
  return slots.find((slot) => !state.active.some((active) => active.slot === slot));
}

function shelving(state: RunState, ready: readonly StoryRecord[]): Action | undefined {
  const slot = freeSlot(state);
  if (slot === undefined || state.settings.source === 'prompt') return undefined;
  for (const story of [...state.stories, ...heldAndRemoved(state)]) {
    const why = whyShelve(state, story, ready);
    if (why && !activeIn(state, story.id) && !isIdInUse(state, story.id))
      return { kind: 'shelve', job: storyJob(state, story, slot), ...why };
  }
  return undefined;
}

/** A story that has left the plan with its work in the checkout, where the next story would take it over. */
const heldAndRemoved = (state: RunState): StoryRecord[] =>
  state.held === undefined || storyIn(state, state.held)
    ? []
    : [{ id: state.held, title: state.held, dependsOn: [], state: 'skipped', attempts: 0 }];

function whyShelve(
  { held, settings }: RunState,
  story: StoryRecord,
  ready: readonly StoryRecord[],
): { cause: ShelveCause; reason: string; suspect?: Gate } | undefined {
  const { id, attempts, failure, blocked, work } = story;
  const isOpen = restingState(story) === 'open';
  if (isOpen && attempts >= settings.maxAttempts) {
    const reason = `${plural(attempts, 'attempt')} failed; last, ${failure?.reason}`;
    return { cause: 'attempts', reason, suspect: failure?.gate };
  }
  if (work === undefined && id !== held) return undefined;
  if (blocked !== undefined) return { cause: 'blocked', reason: blocked };
  if (isOpen && story.stepReached) return { cause: 'escalated', reason: story.stepReached };
  // Work in a commit can wait for its story's turn. Work in the checkout is in the next story's way.
  const canWait = id === held ? ready.includes(story) : isOpen;
  return canWait ? undefined : { cause: 'withdrawn', reason: 'its story is no longer to be done' };
}

function amending(state: RunState): Action | undefined {
  const [amendment] = state.amendments;
  const isPlanInUse = agentHasPlan(state) || isLanding(state);
  return amendment && !isPlanInUse ? { kind: 'amend', amendment } : undefined;
}

const reviewersOf = ({ settings: { reviewer, engines } }: RunState) =>
  reviewer ? [reviewer, ...engines.slice(1)] : engines;

const neededFor = (state: RunState, story: StoryRecord) =>
  story.claim ? reviewersOf(state) : implementersOf(state, story);

/** An attempt at `story`, given a free slot and an engine that can serve. */
function attempting(state: RunState, story: StoryRecord, waiting: readonly StoryRecord[], now: number): Decision {
  const slot = freeSlot(state);
  if (slot === undefined) return IDLE;
  const { reviewer, deadline = Infinity } = state.settings;

  const first = chooseEngine(state, neededFor(state, story), now);
  if (first.kind === 'unusable') return endOnceIdle(state, engineUnusable(first.health));
  if (first.kind === 'held' && first.until >= deadline) return endOnceIdle(state, pastDeadline(first, now));
  if (first.kind === 'held') return { kind: 'wait', until: first.until, reason: first.reason };

  // Claimed work goes back to an agent where it conflicts, or lacks tests.
  const own = chooseEngine(state, implementersOf(state, story), now);
  const second = chooseEngine(state, reviewersOf(state), now);
  const job = attemptJob(state, story, {
    slot,
    engine: own.kind === 'ready' ? own.engine : first.engine,
    reviewer: second.kind === 'ready' ? second.engine : (reviewer ?? first.engine),
    choices: choicesFor(state, story, waiting),
  });
  return { kind: 'attempt', job };
}

/** A story with a history is not up for choice: the agent has to hear that history. */
function choicesFor(state: RunState, first: StoryRecord, waiting: readonly StoryRecord[]): string[] | undefined {
  const isFresh = (story: StoryRecord) =>
    !story.failure &&
    !story.engine &&
    !story.model &&
    !story.messages &&
    !story.allow &&
    !story.work &&
    story.id !== state.held;
  if (state.settings.pick !== 'agent' || !isFresh(first)) return undefined;
  const choices = waiting.filter(isFresh).slice(0, MOST_CHOICES);
  return choices.length > 1 ? choices.map(({ id }) => id) : undefined;
}
