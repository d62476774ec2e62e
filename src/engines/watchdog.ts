import type { AgentCall } from '../core/agent.ts';
import { startTimer, type Timer } from '../sys/clock.ts';
import type { ErrorReport } from './failures.ts';

export type StopReason = 'timeout' | 'idle' | 'aborted' | 'lingering' | 'stuck' | 'hung-up';

export interface Ward {
  stop(): void;
  /** Asked of a process that has gone quiet without an end event. */
  seemsDone(): boolean;
}

const LINGER_MS = 10_000;
/** A longer pause is Ralph's to sit out: it can show the wait, and go to another engine meanwhile. */
export const LONGEST_PAUSE_MS = 60_000;
/** Silence after a limit may be a sleep, or a retry that worked and a model that is thinking. */
const SILENCE_AFTER_LIMIT_MS = 120_000;
const LONGEST_RETRYING_MS = 300_000;
/** A first refusal may only be a token that is about to be refreshed. */
const HOPELESS_RETRIES = 3;

/** Decides when an agent has to be ended, and remembers why. */
export class Watchdog {
  reason?: StopReason;

  readonly #ward: Ward;
  readonly #signal?: AbortSignal;
  readonly #lingerMs: number;
  readonly #timers: Partial<Record<StopReason | 'quiet', Timer>> = {};
  #retries?: { since: number; hopeless: number };

  constructor(call: AgentCall, ward: Ward) {
    this.#ward = ward;
    this.#signal = call.signal;
    this.#lingerMs = Math.min(LINGER_MS, call.idleTimeoutMs);
    this.#endAfter(call.timeoutMs, 'timeout');
    this.#endAfter(call.idleTimeoutMs, 'idle');
    this.#timers.quiet = startTimer(this.#lingerMs, () => ward.seemsDone() && this.#end('lingering'));
    this.#signal?.addEventListener('abort', this.#abort);
  }

  /** The process wrote something, whatever it was. */
  heard(): void {
    this.#timers.idle?.restart();
    this.#timers.quiet?.restart();
  }

  progressed(): void {
    this.#retries = undefined;
    this.#timers.stuck?.cancel();
  }

  retrying({ kind, resetsAt = 0 }: ErrorReport, delayMs?: number): void {
    this.#retries ??= { since: performance.now(), hopeless: 0 };
    if (kind === 'login' || kind === 'credit') this.#retries.hopeless++;
    this.#timers.stuck?.cancel();
    const stuck =
      Math.max(delayMs ?? 0, resetsAt - Date.now()) > LONGEST_PAUSE_MS ||
      this.#retries.hopeless >= HOPELESS_RETRIES ||
      performance.now() - this.#retries.since >= LONGEST_RETRYING_MS;
    if (stuck) this.#end('stuck');
    else if (kind === 'limit' && delayMs === undefined) this.#endAfter(SILENCE_AFTER_LIMIT_MS, 'stuck');
  }

  concluded(): void {
    if (!this.#timers.lingering) this.#endAfter(this.#lingerMs, 'lingering');
  }

  hangUp(): void {
    this.#end('hung-up');
  }

  dispose(): void {
    for (const timer of Object.values(this.#timers)) timer.cancel();
    this.#signal?.removeEventListener('abort', this.#abort);
  }

  readonly #abort = (): void => this.#end('aborted');

  #endAfter(ms: number, reason: StopReason): void {
    this.#timers[reason] = startTimer(ms, () => this.#end(reason));
  }

  #end(reason: StopReason): void {
    if (this.reason) return;
    this.reason = reason;
    this.#ward.stop();
  }
}
