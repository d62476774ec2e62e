import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, MINUTE, SECOND } from '../../core/duration.ts';
import { oneLine } from '../../core/text.ts';
import { Outage } from '../../forges/forge.ts';

/** For a command that someone waits for. */
const USUAL_MS = 2 * MINUTE;
const LONGEST_PAUSE_MS = 5 * MINUTE;

export interface Patience {
  signal?: AbortSignal;
  /** When to give up, in epoch milliseconds. */
  until?: number;
  warn?(text: string): void;
}

/** Tries again while the forge is out or has set a limit. `work` has to be safe to repeat. */
export async function patiently<T>(work: () => Promise<T>, patience: Patience = {}): Promise<T> {
  const { signal, warn } = patience;
  let { until } = patience;
  for (let pause = 2 * SECOND; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      until ??= Date.now() + USUAL_MS;
      const ms = Math.ceil(Math.max(error.waitMs ?? pause, SECOND) / SECOND) * SECOND;
      if (Date.now() + ms > until) throw error;
      warn?.(`${oneLine(error.message)} Trying again in ${formatDuration(ms)}.`);
      await sleep(ms, undefined, { signal });
    }
  }
}
