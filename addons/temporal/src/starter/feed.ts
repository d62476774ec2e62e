// The run's events, from wherever they are: the workflow while it has them, and the remote afterwards.
import { type Client, defaultPayloadConverter, WorkflowNotFoundError } from '@temporalio/client';
import { SECOND } from '../../../../src/core/duration.ts';
import type { ActivityEvent } from '../../../../src/core/events.ts';
import { type Entry, JOURNAL_QUERY, type Page, type Pulse, workflowId } from '../protocol.ts';
import { journalRef } from '../remote/brief.ts';
import type { Remote } from '../remote/remote.ts';

/** A query waits for a worker. */
const PATIENCE_MS = 5 * SECOND;
const MISSING = "Part of the run's journal is missing from the remote.";

export interface Batch {
  events: Entry[];
  /** What agents have done since the last batch. */
  lines: ActivityEvent[];
  /** The next batch is waiting. */
  hasMore?: boolean;
  /** Why no more will come. */
  over?: string;
}

export class Feed {
  readonly #client: Client;
  readonly #remote: Remote;
  readonly #run: string;
  /** How many lines of each task have been handed out. */
  #shown = new Map<number, number>();

  constructor(client: Client, remote: Remote, run: string) {
    this.#client = client;
    this.#remote = remote;
    this.#run = run;
  }

  get #handle() {
    return this.#client.workflow.getHandle(workflowId(this.#run));
  }

  #soon<T>(call: () => Promise<T>): Promise<T> {
    return this.#client.withDeadline(Date.now() + PATIENCE_MS, call);
  }

  /** One that comes too late is no fault. */
  async signal(name: string, ...args: unknown[]): Promise<void> {
    await this.#soon(() => this.#handle.signal(name, ...args)).catch((error) => {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    });
  }

  async terminate(reason: string): Promise<void> {
    await this.#soon(() => this.#handle.terminate(reason));
  }

  /** What follows the first `count` events. */
  async after(count: number): Promise<Batch> {
    try {
      return await this.#live(count);
    } catch (error) {
      // The run may have ended, and the server or the workers been switched off.
      const events = await this.#archived(count).catch(() => []);
      if (events.length > 0) return { events, lines: [] };
      if (!(error instanceof WorkflowNotFoundError)) throw error;
      return { events: await this.#archived(count), lines: [], over: 'The Temporal server does not have the run.' };
    }
  }

  async #live(count: number): Promise<Batch> {
    const { status, raw } = await this.#soon(() => this.#handle.describe());
    if (status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW') {
      const page = await this.#soon(() => this.#handle.query<Page, [number]>(JOURNAL_QUERY, count));
      const beats = raw.pendingActivities?.flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? []) ?? [];
      const lines = this.#fresh(
        beats.map((payload) => defaultPayloadConverter.fromPayload<Pulse | undefined>(payload)),
      );
      // The ending waits until the workflow has written to the remote for the last time.
      const sofar = page.events.filter(({ type }) => type !== 'run-ended');
      if (page.from === count) return { events: sofar, lines, hasMore: page.isCut };
      const events = await this.#archived(count);
      if (events.length > 0) return { events, lines, hasMore: true };
      return { events, lines, over: MISSING };
    }
    const events = await this.#archived(count);
    if (status.name !== 'COMPLETED')
      return { events, lines: [], over: `The workflow was ${status.name.toLowerCase()}.` };
    const rest: Page = await this.#soon(() => this.#handle.result());
    const skipped = count + events.length - rest.from;
    return { events: skipped < 0 ? events : [...events, ...rest.events.slice(skipped)], lines: [], over: MISSING };
  }

  #fresh(beats: (Pulse | undefined)[]): ActivityEvent[] {
    const pulses = beats.flatMap((pulse) => pulse ?? []);
    const before = this.#shown;
    this.#shown = new Map(pulses.map(({ task, count }) => [task, count]));
    return pulses.flatMap(({ task, count, lines }) =>
      lines.slice(Math.max(0, lines.length - (count - (before.get(task) ?? 0)))),
    );
  }

  async #archived(count: number): Promise<Entry[]> {
    const remote = this.#remote;
    const pattern = journalRef(this.#run, '*');
    if ((await remote.list(pattern)).size === 0) return [];
    await remote.fetch(pattern);
    const commits = await remote.git.lines(['for-each-ref', '--format=%(objectname)', pattern]);
    const pages = await Promise.all(commits.map((commit) => remote.unpack<Page>(commit)));
    const events: Entry[] = [];
    for (const page of pages.sort((a, b) => a.from - b.from)) {
      const skipped = count + events.length - page.from;
      if (skipped >= 0) events.push(...page.events.slice(skipped));
    }
    return events;
  }
}
