// Verifies a story in the landing queue, on the tip plus the work of those ahead of it.
import { gatesBeyond } from '../core/gate.ts';
import type { QueueJob } from '../core/job.ts';
import type { Candidate, Failure, QueueOutcome } from '../core/outcome.ts';
import { guardPlanFromGates } from './guard-plan.ts';
import type { Services } from './ports.ts';
import type { StoryContext } from './story-context.ts';
import { type Verified, verify } from './verify.ts';
import { pickUp, stillPasses, withOthers } from './verify-again.ts';
import { weigh } from './weigh.ts';

type Context = StoryContext<QueueJob>;

export async function checkInQueue(services: Services, job: QueueJob, signal: AbortSignal): Promise<QueueOutcome> {
  const opened = await pickUp(services, job, signal, job.candidate);
  if (opened.kind !== 'open') return { ...opened, work: job.work };
  const { context } = opened;
  const outcome = await (job.candidate ? checkAgain(context, job.candidate) : check(context));
  // Gates that were cut off may have left a file half rewritten.
  if (!outcome) return { kind: 'interrupted', work: job.work };
  return { ...outcome, work: outcome.kind === 'returned' ? job.work : await context.workspace.putDown(job) };
}

async function gate(context: Context): Promise<Verified> {
  const verified = await verify(context, context.job.handover.claim);
  await guardPlanFromGates(context);
  return verified;
}

async function check(context: Context): Promise<QueueOutcome | undefined> {
  const { services, job, signal } = context;
  const { evidence, failure } = await gate(context);
  if (signal.aborted) return undefined;
  services.emit({ type: 'queue-gates-ended', story: job.story, isGreen: !failure });
  return failure ? whoseFault(context, failure) : weigh(context, job.handover, evidence);
}

/** Red work costs an attempt only where it is also red on the commit that its agent had. */
async function whoseFault(context: Context, failure: Failure): Promise<QueueOutcome | undefined> {
  const { services, workspace, job, signal } = context;
  const [{ base }, own] = [await workspace.snapshot(), job.work && (await services.resolve(`${job.work}^`))];
  if (own ? own === base.commit : job.ahead.length === 0) return { kind: 'failed', failure };
  // The latest reports have tests that the commit had not.
  const opened = await pickUp(services, { ...job, ahead: [], base: own, baselines: {} }, signal);
  const alone = opened.kind === 'open' ? await gate(withGatesOfItsTime(opened.context)) : undefined;
  if (!alone || signal.aborted) return undefined;
  return alone.failure ? { kind: 'failed', failure: alone.failure } : withOthers({ kind: 'failed', failure });
}

/** Without those that other stories have brought since. */
function withGatesOfItsTime(context: Context): Context {
  const { services, workspace, job } = context;
  if (!job.settings.detectGates) return context;
  const later = gatesBeyond(services.detectGates(workspace.root), job.gates);
  return { ...context, job: { ...job, gates: job.gates.filter((one) => !later.includes(one)) } };
}

async function checkAgain(context: Context, candidate: Candidate): Promise<QueueOutcome | undefined> {
  const landing = { ...context, ...candidate };
  const refusal = await stillPasses(landing);
  if (context.signal.aborted) return undefined;
  if (refusal) return withOthers(refusal);
  const content = (await context.workspace.snapshot()).content();
  return { kind: 'verified', candidate: { claim: candidate.claim, evidence: landing.evidence, content } };
}
