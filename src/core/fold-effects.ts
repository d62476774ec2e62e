// What the outcomes of effects do to the state.
import type { EventOf } from './events.ts';
import { reopenForNews } from './fold-controls.ts';
import { endCheck, moveUp } from './fold-queue.ts';
import { gatesBeyond, isGreen } from './gate.ts';
import { healthOf, noteFailure, noteSetback, noteSuccess } from './health.ts';
import { gateFailure } from './judge.ts';
import { stepReached } from './ladder.ts';
import { advance, hasNews, noteQuestion } from './messages.ts';
import type { Baseline, Failure, LandOutcome, Spent } from './outcome.ts';
import { activeIn, type RunState, release, type StoryRecord, storyIn, usesCheckout } from './state.ts';

export function endBaseline(state: RunState, { results, gatedOn, leftOut }: EventOf<'gates-surveyed'>): void {
  if (leftOut) Object.assign(state, { gates: gatesBeyond(leftOut, state.gates), leftOutGates: leftOut });
  const red = results.find((result) => !isGreen(result));
  state.hasBaseline = true;
  state.isTipGated = results.length > 0;
  state.redAtStart = red && gateFailure(red);
  accept(state, { results, gatedOn });
}

/** Gate results on work that stays, which later work must live up to. */
function accept(state: RunState, { results, gatedOn }: Baseline): void {
  const passed = results.filter(({ status, ofStory }) => status === 'pass' && !ofStory);
  state.lastGated = gatedOn === undefined ? undefined : { gatedOn, results: passed };
  state.skippedGates &&= state.skippedGates.filter(
    (one) => !results.some((result) => result.command === one && isGreen(result)),
  );
  for (const result of results.filter(({ command }) => state.gates.some((gate) => gate.command === command))) {
    if (isGreen(result) && !state.green.includes(result.command)) state.green.push(result.command);
    if (result.tests) state.baselines[result.name] = result.tests.report;
  }
  const red = state.redAtStart?.gate?.command;
  if (results.some((result) => result.command === red && isGreen(result))) state.redAtStart = undefined;
}

export function startAttempt(state: RunState, event: EventOf<'attempt-started'>): void {
  const { story, slot, iteration, attempt, engine, at } = event;
  state.active.push({ story, slot, step: 'prepare', since: at, iteration, attempt, engine });
  advance(storyIn(state, story) ?? {}, 'new', 'told');
  Object.assign(storyIn(state, story) ?? {}, { stepReached: undefined });
  state.iterations += 1;
  state.sequence += 1;
  state.wait = undefined;
  if (usesCheckout(state)) state.held = story;
}

function spend(story: StoryRecord | undefined, { attempts = 0, ms = 0, costUsd }: Partial<Spent>): void {
  if (!story) return;
  const { spent = { attempts: 0, ms: 0 } } = story;
  const sum = costUsd === undefined ? spent.costUsd : (spent.costUsd ?? 0) + costUsd;
  story.spent = { ...spent, attempts: spent.attempts + attempts, ms: spent.ms + ms, costUsd: sum };
}

function noteStep(spent: Spent, engine: string, costUsd: number | undefined): void {
  const { steps = [] } = spent;
  const known = steps.find((step) => step.engine === engine);
  const step = { engine, costUsd: costUsd === undefined ? known?.costUsd : (known?.costUsd ?? 0) + costUsd };
  spent.steps = known ? steps.map((one) => (one === known ? step : one)) : [...steps, step];
}

export function endCall(state: RunState, event: EventOf<'agent-ended'>): void {
  const { costUsd, inputTokens = 0, outputTokens = 0 } = event.usage;
  const { usage } = state;
  usage.inputTokens += inputTokens;
  usage.outputTokens += outputTokens;
  usage.costUsd += costUsd ?? 0;
  if (event.healthy || costUsd) usage.calls += 1;
  if (event.healthy && costUsd === undefined) usage.unpriced += 1;
  if (event.lacksCost) state.engineWithoutCost = event.engine;
  const story = storyIn(state, event.story);
  if (story && costUsd !== undefined) story.costUsd = (story.costUsd ?? 0) + costUsd;
  spend(story, { costUsd });
  if (story?.spent && event.role === 'implement' && (event.healthy || costUsd))
    noteStep(story.spent, event.engine, costUsd);

  const health = healthOf(state, event.engine);
  if (event.healthy) noteSuccess(health, event.at);
  if (event.quota) health.quota = { ...event.quota, at: event.at };
  if (event.role === 'implement' && event.healthy && event.conversation) {
    state.conversation = { engine: event.engine, id: event.conversation };
  }
}

export function sendBack(state: RunState, { story: id }: EventOf<'sent-back'>): void {
  Object.assign(storyIn(state, id) ?? {}, { sentBack: true, claim: undefined });
  Object.assign(activeIn(state, id) ?? {}, { claim: undefined });
  state.iterations += 1;
  state.allowance += 1;
}

function fail(state: RunState, story: StoryRecord, failure: Failure): void {
  story.attempts += 1;
  story.stepReached = stepReached(state.settings, story);
  spend(story, { attempts: 1 });
  story.failure = failure;
}

export function endAttempt(state: RunState, { story: id, outcome, stall, at }: EventOf<'attempt-ended'>): void {
  const [story, active] = [storyIn(state, id), activeIn(state, id)];
  const isFree = outcome.kind === 'deferred' || outcome.kind === 'interrupted';
  if (isFree) state.iterations -= 1;
  else state.stall = stall === undefined ? undefined : { ending: stall, count: repeatsOf(state, stall) + 1 };
  if (outcome.kind === 'deferred') noteFailure(healthOf(state, outcome.engine), outcome.failure, at);

  spend(story, { attempts: outcome.kind === 'blocked' ? 1 : 0, ms: at - (active?.since ?? at) });
  const isToLand = outcome.kind === 'verified' && active && story && !story.skipped && !hasNews(story);
  if (isToLand && active.entry) {
    endCheck(state, id, outcome, at);
    return;
  }
  if (isToLand) {
    active.step = 'queue';
    active.startedAs = undefined;
    active.candidate = outcome.candidate;
  } else {
    release(state, id);
  }
  if (!story) return;
  story.work = outcome.work;
  story.claim =
    outcome.kind === 'deferred' ? outcome.claim : outcome.kind === 'interrupted' ? active?.claim : undefined;
  if (outcome.kind === 'failed') fail(state, story, outcome.failure);
  if (!isFree) noteQuestion(story, outcome.kind === 'blocked' ? outcome.reason : undefined);
  // The next agent has to hear it, so neither a claim nor a block is the last word.
  if (hasNews(story)) story.claim = undefined;
  else if (outcome.kind === 'blocked') story.blocked = outcome.reason;
  if (outcome.kind === 'deferred' && state.settings.source !== 'prompt') noteSetback(story, outcome.failure);
}

const repeatsOf = ({ stall }: RunState, ending: string) => (stall?.ending === ending ? stall.count : 0);

export function endLanding(state: RunState, { story: id, outcome, at }: EventOf<'land-ended'>): void {
  const [story, { worker, candidate, since = at } = {}] = [storyIn(state, id), activeIn(state, id)];
  // Work that did not fit in the queue has had no end of its attempt.
  if (!candidate) spend(story, { ms: at - since });
  release(state, id);
  if (outcome.kind === 'landed') moveUp(state, story?.work, outcome.hasChanged);
  if (!story) return;
  story.work = outcome.work;
  if (outcome.kind !== 'interrupted') story.claim = undefined;
  if (outcome.kind === 'landed') {
    noteLanded(state, story, outcome);
    const { commit, evidence, complete } = outcome;
    const landed = { commit, evidence, at, attempts: story.attempts, worker };
    if (!complete) return;
    Object.assign(story, { state: 'done', landed, hasLanded: true, shelf: undefined, sentBack: undefined });
    advance(story, 'told', 'met');
    reopenForNews(state, story);
  } else if (outcome.kind === 'returned' && !story.returned) {
    story.returned = true;
    story.failure = outcome.failure;
    story.claim = hasNews(story) ? undefined : outcome.claim;
    state.allowance += 1;
  } else if (outcome.kind !== 'interrupted') {
    fail(state, story, outcome.failure);
  }
}

function noteLanded(state: RunState, story: StoryRecord, outcome: LandOutcome & { kind: 'landed' }): void {
  const { gates: results, gatedOn } = outcome.evidence;
  accept(state, { results, gatedOn });
  const skipped = state.gates.filter(({ command, paths }) => paths && !results.some((one) => one.command === command));
  if (skipped.length > 0)
    state.skippedGates = [...new Set([...(state.skippedGates ?? []), ...skipped.map(({ command }) => command)])];
  state.isTipGated = false;
  const added = gatesBeyond([...state.gates, ...(state.leftOutGates ?? [])], outcome.gates ?? []);
  state.gates.push(...added);
  // A new gate is only protected once it has been seen to pass.
  if (added.length > 0) state.hasBaseline = false;
  if (outcome.commit && outcome.evidence.local) state.unconfirmedSince ??= `${outcome.commit}^`;
  state.freshClone = undefined;
  state.held = undefined;
  state.exhausted = 0;
  story.attempts += 1;
  story.failure = undefined;
  story.spent = undefined;
  story.lastCommit = outcome.commit ?? story.lastCommit;
}

export function endShelving(state: RunState, { story: id, cause, reason, outcome }: EventOf<'story-shelved'>): void {
  const { shelf, brokenGate } = outcome;
  const story = storyIn(state, id);
  if (state.held === id) state.held = undefined;
  if (!story) return;
  Object.assign(story, { work: undefined, claim: undefined, shelf: shelf ?? story.shelf });
  if (brokenGate) {
    state.brokenGate = { gate: { name: brokenGate.name, command: brokenGate.command }, story: id };
    story.attempts = 0;
  } else if (cause === 'attempts') {
    story.blocked = reason;
    state.exhausted += 1;
  }
}
