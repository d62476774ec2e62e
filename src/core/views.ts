import type { Ending } from './outcome.ts';
import type { PlaceInQueue } from './queue-words.ts';
import type { RunState, Step, StoryState } from './state.ts';

export type RunPhase = 'running' | 'waiting' | 'paused' | 'interrupted' | 'ended';

/** `alive` says whether the run's process still is: a killed run could not record its end. */
export function phaseOf(state: RunState, alive: boolean): RunPhase {
  if (state.ending) return state.ending.reason === 'interrupted' ? 'interrupted' : 'ended';
  if (!alive) return 'interrupted';
  if (state.pause === 'paused') return 'paused';
  return state.wait && state.active.length === 0 ? 'waiting' : 'running';
}

/** Null where no engine reported a cost. */
export const knownCost = ({ usage, active }: RunState): number | null =>
  usage.costUsd === 0 && (usage.unpriced > 0 || (usage.calls === 0 && active.length > 0)) ? null : usage.costUsd;

export function formatCost(costUsd: number | null, partial = false): string {
  return costUsd === null ? 'cost unknown' : `${partial ? 'at least ' : ''}$${costUsd.toFixed(2)}`;
}

export interface StoryStatus {
  id: string;
  title: string;
  state: StoryState;
  /** Why it is blocked, or what it waits for. */
  reason?: string;
  commit?: string;
  /** The machine that has it or had it, in a fleet. */
  worker?: string;
}

/** Times are epoch milliseconds. */
export interface RunStatus {
  id: string;
  state: RunPhase;
  startedAt: number;
  updatedAt: number;
  iterations: number;
  costUsd: number | null;
  /** Some calls reported no cost, so the real figure is higher. */
  costPartial: boolean;
  active: { story: string; step: Step; attempt: number; engine: string; since: number; queue?: PlaceInQueue }[];
  lastAction?: { text: string; at: number };
  /** A pause or a stop that takes effect after the current iteration. */
  pending?: 'pause' | 'stop';
  wait?: { until: number; reason: string };
  ending?: Ending;
}

/** What `ralph status --json` prints. */
export interface Status {
  project: string;
  branch: string | null;
  /** The base that has all of the branch's work. */
  mergedInto: string | null;
  plan: string | null;
  total: number;
  done: number;
  stories: StoryStatus[];
  run: RunStatus | null;
  /** A `ralph pr --follow` that is going. */
  follower?: { pid: number; since: number };
  warnings: string[];
}
