import path from 'node:path';
import { type Gate, isGreen } from '../core/gate.ts';
import { gateTurns, runGate } from '../gates/index.ts';
import type { Tree, TreeOptions } from '../loop/ports.ts';
import type { Place, RunScope } from './run-scope.ts';

/** One time may be a flaky test. */
const CLASHES_TO_RUN_ALONE = 2;

/** How often each gate of a project has been red in company and green alone. */
const clashes = new Map<string, number>();
/** The gates that are running, and those that have passed although another run of them had started first. */
const [running, passedSecond] = [new Map<string, number>(), new Set<string>()];

async function noteCompany(key: string, run: () => ReturnType<typeof runGate>): ReturnType<typeof runGate> {
  const others = running.get(key) ?? 0;
  running.set(key, others + 1);
  const ran = await run().finally(() => running.set(key, (running.get(key) ?? 1) - 1));
  if (others > 0 && isGreen(ran.result)) passedSecond.add(key);
  return ran;
}

/** A checkout as a place to run commands in. */
export function treeIn(scope: RunScope, place: Place, { job, signal }: TreeOptions): Tree {
  const root = path.join(place.git.dir, scope.prefix);
  const { gateTimeoutMs, parallelGates = Number.MAX_SAFE_INTEGER } = job.settings;
  const keyOf = ({ name }: Gate) => `${scope.home} ${name}`;

  function noteClash(key: string, name: string): void {
    clashes.set(key, (clashes.get(key) ?? 0) + 1);
    const text = `The ${name} gate fails beside other gates, so it now runs alone. To start that way, set \`parallel_gates: 1\`.`;
    if (clashes.get(key) === CLASHES_TO_RUN_ALONE) scope.emit({ type: 'notice', level: 'warning', text });
  }

  return {
    root,
    bearsCompany: (gate) => passedSecond.has(keyOf(gate)) && !clashes.has(keyOf(gate)),
    async runGate(gate, log, { env, timeoutMs = Infinity, retryOf } = {}) {
      const key = keyOf(gate);
      const isAlone = retryOf || (clashes.get(key) ?? 0) >= CLASHES_TO_RUN_ALONE;
      const turn = { most: isAlone ? 1 : parallelGates, rank: job.ahead?.length ?? 0, signal };
      const run = () =>
        runGate(gate, {
          cwd: root,
          env: { ...scope.environment(job.slot), ...env },
          timeoutMs: Math.min(timeoutMs, gateTimeoutMs),
          logFile: log,
          sandbox: scope.confine('gate', place),
          signal,
        });
      const { result: ran, hadCompany } = await gateTurns.take(turn, () => noteCompany(key, run));
      const { result, report } = ran;
      if (retryOf?.hadCompany && isGreen(result)) noteClash(key, gate.name);
      if (report && result.tests) result.tests.report = await scope.reports.save(report);
      return hadCompany && !isGreen(result) ? { ...result, hadCompany } : result;
    },
  };
}
