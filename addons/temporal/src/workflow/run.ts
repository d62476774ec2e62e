// The workflow: Ralph's own loop, with activities for its effects.
import {
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { drive } from '../../../../src/loop/drive.ts';
import {
  type Activities,
  type Carried,
  forTravel,
  JOURNAL_QUERY,
  landerQueue,
  type News,
  type Page,
  pageOf,
  type Request,
  SIGNALS,
} from '../protocol.ts';
import { activityEffects } from './effects.ts';
import { WorkflowHost } from './host.ts';

/** Returns the events that the remote did not get. */
export async function ralphRun(carried: Carried): Promise<Page> {
  const host = new WorkflowHost(carried);
  setHandler(defineSignal<[Request]>(SIGNALS.control), (request) => host.request(request));
  setHandler(defineSignal<[News]>(SIGNALS.news), (news) => host.hear(news));
  setHandler(defineSignal(SIGNALS.interrupt), () => host.interrupt());
  setHandler(defineQuery<Page, [number]>(JOURNAL_QUERY), (from) => pageOf(carried.journal, from));
  // Cancelling the workflow is Ctrl+C: the loop still has work to put down.
  CancellationScope.current().cancelRequested.catch(() => host.interrupt());

  return CancellationScope.nonCancellable(async () => {
    const ending = await Promise.race([drive(host, activityEffects(host)), condition(() => host.isParked)]);
    if (!ending) await archive(carried);
    const last = ending || host.interruption();
    if (!last) return continueAsNew<typeof ralphRun>({ ...carried, state: forTravel(host.state) });
    host.emit({ type: 'run-ended', ...last });
    await archive(carried);
    return carried.journal;
  });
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
      const { length } = page.events;
      carried.journal = { from: page.from + length, events: carried.journal.events.slice(length) };
    }
  } catch {
    // The events stay with the workflow.
  }
}
