// Hands out a worker's benches. A run's slots are spread over the fleet, so each task gets a free one of this machine.
import { MINUTE, RalphError } from '../../../../src/addon.ts';
import type { RunAddress, Task } from '../protocol.ts';
import type { Clone } from './clone.ts';
import { createSlot, type WorkerSlot } from './slot.ts';

/** Nobody tells a worker that a run has ended, so its worktrees go once it has been quiet for this long. */
const IDLE_MS = 15 * MINUTE;

interface RunSlots {
  clone: Clone;
  slots: Map<number, WorkerSlot>;
  tasks: number;
  removal?: NodeJS.Timeout;
}

export class SlotPool {
  readonly #worker: string;
  readonly #clones: Clone[];
  readonly #runs = new Map<string, RunSlots>();
  /** Across runs, since projects choose ports by RALPH_SLOT. */
  readonly #taken = new Set<number>();

  constructor(worker: string, clones: Clone[]) {
    this.#worker = worker;
    this.#clones = clones;
  }

  cloneFor({ remote, run }: RunAddress): Clone {
    const clone = this.#clones.find((one) => one.remote.url === remote);
    // The id names a folder.
    if (clone && /^[\w-]+$/.test(run)) return clone;
    throw new RalphError('config', `This worker does not take the run ${run} of ${remote}.`, {
      next: 'Start it with --allow-remote for that URL.',
    });
  }

  async withSlot<T>(task: Task, work: (workerSlot: WorkerSlot) => Promise<T>): Promise<T> {
    const clone = this.cloneFor(task);
    const runSlots: RunSlots = this.#runs.get(task.run) ?? { clone, slots: new Map(), tasks: 0 };
    let slot = 0;
    while (this.#taken.has(slot)) slot++;
    this.#taken.add(slot);
    this.#runs.set(task.run, runSlots);
    clearTimeout(runSlots.removal);
    runSlots.tasks += 1;
    try {
      const workerRun = await clone.workerRun(task);
      const workerSlot =
        runSlots.slots.get(slot) ??
        (await createSlot({ workerRun, remote: clone.remote, slot, worker: this.#worker, task }));
      // After a fault, a slot may be in any state, and is not used again.
      runSlots.slots.delete(slot);
      const result = await work(workerSlot);
      runSlots.slots.set(slot, workerSlot);
      return result;
    } finally {
      this.#taken.delete(slot);
      if (--runSlots.tasks === 0) runSlots.removal = setTimeout(() => void this.#remove(task.run), IDLE_MS).unref();
    }
  }

  async #remove(run: string): Promise<void> {
    const runSlots = this.#runs.get(run);
    this.#runs.delete(run);
    // What is left goes when the worker next starts.
    await runSlots?.clone.leave(run).catch(() => {});
  }

  async clear(): Promise<void> {
    for (const run of [...this.#runs.keys()]) await this.#remove(run);
  }
}
