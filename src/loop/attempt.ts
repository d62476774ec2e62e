// One attempt: a fresh agent, the guards, the gates, and a review where the evidence is thin.
import { type AgentResult, engineLabel } from '../core/agent.ts';
import { choiceOf, STORY_PROMISES, type Stance, stanceOf, withoutTags } from '../core/claim.ts';
import { formatDuration } from '../core/duration.ts';
import type { EventOf } from '../core/events.ts';
import type { AttemptJob } from '../core/job.ts';
import { failureOf, judge } from '../core/judge.ts';
import type { AttemptOutcome, Claim, Failure } from '../core/outcome.ts';
import type { Settings } from '../core/settings.ts';
import { clip, clipMiddle, oneLine, printable } from '../core/text.ts';
import { callAgent, outageOf } from './call-agent.ts';
import { guardPlan, guardPlanFromGates, type PlanFileEdits } from './guard-plan.ts';
import type { Clash, Services } from './ports.ts';
import { implementPrompt } from './prompts.ts';
import { review } from './review.ts';
import { enter, handOutPlanFiles, hasGoal, type StoryContext, storyOf, tell } from './story-context.ts';
import { guard, type Verified, verify } from './verify.ts';

export type AttemptEnd = Pick<EventOf<'attempt-ended'>, 'story' | 'outcome' | 'stall'>;

interface Claimed {
  kind: 'claimed';
  claim: Claim;
}

const failed = (failure: Failure): AttemptOutcome => ({ kind: 'failed', failure });
const claimed = (claim: Claim): Claimed => ({ kind: 'claimed', claim });

export async function attempt(services: Services, job: AttemptJob, signal: AbortSignal): Promise<AttemptEnd> {
  const workspace = services.workspace(job.slot);
  const clash = await workspace.open(job, signal);
  const planFiles = await handOutPlanFiles(services, workspace);
  const story = storyOf(job, planFiles);
  if (!story || signal.aborted) return { story: job.story, outcome: { kind: 'interrupted', work: job.work } };
  const context = { services, workspace, job, story, planFiles, signal };
  const before = await workspace.snapshot();

  const said = job.claim && !clash ? claimed(job.claim) : claimOf(context, await implement(context, clash));
  const changedNothing =
    (await workspace.snapshot()).tree === before.tree && context.planFiles.progress === planFiles.progress;
  const outcome = said.kind === 'claimed' ? await weigh(context, said.claim) : said;
  const work = await workspace.putDown(context.job);
  const stall = job.settings.source === 'prompt' && changedNothing ? endingOf(outcome) : undefined;
  return { story: context.job.story, outcome: { ...outcome, work }, stall };
}

/** What an agent left behind, once the guards are through. */
interface Turn extends PlanFileEdits {
  result: AgentResult;
  prompt: string;
  message: string;
  stance?: Stance;
  choice?: string;
  /** What the guards refuse. */
  refusal?: Failure;
}

function promisesOf({ source, promise }: Settings): readonly string[] {
  if (source !== 'prompt') return STORY_PROMISES;
  return promise === undefined ? [] : [promise];
}

async function implement(context: StoryContext<AttemptJob>, clash: Clash | undefined): Promise<Turn> {
  const { services, workspace, job } = context;
  const prompt = await implementPrompt(context, await workspace.snapshot(), clash);
  const promises = promisesOf(job.settings);
  const stanceIn = (message: string) => stanceOf(message, prompt, promises);
  const isConclusive = promises.length > 0 ? (message: string) => stanceIn(message) !== undefined : undefined;
  enter(context, 'agent');
  const request = { engine: job.engine, prompt, resume: job.conversation, isConclusive };
  const result = await callAgent(context, 'implement', request);
  const message = result.finalMessages.findLast(stanceIn) ?? result.finalMessages.at(-1) ?? '';
  // The agent may have changed what no tree shows: ignored files, a database.
  services.passes.clear();

  enter(context, 'guard');
  for (const note of await workspace.guard.restoreAfterAgent()) tell(context, note);
  const edits = await guardPlan(context, { own: job.choices ?? [job.story] });
  const choice = job.choices && choiceOf(message, prompt, job.choices, edits.marked[0]);
  if (choice && job.choices?.includes(choice)) turnTo(context, choice);
  const refusal = failureOf(await guard(context));
  workspace.guard.endTurn();
  return { ...edits, result, prompt, message, stance: stanceIn(message), choice, refusal };
}

/** The claim that the turn amounts to, or how the attempt ends without one. */
function claimOf({ services, job, signal }: StoryContext<AttemptJob>, turn: Turn): Claimed | AttemptOutcome {
  const { result, message, stance, choice, refusal, wroteProgress } = turn;
  const { source, promise } = job.settings;
  const [engine, outage] = [engineLabel(job.engine), outageOf(result)];
  if (signal.aborted) return { kind: 'interrupted' };
  if (outage) return { kind: 'deferred', engine, failure: outage };
  if (stance?.kind === 'blocked' && hasGoal(job)) return { kind: 'blocked', reason: stance.reason };
  if (refusal) return failed(refusal);

  const isClaimed = stance?.kind === 'done' || turn.marked.includes(job.story);
  // Where a command decides, it is asked however the agent ended.
  const isGatesCall = source === 'prompt' && promise === undefined && job.gates.length > 0;
  if (result.end !== 'finished' && !isGatesCall) return failed(breakdownOf(result, job.settings));
  if (!isClaimed && source !== 'prompt') return failed(silence(turn));
  if (choice && choice !== job.story) {
    return failed({
      cause: 'no-claim',
      reason: `the agent chose ${clip(oneLine(choice), 80)}, which was not on offer`,
    });
  }
  const summary = clipMiddle(printable(message), 2000);
  const unnamed = job.choices && !choice;
  const claim = { summary, at: services.now(), engine, wroteProgress, complete: isClaimed || isGatesCall, unnamed };
  return claimed(claim);
}

/** With `--pick agent`, the work belongs to the story that the agent names. */
function turnTo(context: StoryContext<AttemptJob>, id: string): void {
  const story = context.planFiles.plan?.stories.find((one) => one.id === id);
  if (!story || id === context.job.story) return;
  context.services.emit({ type: 'story-chosen', story: id, insteadOf: context.job.story });
  Object.assign(context, { story, job: { ...context.job, story: id, title: story.title } });
}

/** Anything else on a newer tip may be another story's doing. */
const isClear = ({ evidence }: Verified) =>
  evidence?.findings.every(({ consequence }) => consequence === 'note') ?? false;

async function weigh(context: StoryContext<AttemptJob>, claim: Claim): Promise<AttemptOutcome> {
  const { workspace, job, signal } = context;
  enter(context, 'gates');
  const once = () => verify(context, claim);
  // What a red gate may report is measured against the tip that the attempt began on.
  const { evidence, failure } = await (job.settings.allowRed ? once() : workspace.onNewestTip(context, once, isClear));
  await guardPlanFromGates(context);
  if (signal.aborted) return { kind: 'interrupted' };
  if (failure) return failed(failure);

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

function breakdownOf({ end, failure }: AgentResult, { timeoutMs, idleTimeoutMs }: Settings): Failure {
  if (end === 'timeout')
    return { cause: 'timeout', reason: `the agent ran past --timeout (${formatDuration(timeoutMs)})` };
  if (end === 'idle') {
    const detail = 'Do not run a command that waits for input or never ends, such as a server or a watch mode.';
    return { cause: 'timeout', reason: `the agent was silent for ${formatDuration(idleTimeoutMs)}`, detail };
  }
  const what = failure?.kind === 'too-long' ? 'ran out of context' : 'crashed';
  return { cause: 'crash', reason: `the agent ${what}: ${clip(oneLine(failure?.message ?? ''), 300)}` };
}

function silence({ message, prompt }: Turn): Failure {
  const words = printable(withoutTags(message.replace(prompt.trim(), '')));
  const detail = words ? `Its last words:\n${clipMiddle(words, 1500)}` : undefined;
  return { cause: 'no-claim', reason: 'the agent stopped without saying that the story was done', detail };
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
