import type { Project } from '../../config/project.ts';
import type { RunState } from '../../core/state.ts';
import { readRun } from '../../store/journal.ts';
import { listRuns } from '../../store/runs.ts';

const hadNothingToDo = ({ sequence, ending }: RunState) => sequence === 0 && ending?.reason === 'done';

/** `run`, unless that found its plan finished: the run that finished it has more to tell. */
export function tellingRun({ stateDir }: Pick<Project, 'stateDir'>, run: RunState): RunState {
  if (!hadNothingToDo(run)) return run;
  for (const id of listRuns(stateDir)
    .filter((other) => other < run.run)
    .reverse()) {
    const earlier = readRun(stateDir, id)?.state;
    if (earlier?.planKey !== run.planKey || earlier.ending?.reason !== 'done') break;
    if (!hadNothingToDo(earlier)) return earlier;
  }
  return run;
}

export function tellingRunId(project: Pick<Project, 'stateDir'>, run: string): string {
  const state = readRun(project.stateDir, run)?.state;
  return state ? tellingRun(project, state).run : run;
}
