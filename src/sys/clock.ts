/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export interface Timer {
  /** For good: a later `restart` does nothing. */
  cancel(): void;
  /** Counts the whole duration again from now. */
  restart(): void;
}

/** Calls `fn` after `ms` of running time, however long that is. Time spent suspended is not held against anyone. */
export function startTimer(ms: number, fn: () => void): Timer {
  let timeout: NodeJS.Timeout | undefined;
  let cancelled = false;

  function arm(left: number): void {
    clearTimeout(timeout);
    const next = left > LONGEST_TIMEOUT_MS ? () => arm(left - LONGEST_TIMEOUT_MS) : fn;
    if (!cancelled) timeout = setTimeout(next, Math.min(left, LONGEST_TIMEOUT_MS));
  }

  arm(ms);
  return {
    restart: () => arm(ms),
    cancel() {
      cancelled = true;
      clearTimeout(timeout);
    },
  };
}
