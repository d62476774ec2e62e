import type { LiveEvent } from '../../core/events.ts';
import type { GateResult } from '../../core/gate.ts';
import type { Line } from '../../core/line.ts';
import { createNarrator } from '../../core/narrator.ts';
import type { RunState } from '../../core/state.ts';
import { type Entry, entryOf } from '../entries.ts';

const ENTRIES_KEPT = 1000;

export type GateProgress = Map<string, GateResult['status'] | 'running'>;

/** What the live view knows of a run. Its size is bounded, however long the run. */
export class Model {
  readonly entries: Entry[] = [];
  /** Earlier entries have been let go. */
  isCut = false;
  /** What each story's agent did last. */
  readonly latest = new Map<string, Line>();
  /** The story whose gates reported last. None for the opening gate run. */
  gated: string | undefined;
  /** The time of the latest event of any kind. */
  heardAt = 0;

  readonly #narrator = createNarrator();
  readonly #gates = new Map<string | undefined, GateProgress>();

  get state(): RunState | undefined {
    return this.#narrator.state;
  }

  get gates(): GateProgress {
    const progress: GateProgress = this.#gates.get(this.gated) ?? new Map();
    this.#gates.set(this.gated, progress);
    return progress;
  }

  take(event: LiveEvent): void {
    const entry = entryOf(event, this.#narrator);
    this.heardAt = event.at;
    this.#trackGates(event);
    const [first] = entry.lines;
    if (event.type === 'step-started' || event.type === 'attempt-started') this.latest.delete(event.story);
    if (!first) return;
    if (event.type === 'activity') this.latest.set(event.story, first);

    const start = entry.call ? this.entries.findLastIndex(({ call, pending }) => pending && call === entry.call) : -1;
    // A call that failed or took long is news when it ends, so its result goes to the end.
    if (start >= 0 && !entry.pending) this.entries.splice(start, 1);
    this.entries.push(entry);
    if (this.entries.length > ENTRIES_KEPT) {
      this.entries.shift();
      this.isCut = true;
    }
  }

  #trackGates(event: LiveEvent): void {
    if (event.type === 'queue-check-started' || (event.type === 'step-started' && event.step === 'gates'))
      this.#gates.delete(event.story);
    if (event.type !== 'gate-started' && event.type !== 'gate-ended') return;
    this.gated = event.story;
    if (event.type === 'gate-started') this.gates.set(event.gate.name, 'running');
    else this.gates.set(event.result.name, event.result.status);
  }
}
