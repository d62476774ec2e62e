import type { EngineChoice } from './agent.ts';
import { engineUnusable, finalEnding, pastDeadline, reasonToStop } from './endings.ts';
import type { Amendment, ShelveCause } from './events.ts';
import type { Gate } from './gate.ts';
import { readyStories } from './graph.ts';
import { chooseEngine } from './health.ts';
import { type AttemptJob, attemptJob, type Context, contextOf, type StoryJob, storyJob } from './job.ts';
import type { Candidate, Ending } from './outcome.ts';
import { activeIn, type RunState, restingState, type StoryRecord, storyIn } from './state.ts';
import { plural } from './text.ts';

const MOST_CHOICES = 12;

export type Decision =
  | { kind: 'survey'; context: Context }
  | { kind: 'attempt'; job: AttemptJob }
  | { kind: 'land'; job: StoryJob; candidate: Candidate }
  /** `suspect` is the gate to try again without the work. */
  | { kind: 'shelve'; job: StoryJob; cause: ShelveCause; reason: string; suspect?: Gate }
  | { kind: 'amend'; amendment: Amendment }
  | { kind: 'wait'; until: number; reason: string }
  | { kind: 'pause' }
  /** Nothing to do until an effect ends or the user speaks. */
  | { kind: 'idle' }
  | { kind: 'end'; ending: Ending };

/** What a run does next. It finishes what is begun before it starts anything. */
export function decide(state: RunState, now: number): Decision {
  const busy = state.active.length > 0;
  const end = (ending: Ending): Decision => (busy ? { kind: 'idle' } : { kind: 'end', ending });
  const ready = readyStories(state.stories, { parallel: state.settings.slots > 1 });

  const unfinished = state.stop === 'now' ? undefined : (landing(state) ?? shelving(state, ready) ?? amending(state));
  if (unfinished) return unfinished;

  const waiting = ready.filter((story) => !activeIn(state, story.id));
  const needsSurvey = !state.surveyed && !state.stop && (waiting.length > 0 || state.settings.allowRed);
  if (needsSurvey) return { kind: 'survey', context: contextOf(state, 0) };

  const story = waiting.find(({ id }) => id === state.held) ?? waiting.find(({ work }) => work) ?? waiting[0];
  if (!story) return end(finalEnding(state));
  const stop = reasonToStop(state, now);
  if (stop) return end(stop);
  if (state.pause) return { kind: busy || state.pause === 'paused' ? 'idle' : 'pause' };
  const slot = freeSlot(state);
  if (slot === undefined) return { kind: 'idle' };

  const { reviewer, engines } = state.settings;
  const reviewers = reviewer ? [reviewer, ...engines.slice(1)] : engines;
  const chosen = chooseEngine(state, story.claim ? reviewers : implementers(state, story), now);
  if (chosen.kind === 'unusable') return end(engineUnusable(chosen.health));
  if (chosen.kind === 'held') {
    const { until, reason } = chosen;
    return until >= (state.settings.deadline ?? Infinity)
      ? end(pastDeadline(chosen, now))
      : { kind: 'wait', until, reason };
  }
  const second = chooseEngine(state, reviewers, now);
  const job = attemptJob(state, story, {
    slot,
    engine: chosen.engine,
    reviewer: second.kind === 'ready' ? second.engine : (reviewer ?? chosen.engine),
    choices: choicesFor(state, story, waiting),
  });
  return { kind: 'attempt', job };
}

const isLanding = (state: RunState) => state.active.some(({ step }) => step === 'land');

function freeSlot(state: RunState): number | undefined {
  const slots = Array.from({ length: state.settings.slots }, (_, slot) => slot);
  return slots.find((slot) => !state.active.some((active) => active.slot === slot));
}

/** One lander: candidates wait their turn. */
function landing(state: RunState): Decision | undefined {
  const next = state.active.find(({ step }) => step === 'queue');
  const story = next && storyIn(state, next.story);
  if (!next?.candidate || !story || isLanding(state)) return undefined;
  return { kind: 'land', job: storyJob(state, story, next.slot), candidate: next.candidate };
}

function shelving(state: RunState, ready: readonly StoryRecord[]): Decision | undefined {
  const slot = freeSlot(state);
  if (slot === undefined || state.settings.source === 'prompt') return undefined;
  for (const story of state.stories) {
    const hasWork = story.work !== undefined || story.id === state.held;
    const exhausted = story.attempts >= state.settings.maxAttempts && restingState(story) === 'open';
    if ((!hasWork && !exhausted) || activeIn(state, story.id)) continue;
    const shelve = (cause: ShelveCause, reason: string, suspect?: Gate): Decision => ({
      kind: 'shelve',
      job: storyJob(state, story, slot),
      cause,
      reason,
      suspect,
    });
    if (exhausted) {
      const reason = `${plural(story.attempts, 'attempt')} failed; last, ${story.failure?.reason}`;
      return shelve('attempts', reason, story.failure?.gate);
    }
    if (story.blocked !== undefined) return shelve('blocked', story.blocked);
    // Work in a commit can wait for its story's turn. Work in the checkout is in the next story's way.
    const inTheWay = story.id === state.held ? !ready.includes(story) : restingState(story) !== 'open';
    if (inTheWay) return shelve('withdrawn', 'its story is no longer to be done');
  }
  return undefined;
}

function amending(state: RunState): Decision | undefined {
  const [amendment] = state.amendments;
  const inUse = state.settings.isolated ? isLanding(state) : state.active.length > 0;
  return amendment && !inUse ? { kind: 'amend', amendment } : undefined;
}

function implementers({ settings }: RunState, story: StoryRecord): EngineChoice[] {
  const isLast = settings.source !== 'prompt' && story.attempts > 0 && story.attempts + 1 >= settings.maxAttempts;
  return isLast && settings.lastAttemptEngine ? [settings.lastAttemptEngine, ...settings.engines] : settings.engines;
}

/** A story with a history is not up for choice: the agent has to hear that history. */
function choicesFor(state: RunState, first: StoryRecord, waiting: readonly StoryRecord[]): string[] | undefined {
  const isFresh = (story: StoryRecord) => !story.failure && !story.advice && !story.work && story.id !== state.held;
  if (state.settings.pick !== 'agent' || !isFresh(first)) return undefined;
  const choices = waiting.filter(isFresh).slice(0, MOST_CHOICES);
  return choices.length > 1 ? choices.map(({ id }) => id) : undefined;
}
