import { formatTime } from './duration.ts';
import { asFault } from './errors.ts';
import type { Gate } from './gate.ts';
import { findCycle, readyStories } from './graph.ts';
import type { Hold } from './health.ts';
import type { Ending } from './outcome.ts';
import { type EngineHealth, type RunState, restingState, type StoryRecord, type StoryState } from './state.ts';
import { listOf, plural, shellQuote } from './text.ts';

const STALLS_ALLOWED = 3;
const EXHAUSTED_ALLOWED = 3;
/** Ten times 0.1 falls short of 1 by less than this. */
const ROUNDING = 1e-9;

const unfinished = (reason: Ending['reason'], message: string, next: string): Ending => ({
  reason,
  exitCode: 1,
  message,
  next,
});

/** The command that carries on from where this run stopped. */
export function resumeCommand({ settings, options }: Pick<RunState, 'settings' | 'options'>): string {
  if (options.loop) return 'ralph loop --resume';
  const hasFlags = Object.keys(options).some((flag) => flag !== 'prd' && flag !== 'maxIterations');
  if (hasFlags) return 'ralph run --resume';
  return options.prd ? `ralph run --prd ${shellQuote(settings.planFile ?? options.prd)}` : 'ralph run';
}

export const GO_ON = 'Go on with:';
export const goOn = (state: RunState): string => `${GO_ON} ${resumeCommand(state)}`;

export const stopped = (state: RunState): Ending => unfinished('stopped', 'Stopped, as you asked.', goOn(state));

export function faultEnding(error: unknown): Ending {
  const { exitCode, message, next } = asFault(error);
  return { reason: 'error', exitCode, message, next };
}

/** Why a run does not start on `story`, which is ready. */
export function reasonToStop(state: RunState, story: StoryRecord, now: number): Ending | undefined {
  if (state.stop) return stopped(state);
  return inVain(state) ?? spent(state, story, now);
}

/** A prompt with neither a promise nor a command is simply repeated. */
const hasGoal = ({ settings, gates }: RunState) =>
  settings.source !== 'prompt' || settings.promise !== undefined || gates.length > 0;

/** Going on would burn quota for nothing. */
function inVain(state: RunState): Ending | undefined {
  const { brokenGate, stall } = state;
  if (brokenGate) {
    const { gate, story } = brokenGate;
    const message = `The ${gate.name} gate is red even without the work of ${story}, so that story is not to blame.`;
    const allow = state.green.includes(gate.command) ? '' : ' If the plan is meant to turn it green, add --allow-red.';
    return unfinished('red-gate', message, `Mend it (${gate.command}), then: ${resumeCommand(state)}.${allow}`);
  }
  if (state.exhausted >= EXHAUSTED_ALLOWED) {
    const message = `${EXHAUSTED_ALLOWED} stories in a row used up their attempts, which points to a common cause.`;
    return unfinished('stalled', message, 'See why with: ralph report');
  }
  if (hasGoal(state) && stall && stall.count >= STALLS_ALLOWED) {
    const why = state.stories[0]?.failure?.reason ?? 'the agent did not give its promise';
    const message = `${stall.count} iterations in a row changed nothing and ended the same way: ${why}.`;
    return unfinished('stalled', message, 'Give the agent a hint with: ralph loop --resume "HINT"');
  }
  return undefined;
}

/** The iterations, the money or the time that the user allowed are used up. */
function spent(state: RunState, story: StoryRecord, now: number): Ending | undefined {
  const { maxIterations: cap = state.allowance, maxCostUsd = Infinity, deadline = Infinity } = state.settings;
  const { costUsd } = state.usage;
  if (state.iterations >= cap) {
    if (!hasGoal(state)) return { reason: 'done', exitCode: 0, message: `Ran ${plural(cap, 'iteration')}.` };
    return unfinished('cap', `Reached the cap of ${plural(cap, 'iteration')}.`, goOn(state));
  }
  // A claim that only awaits its review belongs to an iteration that has begun.
  if (costUsd >= maxCostUsd - ROUNDING && !story.claim) {
    return unfinished('budget', `Spent $${costUsd.toFixed(2)} of a budget of $${maxCostUsd.toFixed(2)}.`, goOn(state));
  }
  if (state.engineWithoutCost && maxCostUsd !== Infinity && !story.claim) {
    const next = 'Run again with --max-time or --max-iterations in place of --max-cost (max_cost in the config).';
    return unfinished('budget', `${state.engineWithoutCost} reported no cost, so --max-cost cannot hold.`, next);
  }
  return now >= deadline ? unfinished('deadline', 'The time is up.', goOn(state)) : undefined;
}

const thatAre = (state: RunState, wanted: StoryState) => state.stories.filter((one) => restingState(one) === wanted);
const ids = (stories: readonly StoryRecord[]) => listOf(stories.map(({ id }) => id));

/** How a run ends once no story is ready. */
export const finalEnding = (state: RunState): Ending =>
  blockedEnding(state) ??
  stuckEnding(state) ??
  stillRed(state) ??
  redOnTip(state) ??
  redInFreshClone(state) ??
  doneEnding(state);

function blockedEnding(state: RunState): Ending | undefined {
  const [blocked, behind] = [thatAre(state, 'blocked'), thatAre(state, 'open')];
  const [first] = blocked;
  if (!first) return undefined;
  const answer = (command: string) => `Answer with: ${command} "ANSWER", then: ${resumeCommand(state)}`;
  if (state.settings.source !== 'plan') return unfinished('blocked', `Blocked: ${first.blocked}`, answer('ralph say'));
  const message = `Blocked: ${ids(blocked)}.${behind.length > 0 ? ` Waiting behind: ${ids(behind)}.` : ''}`;
  return unfinished('blocked', message, answer(`ralph story retry ${shellQuote(first.id)}`));
}

/** For a run that ended blocked. `state` has its stories as they are now, with what the user has answered since. */
export function blockedEndingNow(state: RunState): Ending {
  const isReady = readyStories(state.stories, { parallel: false }).length > 0;
  const still = blockedEnding(state) ?? (isReady ? undefined : stuckEnding(state));
  const message = 'The last run ended with blocked stories. None is blocked now.';
  return still ?? unfinished('blocked', message, thatAre(state, 'open').length > 0 ? goOn(state) : 'See: ralph report');
}

/** A run refuses to start on an empty or cyclic plan, but the user can edit it into one. */
function stuckEnding(state: RunState): Ending | undefined {
  const stuck = thatAre(state, 'open');
  const cycle = findCycle(stuck);
  const mend = `Mend the plan, then: ${resumeCommand(state)}`;
  if (state.stories.length === 0) return unfinished('blocked', 'The plan has no stories any more.', mend);
  if (cycle) return unfinished('blocked', `These stories wait for each other: ${cycle.join(' -> ')}.`, mend);
  if (stuck.length === 0) return undefined;
  const next = 'Bring it back with `ralph story retry ID`, or count it as done with `ralph story done ID`.';
  return unfinished('blocked', `Left waiting for a skipped story: ${ids(stuck)}.`, next);
}

function stillRed(state: RunState): Ending | undefined {
  const landedRed = state.stories.some(({ landed }) => landed?.evidence.gates.some(({ tolerated }) => tolerated));
  const red = state.gates.filter(({ command }) => !state.green.includes(command));
  if (!state.settings.allowRed || red.length === 0 || !(landedRed || state.redAtStart)) return undefined;
  const message = `No story is left, but a gate is still red: ${listOf(red.map(({ name }) => name))}.`;
  return unfinished('red-gate', message, 'See why with: ralph check');
}

/** The gates that stories have skipped, and that have not passed since. */
export const ungated = ({ gates, skippedGates = [] }: RunState): Gate[] =>
  gates.filter(({ command }) => skippedGates.includes(command));

function redOnTip(state: RunState): Ending | undefined {
  const names = listOf(ungated(state).map(({ name }) => name));
  if (!state.isTipGated || names === '') return undefined;
  const message = `No story is left, but a gate that stories skipped because of its \`paths\` is red: ${names}.`;
  return unfinished('red-gate', message, 'See why with `ralph check`, and mend it with: ralph story fix ID "WHAT"');
}

export const redBefore = (gates: readonly string[]): string =>
  `As before, a fresh clone needs your local setup for: ${listOf(gates)}.`;

function redInFreshClone(state: RunState): Ending | undefined {
  if (state.freshClone?.kind !== 'red') return undefined;
  const { result, files } = state.freshClone;
  const lacks = files.length > 0 ? ` Here it also saw: ${listOf(files, 5)}.` : '';
  const message = `No story is left, but ${result.name} fails in a fresh clone of the branch.${lacks}`;
  const next = `Commit what it needs, or name that under \`setup\` or \`copy\` in the config, then: ${resumeCommand(state)}`;
  return unfinished('red-gate', message, next);
}

function doneEnding(state: RunState): Ending {
  if (state.settings.source !== 'plan') return { reason: 'done', exitCode: 0, message: 'Done.' };
  const skipped = thatAre(state, 'skipped');
  const done = skipped.length > 0 ? `Done, apart from what was skipped: ${ids(skipped)}.` : 'Every story is done.';
  const message = state.freshClone?.kind === 'red-before' ? `${done} ${redBefore(state.freshClone.gates)}` : done;
  return { reason: 'done', exitCode: 0, message, next: 'See the evidence with: ralph report' };
}

export const engineUnusable = ({ engine, failure }: EngineHealth): Ending => ({
  reason: 'engine',
  exitCode: 3,
  message: `${engine} cannot be used: ${failure?.message}`,
  next: failure?.remedy ?? 'Check it with `ralph doctor`, or name another engine with --fallback.',
});

export function pastDeadline({ until, reason }: Hold, now: number): Ending {
  const when = formatTime(until, now);
  return unfinished(
    'deadline',
    `Waiting until ${when} would pass the deadline (${reason}).`,
    `Start again after ${when}.`,
  );
}

export const interrupted = (state: RunState, signal: { name: string; number: number }): Ending => ({
  reason: 'interrupted',
  exitCode: 128 + signal.number,
  message: `Interrupted by ${signal.name}. The work so far is kept.`,
  next: goOn(state),
});

/** Recorded by the next run, for one that was killed. */
export const cutOff = (state: RunState): Ending => ({
  reason: 'interrupted',
  exitCode: 137,
  message: 'The run was cut off. The work so far is kept.',
  next: goOn(state),
});
