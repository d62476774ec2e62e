import type { AgentCall } from '../core/agent.ts';
import type { ErrorReport } from './failures.ts';
import type { Watcher } from './transcript.ts';

export type StopReason = 'timeout' | 'idle' | 'aborted' | 'lingering' | 'stuck' | 'hung-up';

export interface Clock {
  now(): number;
  /** Returns a function that cancels the timer. */
  after(ms: number, fire: () => void): () => void;
}

const LINGER_MS = 10_000;
/** A longer pause is Ralph's to sit out: it can show the wait, and go to another engine meanwhile. */
const LONGEST_PAUSE_MS = 60_000;
/** Silence after a limit may be a sleep, or a retry that worked and a model that is thinking. */
const SILENCE_AFTER_LIMIT_MS = 120_000;
const LONGEST_RETRYING_MS = 300_000;
/** A first refusal may only be a token that is about to be refreshed. */
const HOPELESS_RETRIES = 3;

/** Decides when an agent has to be ended, and remembers why. */
export class Watchdog implements Watcher {
  reason?: StopReason;

  readonly #call: AgentCall;
  readonly #clock: Clock;
  readonly #stop: () => void;
  readonly #timers = new Map<StopReason, () => void>();
  #heardAt: number;
  #retries?: { since: number; hopeless: number };

  constructor(call: AgentCall, clock: Clock, stop: () => void) {
    this.#call = call;
    this.#clock = clock;
    this.#stop = stop;
    this.#heardAt = clock.now();
    this.#set('timeout', call.timeoutMs);
    this.#checkIdle(call.idleTimeoutMs);
    call.signal?.addEventListener('abort', this.#abort);
  }

  /** The process wrote something, whatever it was. */
  heard(): void {
    this.#heardAt = this.#clock.now();
  }

  progressed(): void {
    this.#retries = undefined;
    this.#clear('stuck');
  }

  retrying(report: ErrorReport, delayMs?: number): void {
    const now = this.#clock.now();
    this.#retries ??= { since: now, hopeless: 0 };
    if (report.kind === 'login' || report.kind === 'credit') this.#retries.hopeless++;
    this.#clear('stuck');
    const longPause = delayMs !== undefined && delayMs > LONGEST_PAUSE_MS;
    if (longPause || this.#retries.hopeless >= HOPELESS_RETRIES || now - this.#retries.since >= LONGEST_RETRYING_MS) {
      this.#end('stuck');
    } else if (report.kind === 'limit' && delayMs === undefined) {
      this.#set('stuck', SILENCE_AFTER_LIMIT_MS);
    }
  }

  concluded(): void {
    if (!this.#timers.has('lingering')) this.#set('lingering', Math.min(LINGER_MS, this.#call.idleTimeoutMs));
  }

  hangUp(): void {
    this.#end('hung-up');
  }

  dispose(): void {
    for (const reason of this.#timers.keys()) this.#clear(reason);
    this.#call.signal?.removeEventListener('abort', this.#abort);
  }

  readonly #abort = (): void => this.#end('aborted');

  #checkIdle(afterMs: number): void {
    this.#set('idle', afterMs, () => {
      const left = this.#heardAt + this.#call.idleTimeoutMs - this.#clock.now();
      if (left > 0) this.#checkIdle(left);
      else this.#end('idle');
    });
  }

  #set(reason: StopReason, ms: number, fire = () => this.#end(reason)): void {
    this.#timers.set(reason, this.#clock.after(ms, fire));
  }

  #clear(reason: StopReason): void {
    this.#timers.get(reason)?.();
    this.#timers.delete(reason);
  }

  #end(reason: StopReason): void {
    if (this.reason) return;
    this.reason = reason;
    this.#stop();
  }
}
