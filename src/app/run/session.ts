// A run in this process: its journal, its inbox and its clock.

import fs from 'node:fs';
import { type AnyControl, STORY_GONE } from '../../core/control.ts';
import { interrupted } from '../../core/endings.ts';
import type { ActivityEvent, EventBody, LiveEvent, RunEvent } from '../../core/events.ts';
import { apply, initialState } from '../../core/fold.ts';
import type { Ending } from '../../core/outcome.ts';
import type { RunStart, RunState } from '../../core/state.ts';
import { agentHasPlan } from '../../core/state.ts';
import type { Host } from '../../loop/host.ts';
import { inboxDir, type Letter, readInbox, requestOf } from '../../store/inbox.ts';
import { createJournal, type JournalWriter } from '../../store/journal.ts';
import { makePrivateDir } from '../../sys/files.ts';
import { maskData } from '../../sys/secrets/mask.ts';
import { type Ask, consult } from './consult.ts';

/** Timers stand still while a laptop sleeps, and a watcher can miss a letter, so the loop looks up this often. */
const GLANCE_MS = 1000;
const SIGNALS: Record<string, number> = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 };

export interface RunHooks {
  /** Gets each event once it is in the journal. */
  onEvent?(event: LiveEvent, state: RunState): void;
  /** Interrupts the run. Its reason may be a signal's name, which then decides the exit code. */
  signal?: AbortSignal;
  /** Asks the user about a blocked story. An answer makes Ralph try it again. */
  ask?: Ask;
  /** What happened on the way to this run, for its journal. */
  news?: EventBody[];
}

export interface RunResult extends Ending {
  /** The run's id. */
  run: string;
}

export class Session implements Host {
  readonly state: RunState;
  /** Takes in the user's changes to the plan. */
  rereadPlan?: () => Promise<unknown>;
  readonly #stateDir: string;
  readonly #journal: JournalWriter;
  readonly #hooks: RunHooks;
  #watcher?: fs.FSWatcher;
  #isWoken = false;
  #alarm?: () => void;

  /** Starts a new run's journal, or goes on with that of `from`. */
  constructor(stateDir: string, from: { start: RunStart } | { state: RunState }, hooks: RunHooks) {
    this.#stateDir = stateDir;
    this.#hooks = hooks;
    this.#journal = createJournal(stateDir, 'start' in from ? from.start.run : from.state.run);
    if ('state' in from) {
      this.state = from.state;
      return;
    }
    const event = { type: 'run-started', ...from.start, at: Date.now() } as const;
    this.#journal.append(event, undefined);
    this.state = initialState(structuredClone(event));
    hooks.onEvent?.(event, this.state);
    hooks.signal?.addEventListener('abort', this.wake);
    try {
      this.#watcher = fs.watch(makePrivateDir(inboxDir(stateDir)), this.wake).on('error', () => {});
    } catch {
      // The system is out of watchers. Letters are then found at the next glance.
    }
  }

  emit = (body: EventBody): void => this.record({ ...maskData(body), at: Date.now() });

  record = (event: RunEvent): void => {
    this.#journal.append(event, this.state);
    apply(this.state, event);
    this.#hooks.onEvent?.(event, this.state);
  };

  show = (event: ActivityEvent): void => {
    this.#journal.logActivity(event);
    this.#hooks.onEvent?.(event, this.state);
  };

  now = Date.now;

  async listen(): Promise<void> {
    const { state } = this;
    for (const { discard, ...letter } of readInbox(this.#stateDir)) {
      if (letter.planKey !== undefined && letter.planKey !== state.planKey) continue;
      const control = this.addressed(letter);
      if (control) this.emit({ type: 'control-received', control });
      else if ('story' in letter.control && !['amended', 'reverted'].includes(letter.control.kind)) {
        const { kind, story } = letter.control;
        const title = letter.seen?.find(({ id }) => id === story)?.title;
        const text = `Could not carry out \`story ${kind} ${story}\`${title ? ` ("${title}")` : ''}: ${STORY_GONE}`;
        this.emit({ type: 'notice', level: 'warning', text, isRefusal: true });
      }
      discard();
    }
    // The user may be half-way through an edit. If it stays broken, the next story finds out.
    if (!agentHasPlan(state) && state.pause !== 'paused') await this.rereadPlan?.().catch(() => {});
  }

  /** Undefined for a letter to an earlier run, or about a story that has gone. */
  addressed(letter: Letter): AnyControl | undefined {
    if (letter.run !== undefined && letter.run !== this.state.run) return undefined;
    return requestOf(letter, this.state.stories);
  }

  async sleep(until = Infinity): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.#isWoken) {
      await new Promise<void>((resolve) => {
        this.#alarm = resolve;
        timer = setTimeout(resolve, Math.max(1, Math.min(until - Date.now(), GLANCE_MS)));
      });
    }
    clearTimeout(timer);
    this.#isWoken = false;
  }

  wake = (): void => {
    this.#isWoken = true;
    this.#alarm?.();
  };

  interruption(): Ending | undefined {
    const { signal } = this.#hooks;
    const name = String(signal?.reason) in SIGNALS ? String(signal?.reason) : 'SIGINT';
    return signal?.aborted ? interrupted(this.state, { name, number: SIGNALS[name] ?? 2 }) : undefined;
  }

  async consult(): Promise<boolean> {
    const { ask } = this.#hooks;
    const isOurs = ({ planKey = this.state.planKey }: Letter) => planKey === this.state.planKey;
    return ask !== undefined && !this.state.stop && consult(this, ask, () => readInbox(this.#stateDir).some(isOurs));
  }

  close(): void {
    this.#watcher?.close();
    this.#hooks.signal?.removeEventListener('abort', this.wake);
    this.#journal.close(this.state);
  }
}
