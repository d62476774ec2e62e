// A killed run's agent ends with it. What has changed in the checkout since then is the user's.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { SECOND } from '../../core/duration.ts';
import type { Context } from '../../core/job.ts';
import { Git } from '../../git/git.ts';
import { Snapshots } from '../../git/snapshots.ts';
import { runFiles } from '../../store/runs.ts';
import { namesIn } from '../../sys/files.ts';
import type { Checkout } from '../checkout.ts';
import { GateOutput } from '../gate-output.ts';
import { type TurnEnd, TurnRecord } from '../restore/turn-record.ts';
import { slotDir } from '../run-scope.ts';
import { withUsersEdits } from '../users-edits.ts';

/** Takes the snapshot that the run did not get to. */
export async function recordFilesAtKill(stateDir: string): Promise<void> {
  const dir = slotDir(stateDir, 'checkout');
  const record = new TurnRecord(dir);
  const { repository } = record.terms ?? {};
  if (!repository) return;
  const at = Date.now();
  record.noteKill({ at });
  const [git, { paths }] = [new Git(repository.top, repository.env), new GateOutput(stateDir)];
  const tree = await new Snapshots(git, path.join(dir, 'killed.index'), () => paths).take(path.join(dir, 'base.index'));
  record.noteKill({ at, tree });
}

/** In format 1, an agent could outlive its run, but not a reboot, and hardly its whole `--timeout` once more. */
export function lastChanceOfAgent(stateDir: string, { run, settings }: Context): TurnEnd {
  const { logs } = runFiles(stateDir, run);
  const heard = Math.max(0, ...namesIn(logs).map((name) => fs.statSync(path.join(logs, name)).mtimeMs));
  const booted = Date.now() - os.uptime() * SECOND;
  const at = heard === 0 ? Infinity : Math.min(heard + settings.timeoutMs, booted > heard ? booted : Infinity);
  return { at, isGuess: true };
}

/** Takes what has changed since the agent's end out of the open story's work. It stays on disk. */
export async function leaveToUser(checkout: Checkout, { at, tree: atKill, isGuess }: TurnEnd): Promise<void> {
  await checkout.refresh();
  const { open, trees, tree, git, isWork } = checkout;
  const from = atKill && (await git.resolve(`${atKill}^{tree}`));
  // A file that was moved here keeps its old mtime.
  const isLate = (file: string) => isWork(file) && (checkout.stat(file)?.[isGuess ? 'mtimeMs' : 'ctimeMs'] ?? 0) > at;
  for (const side of ['base', 'parked'] as const) {
    const late = { base: open[side], ours: open[side], theirs: tree, prefer: 'theirs', only: isLate } as const;
    open[side] = from
      ? await withUsersEdits(checkout, open[side], { from, to: tree, only: isWork })
      : (await trees.merge(late)).tree;
  }
  await git.withIndex(checkout.baseIndex).bytes(['read-tree', '--reset', open.base]);
  checkout.save();
}
