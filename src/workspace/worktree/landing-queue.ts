// Gates that start just before another story lands have to run again, so a short wait for that story saves time.
import { setTimeout as sleep } from 'node:timers/promises';

/** A story that has passed its gates lands within about this time. */
const LANDING_MS = 500;

/** The slots whose work is on its way from the gates to the branch. */
export class LandingQueue {
  /** By slot, in the order of joining. */
  readonly #places = new Map<number, { since: number; left: AbortController }>();
  /** How long the gates last took. Until that is known, nobody waits. */
  #gatesMs?: number;

  /** Waits a little where the story ahead is about to land. */
  async join(slot: number, signal: AbortSignal): Promise<void> {
    this.leave(slot);
    const ahead = [...this.#places.values()].at(-1);
    const place = { since: Date.now(), left: new AbortController() };
    this.#places.set(slot, place);
    if (!ahead || this.#gatesMs === undefined) return;
    // The wait ends when that story is due, so one that hangs, or lands on another machine, holds nobody up.
    const due = ahead.since + this.#gatesMs + LANDING_MS;
    const either = AbortSignal.any([signal, ahead.left.signal]);
    await sleep(Math.max(due - Date.now(), 0), undefined, { signal: either }).catch(() => {});
    place.since = Date.now();
  }

  passed(slot: number): void {
    const place = this.#places.get(slot);
    if (place) this.#gatesMs = Date.now() - place.since;
  }

  leave(slot: number): void {
    this.#places.get(slot)?.left.abort();
    this.#places.delete(slot);
  }
}
