// Commands that change the plan, the progress or the config take turns, with each other and with the start of a run.
import type { Project } from '../config/project.ts';
import { untilWritten } from '../core/changed-meanwhile.ts';
import { readRun } from '../store/journal.ts';
import { readLock, waitUntil, withEditLock } from '../store/lock.ts';

/** A run that is starting or ending has the files, and reads no requests. */
function isSettled(stateDir: string): boolean {
  const holder = readLock(stateDir);
  const state = holder && readRun(stateDir, holder.run)?.state;
  return !holder || (state !== undefined && !state.ending);
}

/** `change` reads the files itself, and is called again if an editor saves one before it has written. */
export const editing = <T>({ stateDir }: Project, change: () => T | Promise<T>): Promise<T> =>
  withEditLock(stateDir, async () => {
    await waitUntil(() => isSettled(stateDir));
    return untilWritten(change);
  });
