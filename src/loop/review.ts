import { type EngineFailure, engineLabel } from '../core/agent.ts';
import { remarksOf, verdictOf } from '../core/claim.ts';
import type { AttemptJob } from '../core/job.ts';
import { needVerdict } from '../core/judge.ts';
import type { Claim, Evidence, Failure } from '../core/outcome.ts';
import { clip, clipMiddle, oneLine, printable } from '../core/text.ts';
import { callAgent, outageOf } from './call-agent.ts';
import { guardPlan } from './guard-plan.ts';
import { reviewPrompt } from './prompts.ts';
import { enter, type StoryContext, tell } from './story-context.ts';

/** A reviewer that gives no verdict is no reason to redo the work, so a second one is asked. */
const REVIEWERS = 2;

export type Review =
  | { kind: 'passed'; review: Evidence['review'] }
  | { kind: 'failed'; failure: Failure }
  | { kind: 'deferred'; engine: string; failure: EngineFailure }
  | { kind: 'interrupted' };

export async function discardEdits(context: StoryContext): Promise<void> {
  const { guard, planFiles } = context.workspace;
  const notes = await guard.restoreAfterAgent();
  if (planFiles.areShared) await guardPlan(context, { during: 'the review' });
  else planFiles.write(context.planFiles, {});
  guard.endTurn();
  for (const note of notes) tell(context, note);
}

export async function review(context: StoryContext<AttemptJob>, claim: Claim, evidence: Evidence): Promise<Review> {
  const { services, job, signal } = context;
  enter(context, 'review');
  const prompt = services.mask(await reviewPrompt(context, claim, evidence));
  const engine = engineLabel(job.reviewer);
  const isConclusive = (message: string) => verdictOf(message, prompt) !== undefined;

  for (let asked = 0; asked < REVIEWERS; asked++) {
    const result = await callAgent(context, 'review', { engine: job.reviewer, prompt, isConclusive });
    await discardEdits(context);
    if (signal.aborted) return { kind: 'interrupted' };
    const outage = outageOf(result);
    if (outage) return { kind: 'deferred', engine, failure: outage };

    const message = result.finalMessages.findLast(isConclusive) ?? '';
    const verdict = verdictOf(message, prompt);
    const reason = verdict?.kind === 'fail' ? clip(oneLine(verdict.reason), 1000) : undefined;
    services.emit({ type: 'review-ended', story: job.story, verdict: verdict?.kind ?? 'none', reason });
    if (verdict?.kind === 'pass') {
      return { kind: 'passed', review: { engine, ...remarksOf(message, result.finalMessages, prompt) } };
    }
    if (reason) {
      const detail = clipMiddle(printable(message.replace(/<\/?verdict>/g, '')), 6000);
      return { kind: 'failed', failure: { cause: 'review', reason: `the review failed: ${reason}`, detail } };
    }
  }
  if (job.settings.review === 'auto' && needVerdict(evidence.findings).length === 0)
    return { kind: 'passed', review: undefined };
  return { kind: 'failed', failure: { cause: 'review', reason: 'the reviewers gave no verdict' } };
}
