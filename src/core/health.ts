import { type EngineChoice, type EngineFailure, engineLabel } from './agent.ts';
import { HOUR, MINUTE, SECOND } from './duration.ts';
import type { EngineHealth, RunState } from './state.ts';

/** Clocks differ a little, and a call just before the reset would be wasted. */
const PAST_RESET = 3 * SECOND;
const LONGEST_OUTAGE = 6 * HOUR;
const LONGEST_PROBE = 30 * MINUTE;
const CRASHES_ALLOWED = 3;

export function healthOf(state: RunState, engine: string): EngineHealth {
  const known = state.engines.find((health) => health.engine === engine);
  if (known) return known;
  const health = { engine, strikes: 0 };
  state.engines.push(health);
  return health;
}

export function noteFailure(health: EngineHealth, failure: EngineFailure, now: number): void {
  const sameKind = health.failure?.kind === failure.kind;
  // Several slots run into the same trouble at once; that is one strike.
  if (sameKind && now < (health.until ?? 0)) return;
  const strikes = sameKind ? health.strikes + 1 : 1;
  const since = (sameKind && health.since) || now;
  Object.assign(health, { failure, strikes, since });

  if (failure.kind === 'limit') {
    const probe = now + Math.min(10 * SECOND * 3 ** (strikes - 1), LONGEST_PROBE);
    const reset = (failure.resetsAt ?? 0) + PAST_RESET;
    health.until = reset > now ? reset : probe;
  } else if (failure.kind === 'outage' && now - since < LONGEST_OUTAGE) {
    health.until = now + Math.min(2 * SECOND * 2 ** (strikes - 1), 5 * MINUTE);
  } else if (failure.kind === 'crash' && strikes < CRASHES_ALLOWED) {
    health.until = now + strikes * SECOND;
  } else {
    health.unusable = true;
  }
}

export function noteSuccess(health: EngineHealth, now: number): void {
  // Another slot may have hit a limit while this call was finishing.
  if (now < (health.until ?? 0)) return;
  Object.assign(health, { strikes: 0, since: undefined, failure: undefined, until: undefined });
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

function failureHold({ engine, failure, until }: EngineHealth): Hold | undefined {
  if (!failure || until === undefined) return undefined;
  const what = { limit: 'is at its usage limit', crash: 'crashed' }[failure.kind as string] ?? 'is not answering';
  return { until, reason: `${engine} ${what}: ${failure.message}`, brief: failure.kind !== 'limit' };
}

export type EngineVerdict =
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
    const [hold] = (health ? [failureHold(health), quotaHold(health, state.settings.reserve)] : [])
      .filter((one): one is Hold => one !== undefined && one.until > now)
      .sort((a, b) => b.until - a.until);
    if (!hold) return { kind: 'ready', engine };
    holds.push(hold);
    if (hold.brief) break;
  }
  const [soonest] = holds.sort((a, b) => a.until - b.until);
  return soonest ? { kind: 'held', ...soonest } : { kind: 'unusable', health: unusable };
}
