// The agents that following starts, under one budget.
import { loadConfig } from '../../config/index.ts';
import type { Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import type { LiveEvent } from '../../core/events.ts';
import { withoutGaps } from '../../core/objects.ts';
import type { Ending } from '../../core/outcome.ts';
import type { RunOptions, Settings } from '../../core/settings.ts';
import type { RunState } from '../../core/state.ts';
import { plural } from '../../core/text.ts';
import { readRun } from '../../store/journal.ts';
import { listRuns } from '../../store/runs.ts';
import { requireCostReports, requireEngine } from '../engines.ts';
import { runProject } from '../run/run.ts';
import { resumed, settle } from '../run/settings.ts';

/** After these, the work itself has had its chance. Any other ending ends the following too. */
const OF_THE_WORK: Ending['reason'][] = ['done', 'blocked', 'red-gate', 'stalled'];

/** Thrown to end the following. What was under way is taken up by the next. */
export class Ended extends Error {
  readonly ending: Pick<Ending, 'exitCode' | 'message' | 'next'>;

  constructor(message: string, exitCode = 1, next = 'Go on with: ralph pr --follow') {
    super(message);
    this.ending = { message, exitCode, next };
  }
}

/** How the branch's stories were done. What they were, where, and until when does not carry over. */
function inherited({ stateDir }: Project, branch: string, flags: RunOptions): RunOptions {
  const runs = listRuns(stateDir).flatMap((run) => readRun(stateDir, run)?.state ?? []);
  const last = runs.findLast((run) => run.branch === branch && run.sequence > 0 && !run.options.isOutside);
  if (!last) return flags;
  const { task, loop, prompt, completionPromise, prd, progress, issue, label, resume, pick, parallel, ...how } =
    resumed(last, flags);
  const { temporal, remote, worktree, allowRed, maxTime, until, maxIterations, ...kept } = how;
  return { ...kept, ...flags };
}

export interface Hooks {
  signal: AbortSignal;
  onEvent?(event: LiveEvent): void;
}

export class Agents {
  readonly options: RunOptions;
  readonly settings: Settings;
  readonly config: Config;
  readonly #hooks: Hooks;
  #costUsd = 0;
  #iterations = 0;
  /** A run is under way that `ralph stop` reaches by itself. */
  isRunning = false;

  private constructor(options: RunOptions, settings: Settings, config: Config, hooks: Hooks) {
    this.options = options;
    this.settings = settings;
    this.config = config;
    this.#hooks = hooks;
  }

  /** Throws where no agent could be started. */
  static async open(project: Project, branch: string, flags: RunOptions, hooks: Hooks): Promise<Agents> {
    const [config, options] = [await loadConfig(project.root), inherited(project, branch, withoutGaps(flags))];
    const { settings, chosen } = await settle(project, config, { ...options, task: 'follow', autoCommit: true });
    requireCostReports({ settings, stories: [] });
    requireEngine(config, options, chosen.engines);
    return new Agents(options, settings, config, hooks);
  }

  spend(costUsd = 0, iterations = 1): void {
    this.#costUsd += costUsd;
    this.#iterations += iterations;
  }

  requireTime(): void {
    if (Date.now() >= (this.settings.deadline ?? Infinity)) throw new Ended('The time is up.');
  }

  /** Throws where nothing is left. */
  left(): RunOptions {
    const { maxCostUsd, maxIterations, deadline } = this.settings;
    this.#hooks.signal.throwIfAborted();
    this.requireTime();
    if (maxCostUsd !== undefined && this.#costUsd >= maxCostUsd - 1e-9)
      throw new Ended(`Spent $${this.#costUsd.toFixed(2)} of a budget of $${maxCostUsd.toFixed(2)}.`);
    if (maxIterations !== undefined && this.#iterations >= maxIterations)
      throw new Ended(`Reached the cap of ${plural(maxIterations, 'iteration')}.`);
    return {
      maxCost: maxCostUsd && maxCostUsd - this.#costUsd,
      maxIterations: maxIterations && maxIterations - this.#iterations,
      maxTime: deadline && Math.max(1, deadline - Date.now()),
      until: undefined,
    };
  }

  /** `halt` is for the caller to throw, once it has seen to what landed. `startsRed`: red gates are what it is to mend. */
  async run(project: Project, { verifyCommand = [], ...work }: RunOptions, { startsRed = false } = {}) {
    const { signal, onEvent } = this.#hooks;
    const gates = [...(this.options.verifyCommand ?? []), ...verifyCommand];
    const options = withoutGaps({ ...this.options, ...this.left(), ...work, verifyCommand: gates, autoCommit: true });
    let state: RunState | undefined;
    const ending = await runProject(project, options, {
      signal,
      onEvent(event, now) {
        state = now;
        if (startsRed && event.type === 'gates-surveyed') return;
        // Its advice is for someone who has started the run by hand.
        onEvent?.(event.type === 'run-ended' ? { ...event, next: undefined } : event);
      },
    }).finally(() => this.spend(state?.usage.costUsd, state?.iterations ?? 0));
    const { reason, message, exitCode, next } = ending;
    const isFault = reason === 'engine' || reason === 'error';
    const halt = OF_THE_WORK.includes(reason) ? undefined : new Ended(message, exitCode, isFault ? next : undefined);
    return { ending, story: state?.stories[0], halt };
  }
}
