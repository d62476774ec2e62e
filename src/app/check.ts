import { loadConfig } from '../config/index.ts';
import type { Project } from '../config/project.ts';
import { RalphError } from '../core/errors.ts';
import { DEFAULT_GATE_TIMEOUT, type Gate, type GateResult } from '../core/gate.ts';
import type { RunOptions } from '../core/settings.ts';
import { runGate } from '../gates/index.ts';
import { locatePlan, readPlanFile } from '../plan-store/plans.ts';
import { projectGates } from './gates.ts';
import { learnSecrets } from './secrets.ts';

export interface CheckOptions extends Pick<RunOptions, 'prd' | 'verifyCommand' | 'gateTimeout'> {
  signal?: AbortSignal;
  onStart?(gate: Gate): void;
  onResult?(result: GateResult): void;
}

/** Runs each of the project's gates once, on the files as they are. */
export async function check(
  project: Project,
  { prd, verifyCommand, gateTimeout, signal, onStart, onResult }: CheckOptions,
): Promise<GateResult[]> {
  const config = await loadConfig(project.root);
  const reading = locatePlan(project, { prd }).then((file) =>
    file === undefined ? undefined : readPlanFile(project, file),
  );
  // A plan that was not asked for only adds gates, so trouble with it is no reason not to run the others.
  const plan = await (prd === undefined ? reading.catch(() => undefined) : reading);
  const gates = projectGates(project.root, config, plan, verifyCommand);
  if (gates.length === 0) {
    throw new RalphError('config', `No gate is configured or detected in ${project.root}.`, {
      next: 'Name one under `commands` in .ralph/config.yaml, which `ralph init` writes.',
    });
  }
  await learnSecrets(project, config);
  const timeoutMs = gateTimeout ?? config.defaults.gateTimeout ?? DEFAULT_GATE_TIMEOUT;
  const results: GateResult[] = [];
  for (const gate of gates) {
    onStart?.(gate);
    const { result } = await runGate(gate, { cwd: project.root, env: { RALPH_SLOT: '1' }, timeoutMs, signal });
    if (signal?.aborted) break;
    onResult?.(result);
    results.push(result);
  }
  return results;
}
