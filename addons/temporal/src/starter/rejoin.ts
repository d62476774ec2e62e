// Takes up a run that has been going on without this machine.

import {
  acquireLock,
  fleetMark,
  fold,
  Git,
  loadConfig,
  notice,
  type Project,
  RalphError,
  type RunHooks,
  type RunOptions,
  type RunResult,
  type RunStart,
  type RunState,
  readEvents,
  rooted,
} from '../../../../src/addon.ts';
import { clientOf, serverAt } from '../connection.ts';
import { Remote } from '../remote/remote.ts';
import { Follower } from './follower.ts';
import { type Mark, writeMark } from './mark.ts';

function refuseOtherWork({ run, options, settings }: RunStart, { loop, task, prd = settings.planFile }: RunOptions) {
  if (!loop && (task ?? options.task) === options.task && prd === settings.planFile) return;
  throw new RalphError('locked', `Run ${run} is on a fleet, and this checkout has not seen it end.`, {
    next: 'Catch up with `ralph status`, or end it with `ralph stop`.',
  });
}

export async function rejoin(project: Project, stored: Mark, given: RunOptions, hooks: RunHooks): Promise<RunResult> {
  const { stateDir, root, repo } = project;
  const { run } = stored;
  const lock = acquireLock(stateDir, { run });
  try {
    // The server may have moved.
    const mark = { ...stored, address: given.temporal ?? stored.address };
    if (mark.address !== stored.address) writeMark(project, mark);
    const config = await loadConfig(root).catch(() => undefined);
    const { events } = readEvents(stateDir, run);
    const [first] = events;
    if (first?.type === 'run-started') refuseOtherWork(first, rooted(project, given));
    let state: RunState | undefined;
    for (const event of events) {
      state = fold(state, event);
      if (state) hooks.onEvent?.(event, state);
    }
    if (!state)
      throw new RalphError('journal', `The journal of run ${run}, which is on a fleet, is gone.`, {
        next: `To start afresh, delete ${fleetMark(stateDir)}.`,
      });

    const client = clientOf({ ...serverAt(mark.address), namespace: mark.namespace });
    const remote = new Remote(new Git(repo?.top ?? root), mark.remote);
    const follower = new Follower({ project, mark, client, remote, config, hooks }, { state, events });
    if (!state.ending)
      follower.session.emit(notice('info', `Following run ${run} again, with the settings that it started with.`));
    return { run, ...(await follower.follow().finally(() => void client.connection.close())) };
  } finally {
    lock.release();
  }
}
