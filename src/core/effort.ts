// What a branch has taken, over all its runs.
import type { Landing } from './landings.ts';
import type { RunState } from './state.ts';
import { knownCost } from './views.ts';

export interface Effort {
  runs: number;
  iterations: number;
  ms: number;
  /** Null where nothing reported a cost. */
  costUsd: number | null;
  /** Some of the work reported none, so the real figure is higher. */
  costPartial: boolean;
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/**
 * A journal knows all that its run did. Of any other run, only what went into its commits is known.
 * `now` is given while the last run is alive.
 */
export function effortOn(runs: readonly RunState[], landings: readonly Landing[], now?: number): Effort | null {
  const busy = runs.filter((run) => run.sequence > 0 || (run === runs.at(-1) && (now || runs.length === 1)));
  const others = landings.filter((landing) => !runs.some(({ run }) => run === landing.run));
  if (busy.length === 0 && !others.some(({ spent }) => spent)) return null;
  const endOf = (run: RunState) => (run === runs.at(-1) ? (now ?? run.updatedAt) : run.updatedAt);
  const costs = [...busy.map(knownCost), ...others.map(({ spent }) => spent?.costUsd ?? null)];
  const total = sum(costs.map((cost) => cost ?? 0));
  const isUnpriced =
    busy.some(({ usage }) => usage.unpriced > 0) || others.some(({ spent }) => spent?.costUsd === undefined);
  return {
    runs: busy.length + new Set(others.map(({ run }) => run)).size,
    iterations: sum([...busy.map(({ iterations }) => iterations), ...others.map(({ spent }) => spent?.attempts ?? 1)]),
    ms: sum([...busy.map((run) => endOf(run) - run.startedAt), ...others.map(({ spent }) => spent?.ms ?? 0)]),
    costUsd: total === 0 && costs.includes(null) ? null : total,
    costPartial: total > 0 && isUnpriced,
  };
}
