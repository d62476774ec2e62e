// A run inside a workflow: its journal is a list, its clock is Temporal's, and the user speaks through signals.

import { condition, workflowInfo } from '@temporalio/workflow';
import { apply, type Ending, type EventBody, type Host, interrupted, type RunState } from '../../../../src/addon.ts';
import type { Carried, News, Request } from '../protocol.ts';

const LETTERS_REMEMBERED = 200;

export class WorkflowHost implements Host {
  readonly state: RunState;
  readonly carried: Carried;
  /** The tasks that are out, each with the events that it has sent. */
  readonly tasks = new Map<number, EventBody[]>();
  /** Effects under way. One may be between two tries. */
  effects = 0;
  hasFault = false;
  /** The loop has stopped where another execution can take it up. */
  isParked = false;
  #isWoken = false;
  #isInterrupted = false;

  constructor(carried: Carried) {
    this.carried = carried;
    this.state = carried.state;
  }

  emit(body: EventBody & { letter?: string }): void {
    const event = { ...body, at: Date.now() };
    this.carried.journal.events.push(event);
    apply(this.state, event);
  }

  now = (): number => Date.now();

  get isHalting(): boolean {
    return this.#isInterrupted || this.hasFault || this.state.stop === 'now';
  }

  /** Activities do not outlive an execution, so once its history is long, nothing is started until all have ended. */
  async listen(): Promise<void> {
    if (!workflowInfo().continueAsNewSuggested) return;
    await condition(() => this.effects === 0 || this.isHalting);
    if (this.isHalting) return;
    this.isParked = true;
    await condition(() => false);
  }

  async sleep(until?: number): Promise<void> {
    const isWoken = () => this.#isWoken;
    if (!isWoken())
      await (until === undefined ? condition(isWoken) : condition(isWoken, Math.max(1, until - Date.now())));
    this.#isWoken = false;
  }

  wake(): void {
    this.#isWoken = true;
  }

  interrupt(): void {
    this.#isInterrupted = true;
    this.wake();
  }

  interruption(): Ending | undefined {
    return this.#isInterrupted ? interrupted(this.state, { name: 'SIGINT', number: 2 }) : undefined;
  }

  /** Nobody may be there to ask. */
  consult = async (): Promise<boolean> => false;

  request({ letter, control }: Request): void {
    const { carried } = this;
    if (this.state.ending || (letter && carried.letters.includes(letter))) return;
    if (letter) carried.letters = [...carried.letters, letter].slice(-LETTERS_REMEMBERED);
    this.emit({ type: 'control-received', control, letter });
    this.wake();
  }

  /** A task that was given up has no say any more, but a change that the remote took is a fact, whoever tells it. */
  hear({ task, from, events, changes }: News): void {
    if (this.state.ending) return;
    const heard = task === undefined ? undefined : this.tasks.get(task);
    for (const event of heard ? events.slice(heard.length - from) : []) {
      heard?.push(event);
      this.emit(event);
    }
    for (const { number, stories, by } of changes) {
      if (number !== this.carried.changes + 1) continue;
      this.carried.changes = number;
      this.emit({ type: 'plan-changed', stories, by });
      this.wake();
    }
  }
}
