import type { Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import { type RunState, usesCheckout } from '../../core/state.ts';
import { readRun } from '../../store/journal.ts';
import { readLock } from '../../store/lock.ts';

/** The run that holds this checkout. Its state is absent for the moment before its first event. */
export function liveRun({ stateDir }: Project): { state?: RunState } | undefined {
  const holder = readLock(stateDir);
  return holder && { state: readRun(stateDir, holder.run)?.state };
}

/** Whether a run would take edits to this checkout for its agent's. */
export function isBusy(project: Project): boolean {
  const run = liveRun(project);
  return run !== undefined && (!run.state || usesCheckout(run.state));
}

export function refuseWhileBusy(project: Project, next = 'Wait for it to end, or end it with `ralph stop`.'): void {
  if (!isBusy(project)) return;
  throw new RalphError('locked', "A run is working in this checkout, and would take this change for its agent's.", {
    next,
  });
}
