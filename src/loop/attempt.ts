// One attempt: a fresh agent, the guards, the gates, the proof, and a review where the evidence is thin.
import type { AgentResult } from '../core/agent.ts';
import type { EventOf } from '../core/events.ts';
import type { AttemptJob } from '../core/job.ts';
import { judge } from '../core/judge.ts';
import type { AttemptOutcome, Claim, Failure } from '../core/outcome.ts';
import { clipMiddle, oneLine } from '../core/text.ts';
import { guardPlanFromGates } from './guard-plan.ts';
import { claimOf, implement } from './implement.ts';
import type { Services } from './ports.ts';
import { implementPrompt } from './prompts.ts';
import { withProof } from './proof.ts';
import { review } from './review.ts';
import { isWorthSendingBack, sendBack } from './send-back.ts';
import { enter, handOutPlanFiles, type StoryContext, storyOf } from './story-context.ts';
import { type Verified, verify } from './verify.ts';

export type AttemptEnd = Pick<EventOf<'attempt-ended'>, 'story' | 'outcome' | 'stall'>;

const failed = (failure: Failure): AttemptOutcome => ({ kind: 'failed', failure });

export async function attempt(services: Services, job: AttemptJob, signal: AbortSignal): Promise<AttemptEnd> {
  const workspace = services.workspace(job.slot);
  const clash = await workspace.open(job, signal);
  const planFiles = await handOutPlanFiles(services, workspace);
  const story = storyOf(job, planFiles);
  if (!story || signal.aborted) return { story: job.story, outcome: { kind: 'interrupted', work: job.work } };
  const context = { services, workspace, job, story, planFiles, signal };
  const before = await workspace.snapshot();

  const earlier = clash ? undefined : job.claim;
  const turn = earlier
    ? undefined
    : await implement(context, await implementPrompt(context, before, clash), job.conversation);
  const said = turn ? claimOf(context, turn) : ({ kind: 'claimed', claim: earlier as Claim } as const);
  const changedNothing =
    (await workspace.snapshot()).tree === before.tree && context.planFiles.progress === planFiles.progress;
  const outcome = said.kind === 'claimed' ? await weigh(context, said.claim, turn?.result) : said;
  const work = await workspace.putDown(context.job);
  const stall = job.settings.source === 'prompt' && changedNothing ? endingOf(outcome) : undefined;
  return { story: context.job.story, outcome: { ...outcome, work }, stall };
}

/** Anything else on a newer tip may be another story's doing. */
const isClear = ({ evidence }: Verified) =>
  evidence?.findings.every(({ consequence }) => consequence === 'note') ?? false;

async function weigh(context: StoryContext<AttemptJob>, given: Claim, call?: AgentResult): Promise<AttemptOutcome> {
  const { workspace, job, signal } = context;
  enter(context, 'gates');
  const once = () => verify(context, given);
  // What a red gate may report is measured against the tip that the attempt began on.
  const gated = await (job.settings.allowRed ? once() : workspace.onNewestTip(context, once, isClear));
  await guardPlanFromGates(context);
  if (signal.aborted) return { kind: 'interrupted' };
  if (gated.failure) return failed(gated.failure);

  const first = { claim: given, evidence: await withProof(context, given, gated.evidence) };
  const { claim, evidence } = isWorthSendingBack(context, first.evidence, call)
    ? await sendBack(context, first, call)
    : first;
  if (signal.aborted) return { kind: 'interrupted' };
  const judgement = judge(evidence.findings, job.settings.review);
  if (judgement.kind === 'refuse') return failed(judgement.failure);
  if (judgement.kind === 'review' && (claim.complete || evidence.files > 0)) {
    const reviewed = await review(context, claim, evidence);
    if (reviewed.kind === 'deferred') return { ...reviewed, claim };
    if (reviewed.kind !== 'passed') return reviewed;
    evidence.review = reviewed.review;
  }
  return { kind: 'verified', candidate: { claim, evidence, tree: (await workspace.snapshot()).tree } };
}

/** How an iteration ended, without the times and counters that differ from one run of a command to the next. */
function endingOf(outcome: AttemptOutcome): string {
  const text = outcome.kind === 'failed' ? `${outcome.failure.reason} ${outcome.failure.detail ?? ''}` : outcome.kind;
  const steady = text.replace(
    /\d[\d.,]* ?(?:[mµun]?s|sec\w*)\b|\d+[:.]\d+[\d:.]*|\b(?:0x)?[\da-f]{4,}\b|\/tmp\/\S+/gi,
    '#',
  );
  return clipMiddle(oneLine(steady), 600);
}
