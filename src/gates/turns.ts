// Which gates run at the same time. Ports and databases are the machine's, so one process has one set of turns.

export interface TurnRequest {
  /** How many may run at once, with this one among them. */
  most: number;
  /** The lowest goes first. */
  rank: number;
  /** An aborted turn starts at once, so as to end at once. */
  signal: AbortSignal;
}

interface Turn extends TurnRequest {
  hadCompany: boolean;
  begin(): void;
}

export class Turns {
  readonly #running = new Set<Turn>();
  #waiting: Turn[] = [];

  async take<T>(request: TurnRequest, run: () => Promise<T>): Promise<{ result: T; hadCompany: boolean }> {
    const turn: Turn = { ...request, hadCompany: false, begin() {} };
    const { signal } = request;
    await new Promise<void>((resolve) => {
      turn.begin = () => resolve();
      if (signal.aborted) return resolve();
      signal.addEventListener('abort', turn.begin);
      this.#waiting.push(turn);
      this.#admit();
    });
    signal.removeEventListener('abort', turn.begin);
    this.#waiting = this.#waiting.filter((other) => other !== turn);
    try {
      return { result: await run(), hadCompany: turn.hadCompany };
    } finally {
      this.#running.delete(turn);
      this.#admit();
    }
  }

  /** Nobody passes one that waits for room, or it might never get any. */
  #admit(): void {
    this.#waiting.sort((a, b) => a.most - b.most || a.rank - b.rank);
    for (let [next] = this.#waiting; next; [next] = this.#waiting) {
      const together = [...this.#running, next];
      if (together.some(({ most }) => most < together.length)) return;
      this.#waiting.shift();
      this.#running.add(next);
      if (together.length > 1) for (const turn of together) turn.hadCompany = true;
      next.begin();
    }
  }
}

export const gateTurns = new Turns();
