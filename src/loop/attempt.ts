// One attempt: a fresh agent, the guards, and the verification of its claim. A parallel run leaves that to the queue.
import type { AttemptJob } from '../core/job.ts';
import type { AttemptOutcome, Claim, Handover, Queued } from '../core/outcome.ts';
import { clipMiddle, oneLine } from '../core/text.ts';
import { guardPlanFromGates } from './guard-plan.ts';
import { claimOf, implement } from './implement.ts';
import type { Services } from './ports.ts';
import { implementPrompt } from './prompts.ts';
import { enter, handOutPlanFiles, type StoryContext, storyOf } from './story-context.ts';
import { verify } from './verify.ts';
import { weigh } from './weigh.ts';

export interface AttemptEnd {
  story: string;
  outcome: AttemptOutcome | Queued;
  stall?: string;
}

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
  const call = { conversation: turn?.result.conversation, costUsd: turn?.result.usage.costUsd };
  const outcome =
    said.kind === 'claimed'
      ? ((await declined(context, said.claim)) ?? (await verifyClaim(context, { claim: said.claim, ...call })))
      : said;
  const work = await workspace.putDown(context.job);
  const stall = job.settings.source === 'prompt' && changedNothing ? endingOf(outcome) : undefined;
  return { story: context.job.story, outcome: { ...outcome, work }, stall };
}

/** A comment may need no change. Whoever wrote it then gets the agent's reason, and no empty commit. */
async function declined({ job, workspace }: StoryContext, { remarks }: Claim): Promise<AttemptOutcome | undefined> {
  if (job.settings.source !== 'task' || job.sources.length === 0) return undefined;
  if ((await workspace.snapshot()).paths.length > 0) return undefined;
  return { kind: 'blocked', reason: remarks?.summary || 'The agent saw nothing to change.' };
}

async function verifyClaim(context: StoryContext<AttemptJob>, handover: Handover): Promise<AttemptEnd['outcome']> {
  if (context.job.settings.slots > 1)
    return { kind: 'queued', handover: { ...handover, leftOut: (await context.workspace.snapshot()).leftOut } };
  enter(context, 'gates');
  const { evidence, failure } = await verify(context, handover.claim);
  await guardPlanFromGates(context);
  if (context.signal.aborted) return { kind: 'interrupted' };
  return failure ? { kind: 'failed', failure } : weigh(context, handover, evidence);
}

/** How an iteration ended, without the times and counters that differ from one run of a command to the next. */
function endingOf(outcome: AttemptEnd['outcome']): string {
  const text = outcome.kind === 'failed' ? `${outcome.failure.reason} ${outcome.failure.detail ?? ''}` : outcome.kind;
  const steady = text.replace(
    /\d[\d.,]* ?(?:[mµun]?s|sec\w*)\b|\d+[:.]\d+[\d:.]*|\b(?:0x)?[\da-f]{4,}\b|\/tmp\/\S+/gi,
    '#',
  );
  return clipMiddle(oneLine(steady), 600);
}
