import { type AgentCall, type AgentResult, type EngineFailure, engineLabel } from '../core/agent.ts';
import { CONFIG_FILES } from '../core/config.ts';
import type { AttemptJob } from '../core/job.ts';
import { grantsIn, type StoryContext } from './story-context.ts';

type Request = Pick<AgentCall, 'engine' | 'prompt' | 'resume' | 'isConclusive'>;

/** Where the engine could not serve, which is nothing that the story should pay for. */
export function outageOf({ failure, responded }: AgentResult): EngineFailure | undefined {
  const isStorys = failure?.kind === 'too-long' || (failure?.kind === 'crash' && responded);
  return isStorys ? undefined : failure;
}

/** Starts a fresh agent in the workspace. The caller has to restore that, and end the turn. */
export async function callAgent(
  context: StoryContext<AttemptJob>,
  role: 'implement' | 'review',
  request: Request,
): Promise<AgentResult> {
  const { services, workspace, job, signal } = context;
  const { story, settings } = job;
  const input = { ...(await workspace.snapshot()), job, grants: grantsIn(context) };
  const guarded = [...CONFIG_FILES, ...(await services.checks()).listGateFiles(input).files.map(({ path }) => path)];
  await workspace.guard.beforeAgent({ role, job, allow: input.grants.allow }, context.planFiles, guarded);

  const log = services.logFile(`${job.sequence}-${story}-${role}`);
  const started = services.now();
  const call: AgentCall = {
    ...request,
    cwd: workspace.root,
    env: {
      RALPH_ROLE: role,
      RALPH_STORY_ID: story,
      RALPH_ITERATION: String(job.iteration),
      RALPH_ATTEMPT: String(job.attempt),
    },
    timeoutMs: settings.timeoutMs,
    idleTimeoutMs: settings.idleTimeoutMs,
    logFile: log,
    onActivity: (activity) => services.show({ type: 'activity', at: services.now(), story, role, activity }),
    signal,
  };
  const result = await services.runAgent(call, job);

  const { usage, quota, conversation } = result;
  const healthy = !outageOf(result) && (result.end !== 'aborted' || result.responded);
  const [engine, ms] = [engineLabel(request.engine), services.now() - started];
  // One that was cut short had no chance to report.
  const lacksCost = (result.end === 'finished' && usage.costUsd === undefined) || undefined;
  services.emit({ type: 'agent-ended', story, role, engine, ms, healthy, lacksCost, usage, quota, conversation, log });
  return result;
}
