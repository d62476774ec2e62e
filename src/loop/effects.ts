// What a run can do. Each effect takes plain data and returns plain data, so it can as well run on another machine.

import { amendPlan } from '../core/amend.ts';
import { type Amendment, readdress, STORY_GONE } from '../core/control.ts';
import { RalphError } from '../core/errors.ts';
import { type Gate, type GateResult, isGreen } from '../core/gate.ts';
import { type Identity, newIds } from '../core/identity.ts';
import type { AttemptJob, Context, QueueJob, StoryJob } from '../core/job.ts';
import { limitOf } from '../core/limits.ts';
import type { Candidate, FreshCloneOutcome, LandOutcome, QueueOutcome, ShelveOutcome } from '../core/outcome.ts';
import { type NewStory, outlinesOf } from '../core/plan.ts';
import { type AttemptEnd, attempt } from './attempt.ts';
import { warnOfApp } from './browser.ts';
import { gateFreshClone } from './fresh-clone.ts';
import { announce, runGate } from './gates.ts';
import { land } from './land.ts';
import type { Services } from './ports.ts';
import { checkInQueue } from './queue.ts';
import { handOutPlanFiles } from './story-context.ts';

export interface Effects {
  baselineGates(context: Context, signal: AbortSignal): Promise<GateResult[]>;
  attempt(job: AttemptJob, signal: AbortSignal): Promise<AttemptEnd>;
  checkInQueue(job: QueueJob, signal: AbortSignal): Promise<QueueOutcome>;
  land(job: StoryJob, candidate: Candidate, signal: AbortSignal): Promise<LandOutcome>;
  shelve(job: StoryJob, suspect: Gate | undefined, signal: AbortSignal): Promise<ShelveOutcome>;
  gateFreshClone(context: Context, since: string, signal: AbortSignal): Promise<FreshCloneOutcome>;
  /** Returns why not, where it cannot be done. `seen` are the stories that its ids mean: the file may be newer. */
  amend(amendment: Amendment, seen?: Identity[]): Promise<string | undefined>;
}

export const effectsOf = (services: Services): Effects => ({
  baselineGates: (context, signal) => baselineGates(services, context, context.gates, signal, true),
  attempt: (job, signal) => attempt(services, job, signal),
  checkInQueue: (job, signal) => checkInQueue(services, job, signal),
  land: (job, candidate, signal) => land(services, job, candidate, signal),
  shelve: (job, suspect, signal) => shelve(services, job, suspect, signal),
  gateFreshClone: (context, since, signal) => gateFreshClone(services, context, since, signal),
  amend: (amendment, seen) => amend(services, amendment, seen),
});

/** Runs each of `gates` on the tree as it is without any story's work. */
async function baselineGates(
  services: Services,
  job: Context,
  gates: readonly Gate[],
  signal: AbortSignal,
  withApp = false,
): Promise<GateResult[]> {
  const workspace = services.workspace(job.slot);
  await workspace.open({ ...job, work: undefined }, signal);
  await handOutPlanFiles(services, workspace);
  const { work, tree } = await workspace.snapshot();
  const results: GateResult[] = [];
  await workspace.withTree(work.commit, { job, signal }, async (folder) => {
    for (const gate of gates) {
      const result = await runGate({ services, job, signal, folder }, gate);
      announce({ services, job, signal, folder }, result, tree);
      results.push(result);
      if (gate.junit && isGreen(result) && !result.tests) {
        const text = `The ${gate.name} gate did not write ${gate.junit}, so it counts as no check. Check its \`junit\` path, and that the report is whole and within ${limitOf('junit')}.`;
        services.emit({ type: 'notice', level: 'warning', text });
      }
    }
  });
  if (withApp) await warnOfApp(services, job, work.commit, signal);
  await workspace.close();
  return results;
}

async function shelve(
  services: Services,
  job: StoryJob,
  suspect: Gate | undefined,
  signal: AbortSignal,
): Promise<ShelveOutcome> {
  const shelf = await services.workspace(job.slot).shelve(job);
  const [result] = suspect ? await baselineGates(services, job, [suspect], signal) : [];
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
