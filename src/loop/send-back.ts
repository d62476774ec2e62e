// Work that no test shows goes back to its agent once. That can only make it better: otherwise the green work goes on.
import type { Finding } from '../core/finding.ts';
import { isTestGate } from '../core/gate.ts';
import type { AttemptJob } from '../core/job.ts';
import { failureOf, judge, needVerdict } from '../core/judge.ts';
import type { Claim, Evidence } from '../core/outcome.ts';
import { clip, clipMiddle, oneLine } from '../core/text.ts';
import { guardPlanFromGates } from './guard-plan.ts';
import { claimOf, implement } from './implement.ts';
import { sendBackPrompt } from './prompts.ts';
import { withProof } from './proof.ts';
import { enter, type StoryContext, tell } from './story-context.ts';
import { verify } from './verify.ts';

interface Weighed {
  claim: Claim;
  evidence: Evidence;
}

export function isWorthSendingBack(
  { services, job, signal }: StoryContext<AttemptJob>,
  { proof, gates, findings }: Evidence,
  spentUsd = 0,
): boolean {
  const { costUsd = Infinity } = job.sendBack ?? {};
  const isAffordable = spentUsd < costUsd && services.now() < (job.settings.deadline ?? Infinity);
  const isRefused =
    judge(
      findings.filter(({ landsWithoutVerdict }) => !landsWithoutVerdict),
      job.settings.review,
    ).kind === 'refuse';
  const lacksTests =
    proof?.level === 'none' && !proof.couldNotRun && (gates.some(isTestGate) || proof.screenshots.length > 0);
  return lacksTests && job.sendBack !== undefined && isAffordable && !isRefused && !signal.aborted;
}

export async function sendBack(
  context: StoryContext<AttemptJob>,
  first: Weighed,
  conversation?: string,
): Promise<Weighed> {
  const { services, workspace, job, signal } = context;
  const green = await workspace.snapshot();
  services.emit({ type: 'sent-back', story: job.story });
  // Its agent has made its choice of story.
  const again = { ...context, job: { ...job, choices: undefined, iteration: job.iteration + 1 } };
  const said = claimOf(again, await implement(again, await sendBackPrompt(again, first.evidence), conversation));
  context.planFiles = again.planFiles;

  let setback = said.kind === 'blocked' ? said.reason : undefined;
  if (said.kind === 'claimed') {
    const { summary, wroteProgress, unnamed, remarks } = first.claim;
    const caveats = [...new Set([...(remarks?.caveats ?? []), ...(said.claim.remarks?.caveats ?? [])])];
    const citations = [...(said.claim.citations ?? []), ...(first.claim.citations ?? [])];
    const claim = {
      ...said.claim,
      summary,
      unnamed,
      remarks: { ...remarks, caveats },
      citations,
      wroteProgress: wroteProgress || said.claim.wroteProgress,
    };
    enter(context, 'gates');
    const { evidence, failure } = await verify(context, claim);
    await guardPlanFromGates(context);
    const isWorse =
      !evidence ||
      judge(evidence.findings, 'auto').kind === 'refuse' ||
      needVerdict(evidence.findings).length > needVerdict(first.evidence.findings).length;
    const proved = isWorse || signal.aborted ? undefined : await withProof(again, claim, evidence);
    // There is no proof where the browser has found a fault.
    if (proved?.proof) return { claim, evidence: proved };
    const red = failure ?? failureOf(proved?.findings ?? []);
    setback = red && [red.reason, red.detail].filter(Boolean).join('\n');
  }

  const changed = await (await workspace.snapshot()).changedSince(green);
  if (changed.length > 0) {
    const saved = await workspace.guard.putBack(
      changed.map((path) => ({ path })),
      green.work.commit,
    );
    tell(context, { text: 'went back to the work as it was before the request for tests', saved });
  }
  if (!setback) return first;
  // The test that was asked for may be right, and the work wrong.
  const note: Finding = {
    kind: 'send-back-failed',
    consequence: 'note',
    text: `when tests were asked for: ${clip(oneLine(setback.split('\n')[0] ?? ''), 200)}`,
    advice: `The agent was asked for tests, and that was undone. See whether this shows a fault in the work:\n${clipMiddle(setback, 2000)}`,
  };
  return { ...first, evidence: { ...first.evidence, findings: [...first.evidence.findings, note] } };
}
