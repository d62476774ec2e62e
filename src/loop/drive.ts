// The loop: decide, perform, journal.
import { type Decision, decide, windDown } from '../core/decide.ts';
import { stopped } from '../core/endings.ts';
import type { EventBody } from '../core/events.ts';
import type { Ending } from '../core/outcome.ts';
import type { RunState } from '../core/state.ts';
import type { Effects } from './effects.ts';
import { Tasks } from './tasks.ts';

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

export async function drive(host: Host, effects: Effects): Promise<Ending> {
  const { state } = host;
  const tasks = new Tasks(host, effects);
  for (;;) {
    try {
      if (!tasks.fault) await host.listen();
      const decision = nextDecision(host, tasks);
      switch (decision.kind) {
        case 'end':
          if (decision.ending.reason === 'blocked' && (await host.consult())) break;
          return tasks.fault ?? host.interruption() ?? decision.ending;
        case 'pause':
          host.emit({ type: 'run-paused' });
          break;
        case 'wait': {
          const { until, reason } = decision;
          if (state.wait?.until !== until) host.emit({ type: 'wait-started', until, reason });
          await host.sleep(until);
          break;
        }
        case 'idle':
          await host.sleep(tasks.isEmpty ? state.settings.deadline : undefined);
          break;
        default:
          tasks.start(decision);
      }
    } catch (error) {
      tasks.fail(error);
    }
  }
}

/** A fault, a signal and `stop --now` halt the run: its tasks are ended, and it ends once they have. */
function nextDecision(host: Host, tasks: Tasks): Decision {
  const { state } = host;
  const halt = tasks.fault ?? host.interruption() ?? (state.stop === 'now' ? stopped(state) : undefined);
  if (!halt) {
    tasks.abortUnwanted();
    return tasks.areExclusive ? { kind: 'idle' } : decide(state, host.now());
  }
  tasks.abortAll();
  return tasks.isEmpty ? windDown(state, halt) : { kind: 'idle' };
}
