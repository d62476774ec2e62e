// For verified work that has met other stories' work, or that a hook has changed. Its proof and its review stand.
import { newFindings, withConsequence } from '../core/finding.ts';
import type { Gate } from '../core/gate.ts';
import type { StoryJob } from '../core/job.ts';
import { failureOf, judge, stillFlaky, textsOf } from '../core/judge.ts';
import type { Candidate, Failure, Returned } from '../core/outcome.ts';
import { listOf } from '../core/text.ts';
import { lookAtWork } from './browser.ts';
import { gatesFor, reportsOf } from './gates.ts';
import { guardPlanFromGates, guardPlanFromHooks } from './guard-plan.ts';
import type { OpenJob, Services } from './ports.ts';
import { handOutPlanFiles, type StoryContext, storyOf } from './story-context.ts';
import { verify } from './verify.ts';

/** Its evidence is brought up to date as the work passes again. */
export type Landing = StoryContext & Candidate;
export type Refusal = Returned | { kind: 'failed'; failure: Failure };

export const since = (what: string, refusal: Refusal): Refusal => ({
  ...refusal,
  failure: { ...refusal.failure, reason: `${what}, ${refusal.failure.reason}` },
});

/** The work has met other stories' work, which is no fault of its own. */
export const withOthers = (refusal: Refusal): Returned => ({
  ...since('together with what landed meanwhile', refusal),
  kind: 'returned',
});

/** Puts work that has been put down on the tip, and on what is ahead of it. */
export async function pickUp<Job extends StoryJob & OpenJob>(
  services: Services,
  job: Job,
  signal: AbortSignal,
  candidate?: Candidate,
): Promise<{ kind: 'open'; context: StoryContext<Job> } | Returned | { kind: 'interrupted' }> {
  const workspace = services.workspace(job.slot);
  const clash = await workspace.open(job, signal);
  // What only the gates changed, they change again.
  if (clash?.paths.some((path) => !candidate?.evidence.byGates?.includes(path))) {
    const reason = `a story that landed meanwhile changed the same lines of ${listOf(clash.paths, 5)}`;
    return { kind: 'returned', failure: { cause: 'conflict', reason } };
  }
  const planFiles = await handOutPlanFiles(services, workspace);
  const story = storyOf(job, planFiles);
  if (!story || signal.aborted) return { kind: 'interrupted' };
  return { kind: 'open', context: { services, workspace, job, story, planFiles, signal } };
}

/** Runs only what the work has not passed as it is now. */
export async function stillPasses(landing: Landing): Promise<Refusal | undefined> {
  const { workspace, evidence, content } = landing;
  // A story that landed meanwhile may have brought a new gate.
  const hasRun = ({ command }: Gate) => evidence.gates.some((result) => result.command === command);
  const snapshot = await workspace.snapshot();
  const isSame = snapshot.content() === content && gatesFor(landing, snapshot.paths).every(hasRun);
  if (!isSame || (await losesTests(landing))) return verifyAgain(landing);
  return lookAgain(landing, (checks) => checks.some((check) => !evidence.earlierChecks?.includes(check)));
}

/** Against the reports of the stories that were still ahead of it when it was gated. */
async function losesTests(landing: Landing): Promise<boolean> {
  const { gates, findings } = landing.evidence;
  const { lostTests } = await landing.services.checks();
  const lost = await lostTests({ gates, reportsOf: (result) => reportsOf(landing, result) });
  return newFindings(findings, lost).length > 0;
}

/** A reviewer's word holds for what that reviewer was told. */
export async function verifyAgain(landing: Landing, byHook?: { rounds?: number }): Promise<Refusal | undefined> {
  const { job, claim, evidence: earlier, signal } = landing;
  const { evidence, failure } = await verify(landing, claim, byHook?.rounds);
  await (byHook ? guardPlanFromHooks : guardPlanFromGates)(landing);
  if (failure) return { kind: 'failed', failure };
  const found = newFindings(earlier.findings, evidence.findings);
  const judgement = judge(found, job.settings.review === 'never' ? 'never' : 'auto');
  if (judgement.kind === 'refuse') return { kind: 'failed', failure: judgement.failure };
  if (judgement.kind === 'review' || signal.aborted) {
    const reason = `it needs a review: ${textsOf(withConsequence(found, 'review'))}`;
    return { kind: 'returned', failure: { cause: 'guard', reason }, claim };
  }
  const [gates, findings] = [stillFlaky(earlier.gates, evidence.gates), [...earlier.findings, ...found]];
  const byGates = evidence.byGates ? [...(earlier.byGates ?? []), ...evidence.byGates] : earlier.byGates;
  landing.evidence = { ...earlier, ...evidence, gates, findings, byGates };
  const hasOwn = (earlier.browserChecks ?? []).length > 0;
  return lookAgain(landing, (checks) => byHook !== undefined || hasOwn || checks.length > 0);
}

/** Browser checks hold for every later commit, as gates do. `isDue` gets those that have landed. */
async function lookAgain(landing: Landing, isDue: (checks: string[]) => boolean): Promise<Refusal | undefined> {
  const { services, workspace, job, claim, signal } = landing;
  if (!job.settings.app || !isDue(await services.browserChecksIn((await workspace.snapshot()).base.commit)))
    return undefined;
  const seen = await lookAtWork(landing, claim, `${job.sequence}-landing`);
  const broken = failureOf(seen?.findings ?? []);
  if (broken) return { kind: 'failed', failure: broken };
  if (signal.aborted) return { kind: 'returned', failure: { cause: 'guard', reason: 'it was interrupted' }, claim };
  landing.evidence = { ...landing.evidence, earlierChecks: seen?.earlierChecks };
  return undefined;
}
