// The workflow: Ralph's own loop, with activities for its effects.

import {
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  proxyActivities,
  setHandler,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { drive, type Ending } from '../../../../src/addon.ts';
import {
  type Activities,
  type Carried,
  endOf,
  forTravel,
  JOURNAL_MEMO,
  landerQueue,
  type News,
  pageOf,
  type Request,
  SIGNALS,
} from '../protocol.ts';
import { activityEffects } from './effects.ts';
import { WorkflowHost } from './host.ts';

export async function ralphRun(carried: Carried): Promise<Ending> {
  const host = new WorkflowHost(carried);
  setHandler(defineSignal<[Request]>(SIGNALS.control), (request) => host.request(request));
  setHandler(defineSignal<[News]>(SIGNALS.news), (news) => host.hear(news));
  setHandler(defineSignal(SIGNALS.interrupt), () => host.interrupt());
  // Cancelling the workflow is Ctrl+C: the loop still has work to put down.
  CancellationScope.current().cancelRequested.catch(() => host.interrupt());

  return CancellationScope.nonCancellable(async () => {
    void publish(carried);
    const ending = await Promise.race([drive(host, activityEffects(host)), condition(() => host.isParked)]);
    if (!ending) await archive(carried);
    const last = ending || host.interruption();
    if (!last) return continueAsNew<typeof ralphRun>({ ...carried, state: forTravel(host.state) });
    host.emit({ type: 'run-ended', ...last });
    await archive(carried);
    return last;
  });
}

/**
 * Writes the journal into the history, for the starting machine. A query would not do: a worker may answer one by
 * running events that no workflow task has taken yet, and go on from there, in an order that no replay repeats.
 */
async function publish(carried: Carried): Promise<never> {
  // The first page may be empty. It says how much earlier executions have written.
  for (let count = 0; ; ) {
    const page = pageOf(carried.journal, count);
    upsertMemo({ [JOURNAL_MEMO]: page });
    count = endOf(page);
    await condition(() => count < endOf(carried.journal));
  }
}

/** In the remote, the journal outlasts this execution, the workers and the server's retention. */
async function archive(carried: Carried): Promise<void> {
  const lander = proxyActivities<Activities>({
    taskQueue: landerQueue(workflowInfo().taskQueue),
    startToCloseTimeout: '1 hour',
    heartbeatTimeout: carried.heartbeatMs,
    retry: { maximumAttempts: 3 },
  });
  try {
    while (carried.journal.events.length > 0) {
      const page = pageOf(carried.journal, 0);
      await lander.archive(carried.where, page);
      carried.journal = { from: endOf(page), events: carried.journal.events.slice(page.events.length) };
    }
  } catch {
    // The events stay with the workflow.
  }
}
