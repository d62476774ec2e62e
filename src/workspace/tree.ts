import path from 'node:path';
import { runGate } from '../gates/index.ts';
import type { Tree, TreeOptions } from '../loop/ports.ts';
import type { Place, RunScope } from './run-scope.ts';

/** A checkout as a place to run commands in. */
export function treeIn(scope: RunScope, place: Place, { job, signal }: TreeOptions): Tree {
  const root = path.join(place.git.dir, scope.prefix);
  return {
    root,
    async runGate(gate, log, { env, timeoutMs = Infinity } = {}) {
      const { result, report } = await runGate(gate, {
        cwd: root,
        env: { ...scope.environment(job.slot), ...env },
        timeoutMs: Math.min(timeoutMs, job.settings.gateTimeoutMs),
        logFile: log,
        sandbox: scope.confine('gate', place),
        signal,
      });
      if (report && result.tests) result.tests.report = await scope.reports.save(report);
      return result;
    },
  };
}
