// Stands in for the run on the starting machine: it journals the workflow's events, and forwards the inbox.

import type { Client } from '@temporalio/client';
import {
  asFault,
  type Config,
  clip,
  createNotifier,
  type Ending,
  goOn,
  type LiveEvent,
  maskData,
  messageOf,
  migrateEvent,
  type Notifier,
  notice,
  oneLine,
  type Project,
  RalphError,
  type RunEvent,
  type RunHooks,
  type RunStart,
  type RunState,
  readInbox,
  SECOND,
  Session,
  stopped,
  tidy,
} from '../../../../src/addon.ts';
import { NO_ANSWER, reasonOf } from '../connection.ts';
import { type Entry, type News, type PlanChange, type Request, SIGNALS } from '../protocol.ts';
import type { Remote } from '../remote/remote.ts';
import { FleetCheckout } from './checkout.ts';
import { Feed } from './feed.ts';
import { dropMark, type Mark, touchMark } from './mark.ts';

const POLL_MS = 400;
/** Trouble that is over sooner is not worth a word, and a stop waits this long for a fleet that is silent. */
const SILENCE_MS = 15 * SECOND;
const NO_WORKER = 'no worker goes on with the run. One has to be up, and of the version that started it.';
const CHANGING = new Set<RunEvent['type']>(['land-ended', 'amendment-ended', 'plan-changed', 'attempt-ended']);

export interface Following {
  project: Project;
  mark: Mark;
  client: Client;
  remote: Remote;
  config?: Config;
  hooks: RunHooks;
}

/** `serial` counts the workflow's events, among which this machine journals some of its own. */
type Mirrored = Entry & { serial?: number };

export class Follower {
  readonly session: Session;
  readonly #following: Following;
  readonly #feed: Feed;
  readonly #checkout: FleetCheckout;
  readonly #notifier: Notifier;
  readonly #sent = new Set<string>();
  readonly #warned = new Set<string>();
  /** The letters whose effect is in the journal. */
  readonly #answered: Set<string | undefined>;
  #count: number;
  #changesSent = 0;
  #isBehind = true;
  /** On the fleet, that is. */
  #isOver = false;
  #heardAt = Date.now();
  /** Since when the server has said, round after round, that the run waits for a worker. */
  #unattendedSince?: number;

  constructor(following: Following, from: { start: RunStart } | { state: RunState; events: Mirrored[] }) {
    const { project, mark, client, remote, config, hooks } = following;
    const past = 'events' in from ? from.events : [];
    this.#following = following;
    this.#count = past.findLast(({ serial }) => serial)?.serial ?? 0;
    this.#answered = new Set(past.map(({ letter }) => letter));
    this.#notifier = createNotifier(config?.notify ?? [], this.#warn, project.root);
    this.session = new Session(project.stateDir, from, { signal: hooks.signal, onEvent: this.#pass });
    this.#feed = new Feed(client, remote, mark.run);
    this.#checkout = new FleetCheckout({ project, remote, where: mark, state: this.session.state, warn: this.#warn });
  }

  #pass = (event: LiveEvent, state: RunState): void => {
    this.#following.hooks.onEvent?.(event, state);
    if (event.type !== 'activity') this.#notifier.observe(event, state);
  };

  #warn = (text: string): void => {
    if (!this.#warned.has(text) && !this.session.state.ending) this.session.emit(notice('warning', text));
    this.#warned.add(text);
  };

  /** Returns when the run has ended, or when this machine is to let go of it. */
  async follow(launch?: () => Promise<void>): Promise<Ending> {
    const { session } = this;
    const { project } = this.#following;
    try {
      // It may have started all the same. If not, the first round finds no workflow, and ends the run.
      await launch?.().catch((error) => this.#warn(`The workflow may not have started: ${reasonOf(error)}`));
      while (!session.state.ending) {
        if (this.#isToLetGo) return this.#letGo();
        try {
          await this.#round();
        } catch (error) {
          if (!(await this.#endure(error))) return this.#letGo();
        }
      }
      // Until this has worked, unfinished work is only in the remote, so the mark stays.
      await this.#checkout.clear();
      await tidy(project, session.state, await this.#checkout.planStore());
      await this.#notifier.flush();
      dropMark(project);
      return session.state.ending;
    } finally {
      session.close();
    }
  }

  /** A closed terminal or a shutdown is not meant for the fleet. Ctrl+C is. */
  get #isToLetGo(): boolean {
    const { signal } = this.#following.hooks;
    return signal?.aborted === true && ['SIGHUP', 'SIGTERM'].includes(signal.reason);
  }

  #letGo(): Ending {
    const ending: Ending = {
      reason: 'interrupted',
      exitCode: this.session.interruption()?.exitCode ?? 1,
      message: 'This machine has let go of the run, which goes on on the fleet.',
      next: 'Follow it again with `ralph watch`, or end it with `ralph stop`.',
    };
    this.#following.hooks.onEvent?.({ type: 'run-ended', ...ending, at: Date.now() }, this.session.state);
    return ending;
  }

  async #round(): Promise<void> {
    const { session } = this;
    const unattendedSince = this.#unattendedSince ?? Date.now();
    this.#unattendedSince = undefined;
    if (session.interruption() && !this.#sent.has(SIGNALS.interrupt)) {
      await this.#feed.signal(SIGNALS.interrupt);
      this.#sent.add(SIGNALS.interrupt);
    }
    // Trouble with the remote must not keep a stop from the workflow, nor trouble with the server an ending from here.
    const changes = await this.#checkout.send().catch(this.#warnOfRemote);
    await this.#forward(changes ?? []).catch(() => {});
    const { events, lines, over, isUnattended } = await this.#feed.after(this.#count);
    const hasEnded = events.some(({ type }) => type === 'run-ended');
    this.#isBehind ||= events.some(({ type }) => CHANGING.has(type));
    this.#isOver ||= hasEnded || over !== undefined;
    if (hasEnded) await this.#checkout.close();
    else await this.#receive(events).catch(this.#warnOfRemote);
    for (const event of events) this.#mirror(event);
    for (const line of hasEnded ? [] : lines) session.show(line);
    if (over && !hasEnded) return this.#abandon(this.#cutOff(over));
    if (hasEnded) return;
    if (isUnattended) this.#unattendedSince = unattendedSince;
    else this.#heardAt = Date.now();
    if (isUnattended && Date.now() - unattendedSince > SILENCE_MS) throw new Error(NO_WORKER);
    touchMark(this.#following.project);
    await session.sleep(Date.now() + POLL_MS);
  }

  #warnOfRemote = (error: unknown): undefined => {
    this.#warn(`This checkout may fall behind the fleet. ${messageOf(error)}`);
  };

  async #forward(all: PlanChange[]): Promise<void> {
    const changes = all.filter(({ number }) => number > this.#changesSent);
    if (changes.length > 0) await this.#feed.signal(SIGNALS.news, { from: 0, events: [], changes } satisfies News);
    this.#changesSent = changes.at(-1)?.number ?? this.#changesSent;
    await this.#forwardLetters();
  }

  #letters() {
    const { planKey } = this.session.state;
    return readInbox(this.#following.project.stateDir).filter((letter) => (letter.planKey ?? planKey) === planKey);
  }

  /** A letter stays in the inbox until its effect is journalled, so one that the run never took waits for the next. */
  async #forwardLetters(): Promise<void> {
    for (const letter of this.#letters()) {
      const control = this.#answered.has(letter.name) ? undefined : this.session.addressed(letter);
      if (!control) letter.discard();
      if (!control || this.#sent.has(letter.name)) continue;
      await this.#feed.signal(SIGNALS.control, { letter: letter.name, control: maskData(control) } satisfies Request);
      this.#sent.add(letter.name);
    }
  }

  async #receive(events: Entry[]): Promise<void> {
    if (this.#isBehind) await this.#checkout.receive();
    this.#isBehind = false;
    if (events.some(({ type }) => type === 'story-shelved' || type === 'guard-acted')) await this.#checkout.fetchKept();
  }

  #mirror(event: Entry): void {
    const mirrored: Mirrored = { ...event, serial: this.#count + 1 };
    // The run may have been started, and ended, by an earlier release.
    migrateEvent(mirrored);
    this.session.record(mirrored);
    this.#count += 1;
    if (event.letter === undefined) return;
    this.#answered.add(event.letter);
    this.#letters()
      .find(({ name }) => name === event.letter)
      ?.discard();
  }

  #cutOff(why: string): Ending {
    const next = goOn(this.session.state);
    return { reason: 'interrupted', exitCode: 1, message: `${why} What has landed is kept.`, next };
  }

  /** Ends the run without the workflow's help. The fence in the remote stops workers that still have a task. */
  async #abandon(ending: Ending): Promise<void> {
    await this.#checkout.close();
    await this.#feed.terminate(ending.message).catch(() => {});
    this.session.emit({ type: 'run-ended', ...ending });
  }

  /** False where the user wants out, and neither the server nor the remote can be told. */
  async #endure(error: unknown): Promise<boolean> {
    const { session } = this;
    if (Date.now() - this.#heardAt > SILENCE_MS) {
      if (this.#isOver) {
        this.#warnOfRemote(error);
        throw notTakenIn(error);
      }
      const interruption = session.interruption();
      const isStopped = this.#letters().some(({ control }) => control.kind === 'stop' && control.now);
      const ending = this.#isToLetGo ? undefined : (interruption ?? (isStopped ? stopped(session.state) : undefined));
      this.#warn(troubleOf(error, this.#following.mark));
      if (ending) await this.#abandon(ending).catch(this.#warnOfRemote);
      if (interruption) return session.state.ending !== undefined;
    }
    await session.sleep(Date.now() + SECOND);
    return true;
  }
}

function notTakenIn(cause: unknown): RalphError {
  const { code, message } = asFault(cause);
  return new RalphError(code, `The run has ended on the fleet, but this checkout cannot take it in: ${message}`, {
    next: 'Mend that, then catch up with: ralph run',
    cause,
  });
}

function troubleOf(error: unknown, { address }: Mark): string {
  const reason = reasonOf(error);
  // Without the time that gRPC adds, the same trouble reads the same, and is told once.
  const steady = clip(oneLine(reason.replace(/ \(\d{4}-.*/, '')), 300);
  const what = reason === NO_ANSWER ? `No answer from ${address}.` : `Out of touch: ${steady}`;
  return `${what} Still trying; to give up: ralph stop --now`;
}
