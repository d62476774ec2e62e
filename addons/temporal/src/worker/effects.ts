// Ralph's own effects, made safe to repeat on another machine.
import { storyNamed } from '../../../../src/core/amend.ts';
import type { Amendment } from '../../../../src/core/control.ts';
import type { AttemptJob, StoryJob } from '../../../../src/core/job.ts';
import type { Candidate, LandOutcome } from '../../../../src/core/outcome.ts';
import type { PlanFiles } from '../../../../src/core/plan.ts';
import type { AttemptEnd } from '../../../../src/loop/attempt.ts';
import { effectsOf } from '../../../../src/loop/effects.ts';
import { recordIn } from '../../../../src/loop/land.ts';
import type { Bench } from './bench.ts';
import { AlreadyThere } from './store.ts';

export async function attempt({ services, remote }: Bench, job: AttemptJob, signal: AbortSignal): Promise<AttemptEnd> {
  services.emit({ type: 'step-started', story: job.story, step: 'prepare' });
  // The prompt points the agent to it.
  if (job.shelf) await remote.fetch(job.shelf);
  return effectsOf(services).attempt(job, signal);
}

/** The worker of an earlier try may only be asleep. True if there was such a try. */
async function shutOutEarlierTries({ store }: Bench): Promise<boolean> {
  const { serial, first } = store.mandate.task;
  if (serial !== first) await store.shared.raiseFence(serial);
  return serial !== first;
}

export async function land(
  bench: Bench,
  job: StoryJob,
  candidate: Candidate,
  signal: AbortSignal,
): Promise<LandOutcome> {
  const { services, store } = bench;
  const { claim, evidence } = candidate;
  await shutOutEarlierTries(bench);
  store.mandate.isOwn = ({ run, story }) => run === job.run && story === job.story;
  store.mandate.record = (planFiles) => recordIn(planFiles, job, claim);
  try {
    return await effectsOf(services).land(job, candidate, signal);
  } catch (error) {
    if (!(error instanceof AlreadyThere)) throw error;
    store.mandate.isOwn = undefined;
    await store.read();
    const workspace = services.workspace(job.slot);
    await workspace.open({ ...job, work: undefined }, signal);
    const gates = job.settings.detectGates ? services.detectGates(workspace.root) : undefined;
    await workspace.close();
    return { kind: 'landed', commit: error.commit, complete: claim.complete, evidence, gates };
  }
}

export async function amend(bench: Bench, amendment: Amendment): Promise<string | undefined> {
  const { services, store } = bench;
  const { mandate } = store;
  mandate.isAmendment = true;
  if (await shutOutEarlierTries(bench)) {
    await store.read();
    if (store.shared.latest?.amended === mandate.task.first) return undefined;
    if (amendment.kind === 'reject' && (await finishRevert(bench, amendment.story))) return undefined;
  }
  return effectsOf(services).amend(amendment);
}

/** True where the revert is on the branch already, so that only the story was left to reopen. */
async function finishRevert({ store }: Bench, id: string): Promise<boolean> {
  store.mandate.isOwn = ({ rejected }) => rejected === id;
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
