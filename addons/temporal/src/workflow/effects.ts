// The loop's effects as activities. The workflow tries again itself, so that each try has a number to be fenced by.

import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  sleep,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import {
  type AttemptEnd,
  type AttemptJob,
  type Baseline,
  type Effects,
  type ErrorCode,
  type EventBody,
  messageOf,
  RalphError,
  SECOND,
} from '../../../../src/addon.ts';
import { type Activities, type Done, landerQueue, type Task } from '../protocol.ts';
import type { WorkflowHost } from './host.ts';

/** A fault may be one worker's own, so the effect gets a few tries. */
const FAULTS_ALLOWED = 3;
/** Beyond this, it is likely the work itself that brings workers down. */
const LOSSES_ALLOWED = 10;

interface EffectCall<Result> {
  story?: string;
  signal?: AbortSignal;
  send(task: Task): Promise<Done<Result>>;
  /** The result of a try that was lost or never began. Without one, the effect is tried again. */
  instead?(heard: EventBody[]): Result | undefined;
}

function faultOf(cause: unknown): RalphError {
  const [fault] = (cause instanceof ApplicationFailure && cause.details) || [];
  const { code = 'failed', next = "Look at the workers' output." } = (fault ?? {}) as {
    code?: ErrorCode;
    next?: string;
  };
  return new RalphError(code, messageOf(cause), { next });
}

function workerIn(heard: EventBody[]): string {
  const [name] = heard.flatMap((event) => (event.type === 'step-started' && event.worker) || []);
  return name ? `The worker ${name}` : 'A worker';
}

/** With `--pick agent`, the slot may have passed to another story by then. */
function cutOff(job: AttemptJob, heard: EventBody[]): AttemptEnd {
  const story = heard.findLast((event) => event.type === 'story-chosen')?.story ?? job.story;
  return { story, outcome: { kind: 'interrupted', work: job.work } };
}

export function activityEffects(host: WorkflowHost): Effects {
  const { carried } = host;
  const { taskQueue } = workflowInfo();
  const on = (queue: string) =>
    proxyActivities<Activities>({
      taskQueue: queue,
      // Agents and gates have limits of their own, which the worker enforces.
      startToCloseTimeout: '30 days',
      heartbeatTimeout: carried.heartbeatMs,
      cancellationType: 'WAIT_CANCELLATION_COMPLETED',
      retry: { maximumAttempts: 1 },
    });
  const [agents, lander] = [on(taskQueue), on(landerQueue(taskQueue))];
  const losses = new Map<string | undefined, number>();

  async function tryOnce<Result>({ send, signal }: EffectCall<Result>, first: number, heard: EventBody[]) {
    const { where, since, changes } = carried;
    const task = { ...where, since, changes, serial: ++carried.tasks, first, isCancelled: signal?.aborted ?? false };
    const scope = new CancellationScope();
    const cancel = () => scope.cancel();
    signal?.addEventListener('abort', cancel);
    host.tasks.set(task.serial, heard);
    try {
      const { result, news } = await scope.run(() => send(task));
      host.hear(news);
      return result;
    } finally {
      host.tasks.delete(task.serial);
      signal?.removeEventListener('abort', cancel);
    }
  }

  function noteLoss(story: string | undefined, heard: EventBody[]): void {
    const count = (losses.get(story) ?? 0) + 1;
    losses.set(story, count);
    if (count >= LOSSES_ALLOWED)
      throw new RalphError('failed', `${count} workers in a row stopped answering over ${story ?? 'one step'}.`, {
        next: 'Check that they have enough memory, then go on with: ralph run --resume',
      });
    host.emit({ type: 'notice', level: 'warning', story, text: `${workerIn(heard)} stopped answering. Trying again.` });
  }

  async function persist<Result>(call: EffectCall<Result>): Promise<Result> {
    const { story } = call;
    const first = carried.tasks + 1;
    for (let faults = 0; ; ) {
      const heard: EventBody[] = [];
      try {
        const result = await tryOnce(call, first, heard);
        losses.delete(story);
        return result;
      } catch (error) {
        const cause = error instanceof ActivityFailure ? error.cause : error;
        if (cause instanceof TimeoutFailure) noteLoss(story, heard);
        else if (!isCancellation(cause) && !(cause instanceof ApplicationFailure && cause.type === 'leaving')) {
          if (++faults >= FAULTS_ALLOWED) throw faultOf(cause);
          host.emit({ type: 'notice', level: 'warning', story, text: `${messageOf(cause)} Trying again.` });
          await sleep(faults * SECOND);
          if (!heard.some(({ type }) => type === 'story-chosen')) continue;
        }
        const result = call.instead?.(heard);
        if (result !== undefined) return result;
      }
    }
  }

  async function perform<Result>(call: EffectCall<Result>): Promise<Result> {
    host.effects += 1;
    try {
      return await persist(call);
    } catch (error) {
      host.hasFault = true;
      throw error;
    } finally {
      host.effects -= 1;
    }
  }

  return {
    baselineGates: (context, known, signal) =>
      perform({
        signal,
        send: (task) => lander.baselineGates(task, context, known ?? null),
        instead: (): Baseline | undefined => (signal.aborted ? { results: [] } : undefined),
      }),
    attempt: (job, signal) =>
      perform({
        story: job.story,
        signal,
        send: (task) => agents.attempt(task, job),
        instead: (heard) => cutOff(job, heard),
      }),
    checkInQueue: (job, signal) =>
      perform({
        story: job.story,
        signal,
        send: (task) => lander.checkInQueue(task, job),
        instead: () => ({ kind: 'interrupted' as const, work: job.work }),
      }),
    // A lost landing may have reached the branch, so it is always followed up, even after a stop.
    async land(job, candidate, signal) {
      const outcome = await perform({ story: job.story, signal, send: (task) => lander.land(task, job, candidate) });
      if (outcome.kind === 'landed') carried.since = outcome.commit ?? carried.since;
      return outcome;
    },
    shelve: (job, suspect, signal) =>
      perform({ story: job.story, signal, send: (task) => lander.shelve(task, job, suspect ?? null) }),
    gateFreshClone: (context, since, signal) =>
      perform({
        signal,
        send: (task) => lander.gateFreshClone(task, context, since),
        // The loop takes no result from an effect that was aborted.
        instead: () => (signal.aborted ? { kind: 'green' as const } : undefined),
      }),
    amend: (amendment, seen) => perform({ send: (task) => lander.amend(task, amendment, seen ?? null) }),
  };
}
