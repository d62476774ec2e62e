// Ralph's own effects, made safe to repeat on another machine.
import {
  type Amendment,
  type AttemptEnd,
  type AttemptJob,
  type Candidate,
  effectsOf,
  type Identity,
  type LandOutcome,
  type PlanFiles,
  recordIn,
  type StoryJob,
  storyNamed,
} from '../../../../src/addon.ts';
import type { WorkerSlot } from './slot.ts';
import { AlreadyThere } from './store.ts';

export async function attempt(
  { services, remote, store }: WorkerSlot,
  job: AttemptJob,
  signal: AbortSignal,
): Promise<AttemptEnd> {
  services.emit({ type: 'step-started', story: job.story, step: 'prepare' });
  store.assignment.job = job;
  // The prompt points the agent to it.
  if (job.shelf) await remote.fetch(job.shelf);
  return effectsOf(services).attempt(job, signal);
}

/** The worker of an earlier try may only be asleep. True if there was such a try. */
async function shutOutEarlierTries({ store }: WorkerSlot): Promise<boolean> {
  const { serial, first } = store.assignment.task;
  if (serial !== first) await store.shared.raiseFence(serial);
  return serial !== first;
}

export async function land(
  workerSlot: WorkerSlot,
  job: StoryJob,
  candidate: Candidate,
  signal: AbortSignal,
): Promise<LandOutcome> {
  const { services, store } = workerSlot;
  const { claim, evidence } = candidate;
  await shutOutEarlierTries(workerSlot);
  store.assignment.job = job;
  store.assignment.isOwn = ({ run, story }) => run === job.run && story === job.story;
  store.assignment.record = (planFiles) => recordIn(planFiles, job, claim);
  try {
    return await effectsOf(services).land(job, candidate, signal);
  } catch (error) {
    if (!(error instanceof AlreadyThere)) throw error;
    store.assignment.isOwn = undefined;
    await store.read();
    const workspace = services.workspace(job.slot);
    await workspace.open({ ...job, work: undefined }, signal);
    const gates = job.settings.detectGates ? services.detectGates(workspace.root) : undefined;
    await workspace.close();
    return { kind: 'landed', commit: error.commit, complete: claim.complete, evidence, gates };
  }
}

export async function amend(
  workerSlot: WorkerSlot,
  amendment: Amendment,
  seen?: Identity[],
): Promise<string | undefined> {
  const { services, store } = workerSlot;
  const { assignment } = store;
  assignment.isAmendment = true;
  if (await shutOutEarlierTries(workerSlot)) {
    await store.read();
    if (store.shared.latest?.amended === assignment.task.first) return undefined;
    if (amendment.kind === 'reject' && (await finishRevert(workerSlot, amendment.story))) return undefined;
  }
  return effectsOf(services).amend(amendment, seen);
}

/** True where the revert is on the branch already, so that only the story was left to reopen. */
async function finishRevert({ store }: WorkerSlot, id: string): Promise<boolean> {
  store.assignment.isOwn = ({ rejected }) => rejected === id;
  try {
    await store.tip();
    return false;
  } catch (error) {
    if (!(error instanceof AlreadyThere)) throw error;
    const reopen = ({ plan, progress }: PlanFiles) => ({
      plan: plan?.mark(storyNamed(plan.stories, id).id, 'open'),
      progress,
    });
    await store.update(reopen, 'user');
    return true;
  }
}
