// The effects that are under way, and the events that frame each.
import { engineLabel } from '../core/agent.ts';
import type { Action } from '../core/decide.ts';
import { faultEnding } from '../core/endings.ts';
import { identityOf } from '../core/identity.ts';
import type { Ending } from '../core/outcome.ts';
import { activeStartedAs, isWanted, storyIn } from '../core/state.ts';
import type { Effects } from './effects.ts';
import type { Host } from './host.ts';

export class Tasks {
  /** How the run has to end, once anything has thrown. */
  fault?: Ending;
  readonly #host: Host;
  readonly #effects: Effects;
  readonly #running = new Map<Action, AbortController>();

  constructor(host: Host, effects: Effects) {
    this.#host = host;
    this.#effects = effects;
  }

  get isEmpty(): boolean {
    return this.#running.size === 0;
  }

  /** Only attempts and landings show in the state while they last, so nothing is decided beside any other task. */
  get areExclusive(): boolean {
    return [...this.#running.keys()].some(({ kind }) => kind !== 'attempt' && kind !== 'land');
  }

  start(action: Action): void {
    const controller = new AbortController();
    this.#running.set(action, controller);
    void perform(this.#host, this.#effects, action, controller.signal)
      .catch((error) => this.fail(error))
      .finally(() => {
        this.#running.delete(action);
        this.#host.wake();
      });
  }

  fail(error: unknown): void {
    this.fault ??= faultEnding(error);
  }

  abortAll(): void {
    for (const controller of this.#running.values()) controller.abort();
  }

  /** Ends the attempts at stories that the user has since skipped, marked done or removed. */
  abortUnwanted(): void {
    const { state } = this.#host;
    for (const [action, controller] of this.#running) {
      // With `--pick agent`, an attempt may have turned to another story.
      const active = action.kind === 'attempt' && activeStartedAs(state, action.job.story);
      if (!active) continue;
      const story = storyIn(state, active.story);
      if (!story || !isWanted(story)) controller.abort();
    }
  }
}

/** Its first event is emitted before it returns, so that the next decision knows of it. */
async function perform(host: Host, effects: Effects, action: Action, signal: AbortSignal): Promise<void> {
  switch (action.kind) {
    case 'baseline': {
      // With half-done work in the tree, the gates cannot be asked what they made of it before.
      const results = host.state.held ? [] : await effects.baselineGates(action.context, signal);
      return host.emit({ type: 'gates-surveyed', results: signal.aborted ? [] : results });
    }
    case 'attempt': {
      const { story, slot, iteration, attempt, engine } = action.job;
      host.emit({ type: 'attempt-started', story, slot, iteration, attempt, engine: engineLabel(engine) });
      return host.emit({ type: 'attempt-ended', ...(await effects.attempt(action.job, signal)) });
    }
    case 'land': {
      const { job, candidate } = action;
      host.emit({ type: 'step-started', story: job.story, step: 'land' });
      const outcome = await effects.land(job, candidate, signal);
      return host.emit({ type: 'land-ended', story: job.story, outcome });
    }
    case 'shelve': {
      const { job, cause, reason, suspect } = action;
      const outcome = await effects.shelve(job, suspect, signal);
      return host.emit({ type: 'story-shelved', story: job.story, cause, reason, outcome });
    }
    case 'fresh-clone': {
      const outcome = await effects.gateFreshClone(action.context, action.since, signal);
      return signal.aborted ? undefined : host.emit({ type: 'fresh-clone-gated', outcome });
    }
    case 'amend': {
      const { amendment } = action;
      const refusal = await effects.amend(amendment, host.state.stories.map(identityOf));
      return host.emit({ type: 'amendment-ended', amendment, refusal });
    }
  }
}
