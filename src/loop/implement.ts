// One call of an implementing agent, and the claim that it amounts to.
import { type AgentResult, engineLabel } from '../core/agent.ts';
import {
  choiceOf,
  citationsOf,
  remarksOf,
  STORY_PROMISES,
  type Stance,
  saysRefactoring,
  stanceOf,
  withoutTags,
} from '../core/claim.ts';
import { formatDuration } from '../core/duration.ts';
import type { AttemptJob } from '../core/job.ts';
import { failureOf } from '../core/judge.ts';
import type { AttemptOutcome, Claim, Failure } from '../core/outcome.ts';
import type { Settings } from '../core/settings.ts';
import { clip, clipMiddle, oneLine, printable } from '../core/text.ts';
import { callAgent, outageOf } from './call-agent.ts';
import { guardPlan, type PlanFileEdits } from './guard-plan.ts';
import { enter, hasGoal, type StoryContext, tell } from './story-context.ts';
import { guard } from './verify.ts';

interface Claimed {
  kind: 'claimed';
  claim: Claim;
}

const failed = (failure: Failure): AttemptOutcome => ({ kind: 'failed', failure });

/** What an agent left behind, once the guards are through. */
export interface Turn extends PlanFileEdits {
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

export async function implement(context: StoryContext<AttemptJob>, text: string, resume?: string): Promise<Turn> {
  const { services, workspace, job } = context;
  const prompt = services.mask(text);
  const promises = promisesOf(job.settings);
  const stanceIn = (message: string) => stanceOf(message, prompt, promises);
  const isConclusive = promises.length > 0 ? (message: string) => stanceIn(message) !== undefined : undefined;
  enter(context, 'agent');
  const request = { engine: job.engine, prompt, resume, isConclusive };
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
export function claimOf({ services, job, signal }: StoryContext<AttemptJob>, turn: Turn): Claimed | AttemptOutcome {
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
  const { prompt } = turn;
  return {
    kind: 'claimed',
    claim: {
      ...claim,
      remarks: remarksOf(message, result.finalMessages, prompt),
      citations: citationsOf(message, prompt),
      isRefactoring: saysRefactoring(message, prompt),
    },
  };
}

/** With `--pick agent`, the work belongs to the story that the agent names. */
function turnTo(context: StoryContext<AttemptJob>, id: string): void {
  const story = context.planFiles.plan?.stories.find((one) => one.id === id);
  if (!story || id === context.job.story) return;
  context.services.emit({ type: 'story-chosen', story: id, insteadOf: context.job.story });
  Object.assign(context, { story, job: { ...context.job, story: id, title: story.title } });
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
