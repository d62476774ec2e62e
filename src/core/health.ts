import { type EngineChoice, type EngineFailure, engineLabel } from './agent.ts';
import { formatDuration, HOUR, MINUTE, SECOND } from './duration.ts';
import type { EngineHealth, RunState, StoryRecord } from './state.ts';
import { clip, oneLine } from './text.ts';

/** Clocks differ a little, and a call just before the reset would be wasted. */
const PAST_RESET = 3 * SECOND;
const LONGEST_OUTAGE = 6 * HOUR;
const LONGEST_PROBE = 30 * MINUTE;
const LONGEST_BACKOFF = 5 * MINUTE;
/** After so many in a row that brought nothing, a reset is only the earliest time to try. */
const RESETS_BELIEVED = 5;
const CRASHES_ALLOWED = 3;
/** An error that may be a limit is sat out only so often before the fallback takes over. */
const BRIEF_STRIKES = 2;
const SETBACKS_ALLOWED = { declined: 3, unknown: 8 };

export function healthOf(state: RunState, engine: string): EngineHealth {
  const known = state.engines.find((health) => health.engine === engine);
  if (known) return known;
  const health = { engine, strikes: 0 };
  state.engines.push(health);
  return health;
}

export function noteFailure(health: EngineHealth, failure: EngineFailure, now: number): void {
  const earlier = health.failure?.kind;
  // Several slots run into the same trouble at once; that is one strike.
  if (earlier === failure.kind && now < (health.until ?? 0)) return;
  // An engine that crashes and times out by turns is in one outage, whose pauses must go on growing.
  const continues = earlier !== undefined && (earlier === 'limit') === (failure.kind === 'limit');
  health.strikes = continues ? health.strikes + 1 : 1;
  health.since = continues ? (health.since ?? now) : now;
  health.crashes = failure.kind === 'crash' ? (health.crashes ?? 0) + 1 : 0;
  health.failure = failure;
  health.until = nextTry(health, failure, now);
  health.unusable ||= health.until === undefined;
}

/** Undefined where trying again is no use. */
function nextTry(health: EngineHealth, { kind, resetsAt = 0 }: EngineFailure, now: number): number | undefined {
  const { strikes, crashes = 0, since = now } = health;
  const growing = (first: number, factor: number, longest: number) =>
    now + Math.min(first * factor ** (strikes - 1), longest);
  if (kind === 'limit') {
    const [reset, probe] = [resetsAt + PAST_RESET, growing(10 * SECOND, 3, LONGEST_PROBE)];
    return reset > now && strikes <= RESETS_BELIEVED ? reset : Math.max(reset, probe);
  }
  if (now - since >= LONGEST_OUTAGE) return undefined;
  const probe = growing(2 * SECOND, 2, LONGEST_BACKOFF);
  if (kind === 'outage' || kind === 'declined') return probe;
  // The time in an unknown error may be about anything, so it never puts the next try off for long.
  if (kind === 'unknown') return Math.max(probe, Math.min(resetsAt + PAST_RESET, now + LONGEST_PROBE));
  return kind === 'crash' && crashes < CRASHES_ALLOWED ? growing(SECOND, 2, LONGEST_BACKOFF) : undefined;
}

/** Trouble that one story runs into again and again, while the model answers, must not hold up the others all night. */
export function noteSetback(story: StoryRecord, { kind, midway, message }: EngineFailure): void {
  if (kind !== 'declined' && !(kind === 'unknown' && midway)) return;
  story.setbacks = (story.setbacks ?? 0) + 1;
  if (story.setbacks < SETBACKS_ALLOWED[kind]) return;
  story.blocked = `the engine broke off ${story.setbacks} times: ${clip(oneLine(message), 300)}`;
  story.setbacks = undefined;
}

export function noteSuccess(health: EngineHealth, now: number): void {
  // Another slot may have hit a limit while this call was finishing.
  if (now < (health.until ?? 0)) return;
  Object.assign(health, { strikes: 0, crashes: 0, since: undefined, failure: undefined, until: undefined });
}

export interface Hold {
  until: number;
  reason: string;
  /** Brief enough to sit out, rather than hand the work to a fallback. */
  brief?: boolean;
}

function quotaHold({ engine, quota }: EngineHealth, reserve = 0): Hold | undefined {
  if (!quota) return undefined;
  const low = quota.windows.filter(({ used }) => 1 - used < reserve - 1e-9);
  const fullest = quota.windows.toSorted((a, b) => b.used - a.used).slice(0, 1);
  if (low.length === 0 && !quota.overage) return undefined;
  const resets = (low.length > 0 ? low : fullest).map(({ resetsAt }) => resetsAt ?? quota.at + LONGEST_PROBE);
  return {
    until: resets.length > 0 ? Math.max(...resets) + PAST_RESET : quota.at + LONGEST_PROBE,
    reason: quota.overage
      ? `${engine} has begun paid overage`
      : `less than ${Math.round(reserve * 100)}% of ${engine}'s quota is left`,
  };
}

const TROUBLES: Partial<Record<EngineFailure['kind'], string>> = {
  limit: 'is at its usage limit',
  crash: 'crashed',
  declined: 'broke off its answer',
  unknown: `reports an error, and is tried for up to ${formatDuration(LONGEST_OUTAGE)}`,
};

function failureHold({ engine, failure, until, strikes }: EngineHealth): Hold | undefined {
  if (!failure || until === undefined) return undefined;
  const what = TROUBLES[failure.kind] ?? 'is not answering';
  const { kind, message, resetsAt } = failure;
  const brief = kind === 'unknown' ? strikes <= BRIEF_STRIKES && !resetsAt : kind !== 'limit' && kind !== 'declined';
  return { until, reason: `${engine} ${what}: ${message}`, brief };
}

function longestHold(health: EngineHealth, reserve: number | undefined): Hold | undefined {
  const holds = [failureHold(health), quotaHold(health, reserve)].filter((hold) => hold !== undefined);
  return holds.sort((a, b) => b.until - a.until)[0];
}

type EngineVerdict =
  { kind: 'ready'; engine: EngineChoice } | ({ kind: 'held' } & Hold) | { kind: 'unusable'; health: EngineHealth };

/** The first of `choices` that can be called now; else the shortest wait; else why none ever can. */
export function chooseEngine(state: RunState, choices: readonly EngineChoice[], now: number): EngineVerdict {
  const holds: Hold[] = [];
  let unusable: EngineHealth = { engine: '', strikes: 0 };
  for (const engine of choices) {
    const health = state.engines.find((known) => known.engine === engineLabel(engine));
    if (health?.unusable) {
      unusable = health;
      continue;
    }
    const hold = health && longestHold(health, state.settings.reserve);
    if (!hold || hold.until <= now) return { kind: 'ready', engine };
    holds.push(hold);
    if (hold.brief) break;
  }
  const [soonest] = holds.sort((a, b) => a.until - b.until);
  return soonest ? { kind: 'held', ...soonest } : { kind: 'unusable', health: unusable };
}
