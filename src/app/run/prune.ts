import fs from 'node:fs';
import type { RunState } from '../../core/state.ts';
import { dropReportsExcept } from '../../store/reports.ts';
import { listRuns, runFiles } from '../../store/runs.ts';
import { vaultDir } from '../../store/vault.ts';
import { gitOf, type Project } from '../project.ts';

const RUNS_KEPT = 20;
const DAYS_KEPT = 14;

/** A run's logs and safety copies go once it is neither among the latest nor recent. Shelved work never goes. */
export async function prune(project: Project, state: RunState): Promise<void> {
  const { stateDir } = project;
  fs.rmSync(vaultDir(stateDir), { recursive: true, force: true });
  dropReportsExcept(stateDir, Object.values(state.baselines));
  const limit = new Date(Date.now() - DAYS_KEPT * 86_400_000).toISOString().replaceAll('-', '').slice(0, 8);
  const old = listRuns(stateDir)
    .slice(0, -RUNS_KEPT)
    .filter((run) => run < limit);
  if (old.length === 0) return;
  const git = gitOf(project);
  const refs =
    (await git?.lines(['for-each-ref', '--format=%(refname)', 'refs/ralph/saved', 'refs/ralph/undone'])) ?? [];
  const input = refs
    .filter((ref) => old.includes(ref.split('/')[3] ?? ''))
    .map((ref) => `delete ${ref}\n`)
    .join('');
  await git?.bytes(['update-ref', '--stdin'], { input });
  for (const run of old) fs.rmSync(runFiles(stateDir, run).dir, { recursive: true, force: true });
}
