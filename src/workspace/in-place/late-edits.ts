// A killed run took no snapshot, so what has changed in the checkout is its agent's, unless it came too late for that.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { SECOND } from '../../core/duration.ts';
import type { Context } from '../../core/job.ts';
import { runFiles } from '../../store/runs.ts';
import type { Checkout } from '../checkout.ts';

const changedAt = (file: string) => fs.lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** An agent can outlive its run, but not a reboot, and hardly its whole `--timeout` once more. */
export function lastChanceOfAgent(stateDir: string, { run, settings }: Context): number {
  const { logs } = runFiles(stateDir, run);
  const heard = Math.max(0, ...fs.readdirSync(logs).map((name) => changedAt(path.join(logs, name))));
  if (heard === 0) return Infinity;
  const booted = Date.now() - os.uptime() * SECOND;
  return Math.min(heard + settings.timeoutMs, booted > heard ? booted : Infinity);
}

/** Takes the files that were written after `time` out of the open story's work. They stay on disk. */
export async function leaveToUser(checkout: Checkout, time: number): Promise<void> {
  if (time >= Date.now()) return;
  await checkout.refresh();
  const { open, trees, tree, git, isWork } = checkout;
  const only = (file: string) => isWork(file) && changedAt(path.join(git.dir, file)) > time;
  for (const side of ['base', 'parked'] as const) {
    open[side] = (await trees.merge({ base: open[side], ours: open[side], theirs: tree, prefer: 'theirs', only })).tree;
  }
  checkout.save();
}
