import type { EventBody } from '../core/events.ts';
import type { Ending } from '../core/outcome.ts';
import type { RunState } from '../core/state.ts';

/** Where a run lives: a process with a journal file, or a workflow. */
export interface Host {
  /** Every emitted event is folded into it. */
  readonly state: RunState;
  emit(event: EventBody): void;
  now(): number;
  /** Journals what the user has asked for or changed. */
  listen(): Promise<void>;
  /** Returns at `until`, when the user speaks, or once `wake` has been called. */
  sleep(until?: number): Promise<void>;
  wake(): void;
  /** Set once a signal has come. */
  interruption(): Ending | undefined;
  /** A last chance for the user to unblock something. True if they may have. */
  consult(): Promise<boolean>;
}
