/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
/** Timers stand still while a laptop sleeps, so a wait looks at the wall clock this often. */
const GLANCE_MS = 1000;

export interface Timer {
  /** For good: a later `restart` does nothing. */
  cancel(): void;
  /** Counts the whole duration again from now. Cheap enough to call for every chunk of output. */
  restart(): void;
}

/** Calls `fn` after `ms` of running time, however long that is. Time spent suspended is not held against anyone. */
export function startTimer(ms: number, fn: () => void): Timer {
  let due = 0;
  let timeout: NodeJS.Timeout | undefined;
  let cancelled = false;

  function arm(): void {
    timeout = setTimeout(check, Math.max(0, Math.min(due - performance.now(), LONGEST_TIMEOUT_MS)));
  }

  function check(): void {
    timeout = undefined;
    if (performance.now() < due) arm();
    else fn();
  }

  function restart(): void {
    due = performance.now() + ms;
    if (!timeout && !cancelled) arm();
  }

  restart();
  return {
    restart,
    cancel() {
      cancelled = true;
      clearTimeout(timeout);
    },
  };
}

/** Resolves when the wall clock reaches `epochMs`, or as soon as `signal` aborts. */
export function sleepUntil(epochMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    let timeout: NodeJS.Timeout | undefined;
    function glance(): void {
      clearTimeout(timeout);
      const left = epochMs - Date.now();
      if (left > 0 && !signal?.aborted) {
        timeout = setTimeout(glance, Math.min(left, GLANCE_MS));
        return;
      }
      signal?.removeEventListener('abort', glance);
      resolve();
    }
    signal?.addEventListener('abort', glance);
    glance();
  });
}
