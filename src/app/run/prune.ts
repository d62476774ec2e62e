// What Ralph lets go of when a run has ended.
import fs from 'node:fs';
import path from 'node:path';
import { gitOf, type Project } from '../../config/project.ts';
import { HOUR } from '../../core/duration.ts';
import type { RunState } from '../../core/state.ts';
import { backupsDir } from '../../store/file-backups.ts';
import { dropReportsExcept } from '../../store/reports.ts';
import { listRuns, runFiles, startOf } from '../../store/runs.ts';
import { PRIVATE_FILE, writeAtomic } from '../../sys/files.ts';

const RUNS_KEPT = 20;
const TIME_KEPT = 14 * 24 * HOUR;

export async function prune(project: Project, state: RunState): Promise<void> {
  const { stateDir } = project;
  fs.rmSync(backupsDir(stateDir), { recursive: true, force: true });
  dropReportsExcept(stateDir, Object.values(state.baselines));
  for (const dir of ['slots', 'trunk']) dropIndexes(path.join(stateDir, dir));
  await dropOldRuns(project);
}

/** Git makes them readable by all, and each is as large as the project's own. Only unfinished work needs one. */
function dropIndexes(dir: string): void {
  const names = fs.existsSync(dir) ? fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }) : [];
  for (const name of names.filter((one) => one.endsWith('.index'))) {
    const file = path.join(dir, name);
    const isNeeded = name.endsWith('base.index') && names.includes(path.join(name, '../checkpoint.json'));
    if (isNeeded) replaceByPrivateCopy(file);
    else fs.rmSync(file);
  }
}

/** It may be a hard link to the user's index. By its mtime, git knows which entries to trust. */
function replaceByPrivateCopy(index: string): void {
  const { atime, mtime } = fs.statSync(index);
  writeAtomic(index, fs.readFileSync(index), { mode: PRIVATE_FILE });
  fs.utimesSync(index, atime, mtime);
}

/** A run's logs and safety copies go once it is neither among the latest nor recent. Shelved work never goes. */
async function dropOldRuns(project: Project): Promise<void> {
  const earlier = listRuns(project.stateDir).slice(0, -RUNS_KEPT);
  const old = earlier.filter((run) => startOf(run) < Date.now() - TIME_KEPT);
  if (old.length === 0) return;
  const folders = old.flatMap((run) => [`refs/ralph/saved/${run}`, `refs/ralph/undone/${run}`]);
  const git = gitOf(project);
  const input = await git?.bytes(['for-each-ref', '--format=delete %(refname)', ...folders]);
  await git?.bytes(['update-ref', '--stdin'], { input });
  for (const run of old) fs.rmSync(runFiles(project.stateDir, run).dir, { recursive: true, force: true });
}
