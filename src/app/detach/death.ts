import { loadConfig } from '../../config/index.ts';
import { openProject } from '../../config/project.ts';
import { resumeCommand } from '../../core/endings.ts';
import { KILLED } from '../../core/report-words.ts';
import type { RunState } from '../../core/state.ts';
import { createNotifier } from '../notify/index.ts';
import type { Fault } from './handover.ts';

const FAILED = 'Ralph failed, and could not record why. The work so far is kept.';

interface Death {
  cwd: string;
  state: RunState;
  exitCode: number;
  fault?: Fault;
}

/** A run that crashed or was killed, as for want of memory, could not say so itself. */
export async function notifyOfDeath(
  { cwd, state, exitCode, fault }: Death,
  onProblem: (text: string) => void,
): Promise<void> {
  const { root } = await openProject(cwd);
  const notifier = createNotifier((await loadConfig(root)).notify, onProblem, root);
  const bySignal = exitCode > 128;
  const { message = bySignal ? KILLED : FAILED, next = `Go on with: ${resumeCommand(state)}` } = fault ?? {};
  const reason = bySignal ? 'interrupted' : 'error';
  notifier.observe({ type: 'run-ended', reason, exitCode, message, next, at: Date.now() }, state);
  await notifier.flush();
}
