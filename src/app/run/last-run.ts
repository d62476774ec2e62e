// What a new run finds of the one before it.

import type { Project } from '../../config/project.ts';
import { cutOff } from '../../core/endings.ts';
import { asFault, RalphError } from '../../core/errors.ts';
import type { EventBody, LiveEvent } from '../../core/events.ts';
import type { RunState } from '../../core/state.ts';
import { plural } from '../../core/text.ts';
import { readLatestRun } from '../../store/journal.ts';
import { endOrphans } from '../../sys/survivors.ts';
import { clearGitLocks } from '../../workspace/git-locks.ts';
import { forgetCollectedWork } from '../../workspace/in-place/held-work.ts';
import { removeWorktrees } from '../../workspace/worktree/worktree.ts';
import { restoreAdvice } from '../views/status.ts';
import { notice } from './advice.ts';
import { recover } from './recover.ts';
import { Session } from './session.ts';

/**
 * The last run, settled if it was killed. What the user should hear of that is added to `news`.
 * `deadHolder` had the lock last, and may have been killed before it had a journal.
 */
export async function lastRun(project: Project, news: EventBody[], deadHolder?: string): Promise<RunState | undefined> {
  const state = readLatestRun(project.stateDir)?.state;
  const killed = state && !state.ending ? state : undefined;
  if (killed) {
    const orphans = await endOrphans(killed.run);
    const after = orphans > 0 ? `, after ending ${plural(orphans, 'process', 'processes')} that it left` : '';
    news.push(notice('info', `The last run was cut off. Going on from there${after}.`));
  }
  if (deadHolder !== undefined && deadHolder !== killed?.run) {
    await endOrphans(deadHolder);
    await clearGitLocks(project);
  }
  if (await forgetCollectedWork(project)) {
    news.push(notice('warning', "Git has pruned Ralph's record of the unfinished work, which now counts as yours."));
  }
  if (killed) await settle(project, killed, news);
  return state;
}

async function settle(project: Project, state: RunState, news: EventBody[]): Promise<void> {
  function onEvent(event: LiveEvent): void {
    if (event.type === 'guard-acted') news.push({ ...event, story: undefined });
    const shelf = event.type === 'story-shelved' && event.outcome.shelf;
    if (shelf)
      news.push(notice('warning', `It had shelved work. Bring that back with: ${restoreAdvice(project, shelf.ref)}`));
  }
  const session = new Session(project.stateDir, { state }, { onEvent });
  try {
    await recover(project, state, session.emit);
    removeWorktrees(project);
    session.emit({ type: 'run-ended', ...cutOff(state) });
  } catch (error) {
    throw withWayOut(asFault(error), project);
  } finally {
    session.close();
  }
}

/** Every later run would stop at the same place. */
function withWayOut(fault: RalphError, { stateDir }: Project): RalphError {
  if (fault.code === 'disk') return fault;
  return new RalphError(fault.code, `Could not clear up after the last run. ${fault.message}`, {
    next: `${fault.next} To start afresh instead, with the files and commits as they are, move ${stateDir} away.`,
    cause: fault,
  });
}
