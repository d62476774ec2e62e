import { resumeCommand } from '../../core/endings.ts';
import { KILLED } from '../../core/report-words.ts';
import type { RunState } from '../../core/state.ts';
import { loadConfig } from '../config/index.ts';
import { createNotifier } from '../notify.ts';
import { openProject } from '../project.ts';

/** A run that was killed, as for want of memory, could not say so itself. */
export async function notifyOfDeath(
  { cwd, state, exitCode }: { cwd: string; state: RunState; exitCode: number },
  onProblem: (text: string) => void,
): Promise<void> {
  const { root } = await openProject(cwd);
  const notifier = createNotifier((await loadConfig(root)).notify, onProblem, root);
  const next = `Go on with: ${resumeCommand(state)}`;
  notifier.observe(
    { type: 'run-ended', reason: 'interrupted', exitCode, message: KILLED, next, at: Date.now() },
    state,
  );
  await notifier.flush();
}
