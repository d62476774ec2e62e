// After green gates: the proof, the send-back, and a review where the evidence is thin.
import type { AttemptJob } from '../core/job.ts';
import { judge } from '../core/judge.ts';
import type { AttemptOutcome, Evidence, Handover } from '../core/outcome.ts';
import { withProof } from './proof.ts';
import { review } from './review.ts';
import { isWorthSendingBack, sendBack } from './send-back.ts';
import type { StoryContext } from './story-context.ts';

export async function weigh(
  context: StoryContext<AttemptJob>,
  { claim: given, conversation, costUsd }: Handover,
  gated: Evidence,
): Promise<AttemptOutcome> {
  const { workspace, job, signal } = context;
  const first = { claim: given, evidence: await withProof(context, given, gated) };
  const { claim, evidence } = isWorthSendingBack(context, first.evidence, costUsd)
    ? await sendBack(context, first, conversation)
    : first;
  if (signal.aborted) return { kind: 'interrupted' };
  const judgement = judge(evidence.findings, job.settings.review);
  if (judgement.kind === 'refuse') return { kind: 'failed', failure: judgement.failure };
  if (judgement.kind === 'review' && (claim.complete || evidence.files > 0)) {
    const reviewed = await review(context, claim, evidence);
    if (reviewed.kind === 'deferred') return { ...reviewed, claim };
    if (reviewed.kind !== 'passed') return reviewed;
    evidence.review = reviewed.review;
  }
  return { kind: 'verified', candidate: { claim, evidence, content: (await workspace.snapshot()).content() } };
}
