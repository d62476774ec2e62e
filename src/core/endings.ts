import { formatTime } from './duration.ts';
import { asFault } from './errors.ts';
import type { Hold } from './health.ts';
import type { Ending } from './outcome.ts';
import { type EngineHealth, type RunState, restingState } from './state.ts';
import { listOf, plural, shellQuote } from './text.ts';

const STALLS_ALLOWED = 3;
const EXHAUSTED_ALLOWED = 3;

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

const goOn = (state: RunState) => `Go on with: ${resumeCommand(state)}`;

export const stopped = (state: RunState): Ending => unfinished('stopped', 'Stopped, as you asked.', goOn(state));

export function faultEnding(error: unknown): Ending {
  const { exitCode, message, next } = asFault(error);
  return { reason: 'error', exitCode, message, next };
}

/** Why a run with ready stories starts no more of them. */
export function reasonToStop(state: RunState, now: number): Ending | undefined {
  const { settings, brokenGate, stall } = state;
  const hasGoal = settings.source !== 'prompt' || settings.promise !== undefined || state.gates.length > 0;
  if (state.stop) return stopped(state);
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
  if (hasGoal && stall && stall.count >= STALLS_ALLOWED) {
    const why = state.stories[0]?.failure?.reason ?? 'the agent did not give its promise';
    const message = `${stall.count} iterations in a row changed nothing and ended the same way: ${why}.`;
    return unfinished('stalled', message, 'Give the agent a hint with: ralph loop --resume "HINT"');
  }
  const cap = settings.maxIterations ?? state.allowance;
  if (state.iterations >= cap) {
    if (!hasGoal) return { reason: 'done', exitCode: 0, message: `Ran ${plural(cap, 'iteration')}.` };
    return unfinished('cap', `Reached the cap of ${plural(cap, 'iteration')}.`, goOn(state));
  }
  // A claim that only awaits its review belongs to an iteration that has begun.
  if (state.stories.some(({ claim }) => claim) && now < (settings.deadline ?? Infinity)) return undefined;
  if (state.usage.costUsd >= (settings.maxCostUsd ?? Infinity) - 1e-9) {
    const message = `Spent $${state.usage.costUsd.toFixed(2)} of a budget of $${settings.maxCostUsd?.toFixed(2)}.`;
    return unfinished('budget', message, goOn(state));
  }
  if (now >= (settings.deadline ?? Infinity)) return unfinished('deadline', 'The time is up.', goOn(state));
  return undefined;
}

/** How a run ends once no story is ready. */
export function finalEnding(state: RunState): Ending {
  const inState = (wanted: string) => state.stories.filter((story) => restingState(story) === wanted);
  const [blocked, stuck, skipped] = [inState('blocked'), inState('open'), inState('skipped')];
  const ids = (stories: { id: string }[]) => listOf(stories.map(({ id }) => id));
  const [first] = blocked;

  if (first && state.settings.source !== 'plan') {
    return unfinished(
      'blocked',
      `Blocked: ${first.blocked}`,
      `Answer with: ralph say "ANSWER", then: ${resumeCommand(state)}`,
    );
  }
  if (first) {
    const behind = stuck.length > 0 ? ` Waiting behind: ${ids(stuck)}.` : '';
    const next = `Answer with: ralph story retry ${shellQuote(first.id)} "ANSWER", then: ${resumeCommand(state)}`;
    return unfinished('blocked', `Blocked: ${ids(blocked)}.${behind}`, next);
  }
  if (stuck.length > 0) {
    const message = `Left waiting for a skipped story: ${ids(stuck)}.`;
    return unfinished(
      'blocked',
      message,
      'Bring it back with `ralph story retry ID`, or count it as done with `ralph story done ID`.',
    );
  }
  const landedRed = state.stories.some(({ landed }) => landed?.evidence.gates.some(({ tolerated }) => tolerated));
  const red = state.gates.filter(({ command }) => !state.green.includes(command));
  if (state.settings.allowRed && red.length > 0 && (landedRed || state.redAtStart)) {
    const message = `No story is left, but a gate is still red: ${listOf(red.map(({ name }) => name))}.`;
    return unfinished('red-gate', message, 'See why with: ralph check');
  }
  if (state.settings.source !== 'plan') return { reason: 'done', exitCode: 0, message: 'Done.' };
  const message = skipped.length > 0 ? `Done, apart from what was skipped: ${ids(skipped)}.` : 'Every story is done.';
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
