import type { Control, EventOf, RunEvent } from './events.ts';
import { type GateResult, isGreen } from './gate.ts';
import { healthOf, noteFailure, noteSuccess } from './health.ts';
import { gateFailure } from './judge.ts';
import { recall } from './memory.ts';
import type { Failure } from './outcome.ts';
import { activeIn, type RunState, restingState, type StoryRecord, storyIn } from './state.ts';

/** The state after `event`. For speed it changes `state` in place; only `run-started` makes a new one. */
export function fold(state: RunState | undefined, event: RunEvent): RunState | undefined {
  if (event.type === 'run-started') return initialState(event);
  if (state) apply(state, event);
  return state;
}

export function initialState(start: EventOf<'run-started'>): RunState {
  const { run, project, branch, planKey, options, settings, held, at } = start;
  const memory: typeof start.memory = JSON.parse(JSON.stringify(start.memory));
  const plan = memory.plans.find(({ key }) => key === planKey);
  // Each run tries blocked stories afresh.
  const stories = recall(start.stories, plan?.stories ?? []).map((story) => ({ ...story, blocked: undefined }));
  return {
    run,
    project,
    branch,
    planKey,
    options,
    settings,
    startedAt: at,
    updatedAt: at,
    stories,
    active: [],
    held,
    gates: [...start.gates],
    surveyed: false,
    // With half-done work in the tree, the gates cannot be asked what they made of it before.
    green: held ? memory.green : [],
    baselines: held ? memory.baselines : {},
    iterations: 0,
    allowance: countOpen(stories) * settings.maxAttempts,
    sequence: 0,
    usage: { costUsd: 0, inputTokens: 0, outputTokens: 0, calls: 0, unpriced: 0 },
    engines: memory.engines,
    exhausted: 0,
    notes: plan?.notes ?? [],
    amendments: plan?.amendments ?? [],
    otherPlans: memory.plans.filter((other) => other !== plan),
  };
}

const countOpen = (stories: StoryRecord[]) => stories.filter((story) => restingState(story) === 'open').length;

export function apply(state: RunState, event: RunEvent): void {
  state.updatedAt = event.at;
  const id = 'story' in event ? event.story : undefined;
  const story = id === undefined ? undefined : storyIn(state, id);
  const active = activeIn(state, id);

  switch (event.type) {
    case 'plan-changed':
      changePlan(state, event);
      break;
    case 'gates-surveyed': {
      const red = event.results.find((result) => !isGreen(result));
      Object.assign(state, { surveyed: true, redAtStart: red && gateFailure(red) });
      accept(state, event.results);
      break;
    }
    case 'attempt-started': {
      const { slot, iteration, attempt, engine, at } = event;
      state.active.push({ story: event.story, slot, step: 'prepare', since: at, iteration, attempt, engine });
      Object.assign(state, { iterations: state.iterations + 1, sequence: state.sequence + 1, wait: undefined });
      if (!state.settings.isolated) state.held = event.story;
      break;
    }
    case 'story-chosen':
      Object.assign(activeIn(state, event.insteadOf) ?? {}, { story: event.story });
      if (state.held) state.held = event.story;
      break;
    case 'step-started':
      if (active) Object.assign(active, { step: event.step, worker: active.worker ?? event.worker });
      break;
    case 'gate-started':
    case 'gate-ended':
      if (active) active.gate = event.type === 'gate-started' ? event.gate.name : undefined;
      break;
    case 'agent-ended':
      countCall(state, event, story);
      break;
    case 'attempt-ended':
      if (story) endAttempt(state, event, story);
      else release(state, event.story);
      break;
    case 'land-ended':
      if (story) endLanding(state, event, story);
      release(state, event.story);
      break;
    case 'story-shelved':
      shelve(state, event, story);
      break;
    case 'control-received':
      control(state, event.control);
      break;
    case 'amendment-ended': {
      const { amendment, refusal } = event;
      state.amendments.shift();
      const amended = amendment.kind === 'add' ? undefined : storyIn(state, amendment.story);
      if (amended) amended.withdrawn = undefined;
      if (amended && amendment.kind === 'reject' && !refusal) amended.advice = rejection(amendment.reason);
      break;
    }
    case 'wait-started':
      state.wait = { until: event.until, reason: event.reason };
      break;
    case 'run-paused':
      Object.assign(state, { pause: 'paused', wait: undefined });
      break;
    case 'run-ended': {
      const { reason, exitCode, message, next } = event;
      Object.assign(state, { ending: { reason, exitCode, message, next }, active: [], wait: undefined });
      break;
    }
  }
}

export const rejection = (reason: string): string => `The user rejected an earlier implementation: ${reason}`;

function release(state: RunState, story: string): void {
  state.active = state.active.filter((active) => active.story !== story);
}

function changePlan(state: RunState, { stories, by }: EventOf<'plan-changed'>): void {
  const before = state.stories;
  const known = new Set(before.map(({ id }) => id));
  state.stories = recall(stories, before, true);
  state.active = state.active.filter(({ story, step }) => step !== 'queue' || storyIn(state, story));
  // Only the user raises the default cap, or an agent that keeps adding stories would never stop.
  if (by === 'user')
    state.allowance += Math.max(0, countOpen(state.stories) - countOpen(before)) * state.settings.maxAttempts;
  else for (const story of state.stories) story.addedByAgent ||= !known.has(story.id) || undefined;
}

/** Gate results on work that stays, which later work must live up to. */
function accept(state: RunState, results: readonly GateResult[]): void {
  for (const result of results.filter(({ command }) => state.gates.some((gate) => gate.command === command))) {
    if (isGreen(result) && !state.green.includes(result.command)) state.green.push(result.command);
    if (result.tests) state.baselines[result.name] = result.tests.report;
  }
  if (state.green.includes(state.redAtStart?.gate?.command ?? '')) state.redAtStart = undefined;
}

function countCall(state: RunState, event: EventOf<'agent-ended'>, story: StoryRecord | undefined): void {
  const { costUsd, inputTokens = 0, outputTokens = 0 } = event.usage;
  const { usage } = state;
  usage.inputTokens += inputTokens;
  usage.outputTokens += outputTokens;
  usage.costUsd += costUsd ?? 0;
  if (event.healthy || costUsd) usage.calls += 1;
  if (event.healthy && costUsd === undefined) usage.unpriced += 1;
  if (story && costUsd !== undefined) story.costUsd = (story.costUsd ?? 0) + costUsd;

  const health = healthOf(state, event.engine);
  if (event.healthy) noteSuccess(health, event.at);
  if (event.quota) health.quota = { ...event.quota, at: event.at };
  if (event.role === 'implement' && event.healthy && event.conversation) {
    state.conversation = { engine: event.engine, id: event.conversation };
  }
}

function fail(story: StoryRecord, failure: Failure): void {
  story.attempts += 1;
  story.failure = failure;
}

function endAttempt(state: RunState, { outcome, stall, at }: EventOf<'attempt-ended'>, story: StoryRecord): void {
  Object.assign(story, { work: outcome.work, claim: undefined });
  if (outcome.kind === 'deferred' || outcome.kind === 'interrupted') {
    state.iterations -= 1;
  } else {
    const count = state.stall && state.stall.ending === stall ? state.stall.count + 1 : 1;
    state.stall = stall === undefined ? undefined : { ending: stall, count };
  }

  if (outcome.kind === 'verified') {
    Object.assign(activeIn(state, story.id) ?? {}, { step: 'queue', candidate: outcome.candidate });
    return;
  }
  release(state, story.id);
  if (outcome.kind === 'failed') fail(story, outcome.failure);
  if (outcome.kind === 'blocked') story.blocked = outcome.reason;
  if (outcome.kind === 'deferred') {
    story.claim = outcome.claim;
    noteFailure(healthOf(state, outcome.engine), outcome.failure, at);
  }
}

function endLanding(state: RunState, { outcome, at }: EventOf<'land-ended'>, story: StoryRecord): void {
  story.work = outcome.work;
  if (outcome.kind === 'interrupted') return;
  if (outcome.kind === 'returned' && !story.returned) {
    Object.assign(story, { returned: true, failure: outcome.failure });
    state.allowance += 1;
    return;
  }
  if (outcome.kind !== 'landed') {
    fail(story, outcome.failure);
    return;
  }

  const { commit, evidence, complete, gates = [] } = outcome;
  accept(state, evidence.gates);
  const isNew = (gate: { name: string; command: string }) =>
    !state.gates.some(({ name, command }) => name === gate.name || command === gate.command);
  state.gates.push(...gates.filter(isNew));
  Object.assign(state, { held: undefined, exhausted: 0 });
  Object.assign(story, { attempts: story.attempts + 1, failure: undefined });
  if (!complete) return;
  const landed = { commit, evidence, at, attempts: story.attempts, worker: activeIn(state, story.id)?.worker };
  Object.assign(story, { state: 'done', landed, advice: undefined, shelf: undefined });
}

function shelve(state: RunState, event: EventOf<'story-shelved'>, story: StoryRecord | undefined): void {
  const { shelf, brokenGate } = event.outcome;
  release(state, event.story);
  if (state.held === event.story) state.held = undefined;
  if (!story) return;
  Object.assign(story, { work: undefined, claim: undefined, shelf: shelf ?? story.shelf });
  if (brokenGate) {
    state.brokenGate = { gate: { name: brokenGate.name, command: brokenGate.command }, story: story.id };
    story.attempts = 0;
  } else if (event.cause === 'attempts') {
    story.blocked = event.reason;
    state.exhausted += 1;
  }
}

function control(state: RunState, request: Control): void {
  switch (request.kind) {
    case 'pause':
      state.pause ??= 'requested';
      break;
    case 'continue':
      // During a wait it means "try now": the user may have changed accounts or bought credit.
      if (!state.pause && !state.stop) state.engines = [];
      Object.assign(state, { pause: undefined, wait: undefined, stop: state.stop === 'now' ? 'now' : undefined });
      break;
    case 'stop':
      state.stop = request.now || state.stop === 'now' ? 'now' : 'requested';
      break;
    case 'say':
      state.notes.push(request.text);
      break;
    case 'skip':
    case 'retry': {
      const story = storyIn(state, request.story);
      if (story) applyToStory(story, request);
      if (story && request.kind === 'retry') {
        Object.assign(state, { allowance: state.allowance + state.settings.maxAttempts, exhausted: 0 });
      }
      break;
    }
    default:
      if (request.kind === 'done') Object.assign(storyIn(state, request.story) ?? {}, { withdrawn: true });
      state.amendments.push(request);
  }
}

/** What a request changes about its story, apart from the plan. */
export function applyToStory(story: StoryRecord, request: Control): void {
  if (request.kind === 'skip') story.skipped = true;
  if (request.kind !== 'retry') return;
  const advice = request.note ?? story.advice;
  Object.assign(story, { attempts: 0, advice, skipped: undefined, blocked: undefined, addedByAgent: undefined });
}
