// Hands out a worker's benches. A run's slots are spread over the fleet, so each task gets a free one of this machine.
import { MINUTE } from '../../../../src/core/duration.ts';
import { RalphError } from '../../../../src/core/errors.ts';
import type { Task, Whereabouts } from '../protocol.ts';
import { type Bench, createBench } from './bench.ts';
import type { Clone } from './clone.ts';

/** Nobody tells a worker that a run has ended, so its worktrees go once it has been quiet for this long. */
const IDLE_MS = 15 * MINUTE;

interface Tenant {
  clone: Clone;
  benches: Map<number, Bench>;
  tasks: number;
  eviction?: NodeJS.Timeout;
}

export class Floor {
  readonly #worker: string;
  readonly #clones: Clone[];
  readonly #tenants = new Map<string, Tenant>();
  /** Across runs, since projects choose ports by RALPH_SLOT. */
  readonly #taken = new Set<number>();

  constructor(worker: string, clones: Clone[]) {
    this.#worker = worker;
    this.#clones = clones;
  }

  cloneFor({ remote, run }: Whereabouts): Clone {
    const clone = this.#clones.find((one) => one.remote.url === remote);
    // The id names a folder.
    if (clone && /^[\w-]+$/.test(run)) return clone;
    throw new RalphError('config', `This worker does not take the run ${run} of ${remote}.`, {
      next: 'Start it with --allow-remote for that URL.',
    });
  }

  async withBench<T>(task: Task, work: (bench: Bench) => Promise<T>): Promise<T> {
    const clone = this.cloneFor(task);
    const tenant: Tenant = this.#tenants.get(task.run) ?? { clone, benches: new Map(), tasks: 0 };
    let slot = 0;
    while (this.#taken.has(slot)) slot++;
    this.#taken.add(slot);
    this.#tenants.set(task.run, tenant);
    clearTimeout(tenant.eviction);
    tenant.tasks += 1;
    try {
      const plant = await clone.plant(task);
      const bench =
        tenant.benches.get(slot) ??
        (await createBench({ plant, remote: clone.remote, slot, worker: this.#worker, task }));
      // After a fault, a bench may be in any state, and is not used again.
      tenant.benches.delete(slot);
      const result = await work(bench);
      tenant.benches.set(slot, bench);
      return result;
    } finally {
      this.#taken.delete(slot);
      if (--tenant.tasks === 0) tenant.eviction = setTimeout(() => void this.#evict(task.run), IDLE_MS).unref();
    }
  }

  async #evict(run: string): Promise<void> {
    const tenant = this.#tenants.get(run);
    this.#tenants.delete(run);
    // What is left goes when the worker next starts.
    await tenant?.clone.leave(run).catch(() => {});
  }

  async clear(): Promise<void> {
    for (const run of [...this.#tenants.keys()]) await this.#evict(run);
  }
}
