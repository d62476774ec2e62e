// The run's events, from wherever they are: the workflow's history while it has them, and the remote afterwards.

import { type Client, defaultPayloadConverter, WorkflowNotFoundError } from '@temporalio/client';
import type { ActivityEvent } from '../../../../src/addon.ts';
import { soon } from '../connection.ts';
import { type Entry, endOf, type Page, type Pulse, workflowId } from '../protocol.ts';
import { journalRef } from '../remote/brief.ts';
import type { Remote } from '../remote/remote.ts';
import { HistoryReader } from './history.ts';

const MISSING = "Part of the run's journal is missing from the remote.";

export interface Batch {
  events: Entry[];
  /** What agents have done since the last batch. */
  lines: ActivityEvent[];
  /** The workflow waits for a worker, and has had none since the last batch. */
  isUnattended?: boolean;
  /** Why no more will come. */
  over?: string;
}

/** What follows the first `count` events, up to the first gap. Pages may overlap. */
function joined(pages: Page[], count: number): Entry[] {
  const events: Entry[] = [];
  for (const page of pages.toSorted((a, b) => a.from - b.from)) {
    const skipped = count + events.length - page.from;
    if (skipped >= 0) events.push(...page.events.slice(skipped));
  }
  return events;
}

export class Feed {
  readonly #client: Client;
  readonly #remote: Remote;
  readonly #run: string;
  #history?: HistoryReader;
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

  /** One that comes too late is no fault. */
  async signal(name: string, ...args: unknown[]): Promise<void> {
    await soon(this.#client, () => this.#handle.signal(name, ...args)).catch((error) => {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    });
  }

  async terminate(reason: string): Promise<void> {
    await soon(this.#client, () => this.#handle.terminate(reason));
  }

  /** What follows the first `count` events. */
  async after(count: number): Promise<Batch> {
    try {
      return await this.#live(count);
    } catch (error) {
      // The run may have ended, and the server been switched off.
      const events = joined(await this.#archived().catch(() => []), count);
      if (events.length > 0) return { events, lines: [] };
      if (!(error instanceof WorkflowNotFoundError)) throw error;
      const over = 'The Temporal server does not have the run.';
      return { events: joined(await this.#archived(), count), lines: [], over };
    }
  }

  async #live(count: number): Promise<Batch> {
    const { workflowId, runId, status, historyLength, raw } = await soon(this.#client, () => this.#handle.describe());
    if (this.#history?.execution.runId !== runId)
      this.#history = new HistoryReader(this.#client, { workflowId, runId });
    const history = this.#history;
    const { tasksDone } = history;
    await history.readUpTo(historyLength);
    history.pages = history.pages.filter((page) => endOf(page) > count);

    const isRunning = status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW';
    const [next] = history.pages;
    // Earlier executions have left their events in the remote.
    const hasGap = next ? next.from > count : !isRunning;
    const events = joined([...(hasGap ? await this.#archived() : []), ...history.pages], count);
    if (status.name === 'COMPLETED' || (next && events.length === 0)) return { events, lines: [], over: MISSING };
    if (!isRunning) return { events, lines: [], over: `The workflow was ${status.name.toLowerCase()}.` };

    const beats = raw.pendingActivities?.flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? []) ?? [];
    return {
      // The ending waits until the workflow has written to the remote for the last time.
      events: events.filter(({ type }) => type !== 'run-ended'),
      lines: this.#fresh(beats.map((payload) => defaultPayloadConverter.fromPayload<Pulse | undefined>(payload))),
      isUnattended: Boolean(raw.pendingWorkflowTask) && history.tasksDone === tasksDone,
    };
  }

  #fresh(beats: (Pulse | undefined)[]): ActivityEvent[] {
    const pulses = beats.flatMap((pulse) => pulse ?? []);
    const before = this.#shown;
    this.#shown = new Map(pulses.map(({ task, count }) => [task, count]));
    return pulses.flatMap(({ task, count, lines }) =>
      lines.slice(Math.max(0, lines.length - (count - (before.get(task) ?? 0)))),
    );
  }

  async #archived(): Promise<Page[]> {
    const remote = this.#remote;
    const pattern = journalRef(this.#run, '*');
    if ((await remote.list(pattern)).size === 0) return [];
    await remote.fetch(pattern);
    const commits = await remote.git.lines(['for-each-ref', '--format=%(objectname)', pattern]);
    return Promise.all(commits.map((commit) => remote.unpack<Page>(commit)));
  }
}
