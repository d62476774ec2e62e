// What a task tells the workflow while it runs: events as signals, and the agent's doings in heartbeats.

import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { type ActivityEvent, clip, type EventBody, maskData, SECOND } from '../../../../src/addon.ts';
import { soon } from '../connection.ts';
import { type News, type PlanChange, type Pulse, SIGNALS, type Task, workflowId } from '../protocol.ts';

/** Events come in bursts, and each signal costs the workflow several entries in its history. */
const BATCH_MS = 200;
const LINES_KEPT = 20;

export class Reporter {
  readonly #context = Context.current();
  readonly #client: Client;
  readonly #task: Task;
  readonly #worker: string;
  readonly #pulse: Pulse;
  readonly #beat: NodeJS.Timeout;
  readonly #events: EventBody[] = [];
  #changes: PlanChange[] = [];
  #delivered = { events: 0, changes: 0 };
  #isSending = false;
  #isClosed = false;

  constructor(client: Client, task: Task, worker: string) {
    this.#client = client;
    this.#task = task;
    this.#worker = worker;
    this.#pulse = { task: task.serial, count: 0, lines: [] };
    this.#delivered.changes = task.changes;
    this.#beat = setInterval(() => this.#context.heartbeat(this.#pulse), SECOND / 2);
  }

  emit(event: EventBody): void {
    this.#events.push(event.type === 'step-started' ? { ...event, worker: this.#worker } : maskData(event));
    void this.#send();
  }

  /** `changes` are all that the plan files have. */
  tell(changes: PlanChange[]): void {
    this.#changes = changes;
    void this.#send();
  }

  show(event: ActivityEvent): void {
    const { activity } = event;
    const line = 'text' in activity ? { ...event, activity: { ...activity, text: clip(activity.text, 500) } } : event;
    this.#pulse.count += 1;
    this.#pulse.lines = [...this.#pulse.lines, line].slice(-LINES_KEPT);
  }

  /** Returns what is still to be told, which then goes with the task's result. */
  close(): News {
    this.#isClosed = true;
    clearInterval(this.#beat);
    return this.#undelivered();
  }

  #undelivered(): News {
    const { events: from, changes: known } = this.#delivered;
    const changes = this.#changes.filter(({ number }) => number > known);
    return { task: this.#task.serial, from, events: this.#events.slice(from), changes };
  }

  async #send(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    for (await sleep(BATCH_MS); !this.#isClosed; await sleep(BATCH_MS)) {
      const news = this.#undelivered();
      if (news.events.length + news.changes.length === 0) break;
      try {
        const handle = this.#client.workflow.getHandle(workflowId(this.#task.run));
        await soon(this.#client, () => handle.signal(SIGNALS.news, news), 10 * SECOND);
        const changes = news.changes.at(-1)?.number ?? this.#delivered.changes;
        this.#delivered = { events: news.from + news.events.length, changes };
      } catch {
        // The work goes on while the server is away.
        await sleep(SECOND);
      }
    }
    this.#isSending = false;
  }
}
