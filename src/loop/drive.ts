// The loop: decide, perform, journal.
import { type Decision, decide, windDown } from '../core/decide.ts';
import { stopped } from '../core/endings.ts';
import type { Ending } from '../core/outcome.ts';
import type { Effects } from './effects.ts';
import type { Host } from './host.ts';
import { Tasks } from './tasks.ts';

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
          await host.sleep(tasks.isEmpty ? state.settings.deadline : decision.until);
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
