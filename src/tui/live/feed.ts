import { type Entry, entryRows } from '../entries.ts';
import { BLANK, type Row } from '../rows.ts';

/** The end of a run's entries, or an earlier part that holds still while more arrive. */
export class Feed {
  readonly #live: readonly Entry[];
  #still: readonly Entry[] | undefined;
  /** Rows between the window and the end. */
  #back = 0;
  #height = 1;

  constructor(entries: readonly Entry[]) {
    this.#live = entries;
  }

  get isScrolled(): boolean {
    return this.#back > 0;
  }

  /** Negative goes back. */
  scroll(rows: number): void {
    this.#back = Math.max(0, this.#back - rows);
    this.#still = this.isScrolled ? (this.#still ?? [...this.#live]) : undefined;
  }

  page(pages: number): void {
    this.scroll(pages * Math.max(1, this.#height - 1));
  }

  /** Exactly `height` rows. */
  rows(width: number, height: number): Row[] {
    const entries = this.#still ?? this.#live;
    const rows: Row[] = [];
    for (let index = entries.length - 1; index >= 0 && rows.length < height + this.#back; index--) {
      const entry = entries[index];
      if (entry) rows.unshift(...entryRows(entry, width));
    }
    this.#height = height;
    this.scroll(Math.max(0, this.#back - Math.max(0, rows.length - height)));
    const end = rows.length - this.#back;
    const window = rows.slice(Math.max(0, end - height), end);
    if (window[0] === BLANK && end < height) window.shift();
    return Array.from({ length: height }, (_, index) => window[index] ?? BLANK);
  }
}
