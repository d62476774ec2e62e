// What a run can do. Each effect takes plain data and returns plain data, so it can as well run on another machine.

import { amendPlan } from '../core/amend.ts';
import { type Amendment, readdress, STORY_GONE } from '../core/control.ts';
import { RalphError } from '../core/errors.ts';
import { type Gate, isGreen } from '../core/gate.ts';
import { type Identity, newIds } from '../core/identity.ts';
import type { AttemptJob, Context, QueueJob, StoryJob } from '../core/job.ts';
import type {
  Baseline,
  Candidate,
  FreshCloneOutcome,
  LandOutcome,
  QueueOutcome,
  ShelveOutcome,
} from '../core/outcome.ts';
import { type NewStory, outlinesOf } from '../core/plan.ts';
import { type AttemptEnd, attempt } from './attempt.ts';
import { baselineGates } from './baseline.ts';
import { gateFreshClone } from './fresh-clone.ts';
import { land } from './land.ts';
import type { Services } from './ports.ts';
import { checkInQueue } from './queue.ts';

export interface Effects {
  /** What is `known` to have passed on the same files is not run again. */
  baselineGates(context: Context, known: Baseline | undefined, signal: AbortSignal): Promise<Baseline>;
  attempt(job: AttemptJob, signal: AbortSignal): Promise<AttemptEnd>;
  checkInQueue(job: QueueJob, signal: AbortSignal): Promise<QueueOutcome>;
  land(job: StoryJob, candidate: Candidate, signal: AbortSignal): Promise<LandOutcome>;
  shelve(job: StoryJob, suspect: Gate | undefined, signal: AbortSignal): Promise<ShelveOutcome>;
  gateFreshClone(context: Context, since: string, signal: AbortSignal): Promise<FreshCloneOutcome>;
  /** Returns why not, where it cannot be done. `seen` are the stories that its ids mean: the file may be newer. */
  amend(amendment: Amendment, seen?: Identity[]): Promise<string | undefined>;
}

export const effectsOf = (services: Services): Effects => ({
  baselineGates: (context, known, signal) =>
    baselineGates(services, context, signal, { known, withApp: context.sequence === 0 }),
  attempt: (job, signal) => attempt(services, job, signal),
  checkInQueue: (job, signal) => checkInQueue(services, job, signal),
  land: (job, candidate, signal) => land(services, job, candidate, signal),
  shelve: (job, suspect, signal) => shelve(services, job, suspect, signal),
  gateFreshClone: (context, since, signal) => gateFreshClone(services, context, since, signal),
  amend: (amendment, seen) => amend(services, amendment, seen),
});

async function shelve(
  services: Services,
  job: StoryJob,
  suspect: Gate | undefined,
  signal: AbortSignal,
): Promise<ShelveOutcome> {
  const shelf = await services.workspace(job.slot).shelve(job);
  const [result] = suspect ? (await baselineGates(services, { ...job, gates: [suspect] }, signal)).results : [];
  return { shelf, brokenGate: result && !isGreen(result) && !signal.aborted ? result : undefined };
}

const wordsOf = ({ title, description, criteria = [] }: NewStory) => [title, description, ...criteria].join('\n');

async function amend(services: Services, asked: Amendment, seen?: Identity[]): Promise<string | undefined> {
  try {
    const { plan } = await services.planStore.read();
    const amendment = seen && plan ? readdress(asked, newIds(seen, outlinesOf(plan))) : asked;
    if (!amendment || amendment.isGone) return STORY_GONE;
    const last = plan?.stories.at(-1);
    // A run that was killed may have got this far already.
    if (amendment.kind === 'add' && last?.state === 'open' && wordsOf(last) === wordsOf(amendment.story))
      return undefined;
    if (amendment.kind === 'apply') await services.applyEdit(amendment.edit);
    else if (amendment.kind === 'reject') await services.reject(amendment.story, amendment.reason);
    else
      await services.planStore.update(
        ({ plan, progress }) => ({ plan: plan && amendPlan(plan, amendment), progress }),
        'user',
      );
    return undefined;
  } catch (error) {
    if (error instanceof RalphError && error.exitCode === 2) return `${error.message.trim()} ${error.next}`;
    throw error;
  }
}
