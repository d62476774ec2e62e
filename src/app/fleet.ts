// The way to the add-on that runs a plan on several machines. It is a package of its own, found by its command.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Project } from '../config/project.ts';
import { formatTime } from '../core/duration.ts';
import { RalphError, usageError } from '../core/errors.ts';
import type { RunOptions } from '../core/settings.ts';
import { lastHeard } from '../store/fleet.ts';
import { readLatestRun } from '../store/journal.ts';
import { readLock } from '../store/lock.ts';
import { startInBackground } from '../sys/background.ts';
import { which } from '../sys/which.ts';
import type { RunHooks, RunResult } from './run/session.ts';

type Run = (project: Project, options: RunOptions, hooks?: RunHooks) => Promise<RunResult>;

const PATIENCE_MS = 15_000;

function addOn(): string {
  const command = which('ralph-temporal');
  if (command) return fs.realpathSync(command);
  throw usageError(
    'A run on Temporal needs the add-on, and ralph-temporal is not on the PATH.',
    "Install it from a clone of Ralph's repository: cd addons/temporal && npm ci && npm link",
  );
}

/** A run that is still out on a fleet is taken up again, whatever the options say. */
export function isForFleet({ stateDir }: Project, { temporal, remote, resume }: RunOptions): boolean {
  if (temporal !== undefined || remote !== undefined || lastHeard(stateDir) !== undefined) return true;
  return resume === true && readLatestRun(stateDir)?.state.options.temporal !== undefined;
}

export const runOnFleet: Run = async (...args) => {
  const entry = pathToFileURL(path.join(path.dirname(addOn()), 'index.js'));
  const { runOnFleet: run }: { runOnFleet: Run } = await import(entry.href);
  return run(...args).catch((cause: RalphError) => {
    // The add-on has its own copy of the class.
    throw cause.name === 'RalphError' ? new RalphError(cause.code, cause.message, { next: cause.next, cause }) : cause;
  });
};

/** Follows a fleet's run again, in the background, and waits until that has caught up. Returns a warning if not. */
export async function rejoinFleet({ stateDir, root }: Project): Promise<string | undefined> {
  const before = lastHeard(stateDir);
  if (before === undefined) return undefined;
  if (!readLock(stateDir)) {
    await startInBackground(process.execPath, [addOn(), 'follow', root]);
    const patience = performance.now() + PATIENCE_MS;
    while (lastHeard(stateDir) === before && performance.now() < patience) await sleep(50);
  }
  const [heard, now] = [lastHeard(stateDir), Date.now()];
  if (heard === undefined || now - heard < PATIENCE_MS) return undefined;
  return `The fleet has not been heard from since ${formatTime(heard, now)}. See why with: ralph logs`;
}
