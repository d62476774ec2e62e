// The effects that are under way, and the events that frame each.
import { engineLabel } from '../core/agent.ts';
import type { Action } from '../core/decide.ts';
import { faultEnding } from '../core/endings.ts';
import { mayQueue, staysInQueue } from '../core/fold-queue.ts';
import { identityOf } from '../core/identity.ts';
import type { Ending } from '../core/outcome.ts';
import { isGatedInVain } from '../core/queue.ts';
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

  /** Nothing is decided beside a task that does not show in the state while it lasts. */
  get areExclusive(): boolean {
    return [...this.#running.keys()].some(({ kind }) => !['attempt', 'check', 'land'].includes(kind));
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

  /** Ends the attempts at stories that the user has since skipped, marked done or removed, and gates that run in vain. */
  abortUnwanted(): void {
    const { state } = this.#host;
    for (const [action, controller] of this.#running) {
      // With `--pick agent`, an attempt may have turned to another story.
      const active = (action.kind === 'attempt' || action.kind === 'check') && activeStartedAs(state, action.job.story);
      if (!active) continue;
      const story = storyIn(state, active.story);
      if (!story || !isWanted(story) || (action.kind === 'check' && isGatedInVain(state, active))) controller.abort();
    }
  }
}

/** Its first event is emitted before it returns, so that the next decision knows of it. */
async function perform(host: Host, effects: Effects, action: Action, signal: AbortSignal): Promise<void> {
  switch (action.kind) {
    case 'baseline': {
      // With half-done work in the tree, the gates cannot be asked what they made of it before.
      const gated = host.state.held ? undefined : await effects.baselineGates(action.context, action.known, signal);
      return host.emit({ type: 'gates-surveyed', ...(gated && !signal.aborted ? gated : { results: [] }) });
    }
    case 'attempt': {
      const { story, slot, sequence, iteration, attempt, engine, reviewer, sendBack, claim } = action.job;
      host.emit({ type: 'attempt-started', story, slot, iteration, attempt, engine: engineLabel(engine) });
      const { outcome, ...end } = await effects.attempt(action.job, signal);
      if (outcome.kind !== 'queued') return host.emit({ type: 'attempt-ended', ...end, outcome });
      if (!mayQueue(host.state, activeStartedAs(host.state, story)))
        return host.emit({ type: 'attempt-ended', story, outcome: { kind: 'interrupted', work: outcome.work } });
      const assignment = { sequence, iteration, attempt, engine, reviewer, sendBack };
      const isResumed = claim?.at === outcome.handover.claim.at && claim !== undefined;
      return host.emit({ type: 'queue-joined', story, outcome, assignment, isResumed });
    }
    case 'check': {
      const { job, behind } = action;
      const { story } = job;
      host.emit({ type: 'queue-check-started', story, behind });
      const outcome = await effects.checkInQueue(job, signal);
      if (outcome.kind === 'returned' || staysInQueue(host.state, activeStartedAs(host.state, story), outcome))
        return host.emit({ type: 'queue-check-ended', story, outcome });
      return host.emit({ type: 'attempt-ended', story, outcome });
    }
    case 'return':
      return host.emit({ type: 'land-ended', story: action.story, outcome: action.outcome });
    case 'overtake':
      return host.emit({ type: 'queue-overtaken', story: action.story });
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
