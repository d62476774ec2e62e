import { ApplicationFailure, Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { asFault, effectsOf, mask, maskData, SECOND } from '../../../../src/addon.ts';
import type { Activities, Done, Task } from '../protocol.ts';
import { journalRef } from '../remote/brief.ts';
import { amend, attempt, land } from './effects.ts';
import { Reporter } from './reporter.ts';
import type { WorkerSlot } from './slot.ts';
import type { SlotPool } from './slot-pool.ts';

export interface ActivityOptions {
  name: string;
  client: Client;
  pool: SlotPool;
  /** Aborted once the worker has been asked to stop. */
  leaving: AbortSignal;
  say(line: string): void;
}

export function createActivities({ name, client, pool, leaving, say }: ActivityOptions): Activities {
  function failure(task: Pick<Task, 'run'>, error: unknown): ApplicationFailure {
    const { code, message, next } = asFault(error);
    say(`${task.run}: ${message}`);
    return ApplicationFailure.create({
      message: mask(`On ${name}: ${message}`),
      type: code,
      details: [{ code, next }],
    });
  }

  /** `stands` says whether a result holds although this worker's leaving may have cut it short. */
  async function serve<Result>(
    task: Task,
    what: string,
    work: (workerSlot: WorkerSlot, signal: AbortSignal) => Promise<Result>,
    stands: (result: Result) => boolean,
  ): Promise<Done<Result>> {
    const signal = task.isCancelled ? AbortSignal.abort() : Context.current().cancellationSignal;
    const reporter = new Reporter(client, task, name);
    say(`${task.run}: ${what}`);
    const result = await pool
      .withSlot(task, (workerSlot) => {
        workerSlot.assign(task, reporter);
        return work(workerSlot, signal);
      })
      .catch((error) => {
        reporter.close();
        throw failure(task, error);
      });
    const news = reporter.close();
    if (leaving.aborted && !stands(result))
      throw ApplicationFailure.create({ message: `${name} left`, type: 'leaving' });
    return { result: maskData(result), news };
  }

  return {
    baselineGates: (task, context, known) =>
      serve(
        task,
        'trying the gates',
        ({ services, slot }, signal) =>
          effectsOf(services).baselineGates({ ...context, slot }, known ?? undefined, signal),
        () => false,
      ),
    attempt: (task, job) =>
      serve(
        task,
        `working on ${job.story}`,
        async (workerSlot, signal) => {
          const end = await attempt(workerSlot, { ...job, slot: workerSlot.slot }, signal);
          // An engine that is missing or logged out is so on this machine.
          if (end.outcome.kind === 'deferred') end.outcome.failure.message += ` (on ${name})`;
          return end;
        },
        () => true,
      ),
    checkInQueue: (task, job) =>
      serve(
        task,
        `checking ${job.story}`,
        ({ services, slot, store }, signal) => {
          store.assignment.job = job;
          // The agent's conversation may be on another machine.
          const handover = { ...job.handover, conversation: undefined };
          return effectsOf(services).checkInQueue({ ...job, slot, handover }, signal);
        },
        () => true,
      ),
    land: (task, job, candidate) =>
      serve(
        task,
        `landing ${job.story}`,
        (workerSlot, signal) => land(workerSlot, { ...job, slot: workerSlot.slot }, candidate, signal),
        ({ kind }) => kind !== 'interrupted',
      ),
    shelve: (task, job, suspect) =>
      serve(
        task,
        `shelving ${job.story}`,
        ({ services, slot, store }, signal) => {
          store.assignment.job = job;
          return effectsOf(services).shelve({ ...job, slot }, suspect ?? undefined, signal);
        },
        () => suspect === null,
      ),
    gateFreshClone: (task, context, since) =>
      serve(
        task,
        'trying the gates in a fresh clone',
        ({ services, slot }, signal) => effectsOf(services).gateFreshClone({ ...context, slot }, since, signal),
        () => false,
      ),
    amend: (task, amendment, seen) =>
      serve(
        task,
        'changing the plan',
        (workerSlot) => amend(workerSlot, amendment, seen ?? undefined),
        () => true,
      ),
    async archive(where, page) {
      const context = Context.current();
      const beat = setInterval(() => context.heartbeat(), SECOND / 2);
      try {
        await pool.cloneFor(where).remote.store(journalRef(where.run, page.from), page);
      } catch (error) {
        throw failure(where, error);
      } finally {
        clearInterval(beat);
      }
    },
  };
}
