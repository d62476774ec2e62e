// The loop: decide, perform, journal.
import { engineLabel } from '../core/agent.ts';
import { type Decision, decide } from '../core/decide.ts';
import { faultEnding, stopped } from '../core/endings.ts';
import type { EventBody } from '../core/events.ts';
import type { Ending } from '../core/outcome.ts';
import { type RunState, restingState, storyIn } from '../core/state.ts';
import type { Effects } from './effects.ts';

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
  /** A last chance for the user to unblock something. True if they did. */
  consult(): Promise<boolean>;
}

interface Task {
  /** Present for an attempt, which is ended once its story is no longer wanted. */
  story?: string;
  /** Nothing else is started meanwhile. */
  exclusive: boolean;
  controller: AbortController;
}

type Action = Extract<Decision, { kind: 'survey' | 'attempt' | 'land' | 'shelve' | 'amend' }>;

export async function drive(host: Host, effects: Effects): Promise<Ending> {
  const { state } = host;
  const tasks = new Set<Task>();
  let fault: Ending | undefined;
  const fail = (error: unknown) => {
    fault ??= faultEnding(error);
  };

  function start(action: Action): void {
    const story = action.kind === 'attempt' ? action.job.story : undefined;
    const task = {
      story,
      exclusive: action.kind !== 'attempt' && action.kind !== 'land',
      controller: new AbortController(),
    };
    tasks.add(task);
    void perform(host, effects, action, task.controller.signal)
      .catch(fail)
      .finally(() => {
        tasks.delete(task);
        host.wake();
      });
  }

  for (;;) {
    try {
      if (!fault) await host.listen();
      const halt = fault ?? host.interruption() ?? (state.stop === 'now' ? stopped(state) : undefined);
      for (const { story, controller } of tasks) if (halt || isUnwanted(state, story)) controller.abort();
      if (halt && tasks.size === 0) return halt;
      const decision: Decision =
        halt || [...tasks].some((task) => task.exclusive) ? { kind: 'idle' } : decide(state, host.now());

      if (decision.kind === 'end') {
        if (decision.ending.reason !== 'blocked' || !(await host.consult()))
          return host.interruption() ?? decision.ending;
      } else if (decision.kind === 'pause') {
        host.emit({ type: 'run-paused' });
      } else if (decision.kind === 'wait') {
        if (state.wait?.until !== decision.until)
          host.emit({ type: 'wait-started', until: decision.until, reason: decision.reason });
        await host.sleep(decision.until);
      } else if (decision.kind === 'idle') {
        await host.sleep(tasks.size === 0 ? state.settings.deadline : undefined);
      } else {
        start(decision);
      }
    } catch (error) {
      fail(error);
    }
  }
}

function isUnwanted(state: RunState, id: string | undefined): boolean {
  // With `--pick agent`, the attempt may have turned to another story.
  if (id === undefined || !state.active.some(({ story }) => story === id)) return false;
  const story = storyIn(state, id);
  return !story || story.withdrawn === true || restingState(story) !== 'open';
}

/** Its first event is emitted before it returns, so that the next decision knows of it. */
async function perform(host: Host, effects: Effects, action: Action, signal: AbortSignal): Promise<void> {
  switch (action.kind) {
    case 'survey': {
      // With half-done work in the tree, the gates cannot be asked what they made of it before.
      const results = host.state.held ? [] : await effects.survey(action.context, signal);
      return host.emit({ type: 'gates-surveyed', results: signal.aborted ? [] : results });
    }
    case 'attempt': {
      const { story, slot, iteration, attempt, engine } = action.job;
      host.emit({ type: 'attempt-started', story, slot, iteration, attempt, engine: engineLabel(engine) });
      return host.emit({ type: 'attempt-ended', ...(await effects.attempt(action.job, signal)) });
    }
    case 'land': {
      const { story } = action.job;
      host.emit({ type: 'step-started', story, step: 'land' });
      return host.emit({
        type: 'land-ended',
        story,
        outcome: await effects.land(action.job, action.candidate, signal),
      });
    }
    case 'shelve': {
      const { job, cause, reason, suspect } = action;
      const outcome = await effects.shelve(job, suspect, signal);
      return host.emit({ type: 'story-shelved', story: job.story, cause, reason, outcome });
    }
    case 'amend':
      return host.emit({
        type: 'amendment-ended',
        amendment: action.amendment,
        refusal: await effects.amend(action.amendment),
      });
  }
}
