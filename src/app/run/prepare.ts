// Everything that a run checks before it changes anything.

import path from 'node:path';
import { loadConfig } from '../../config/index.ts';
import { gitOf, type Project } from '../../config/project.ts';
import { parseEngineChoice } from '../../core/agent.ts';
import { refuseCycle } from '../../core/amend.ts';
import type { Config } from '../../core/config.ts';
import { RalphError, usageError } from '../../core/errors.ts';
import { JOURNAL_VERSION } from '../../core/events.ts';
import { memoryFor } from '../../core/memory.ts';
import type { Plan, PlanFiles } from '../../core/plan.ts';
import { type Outline, outlineOf } from '../../core/plan.ts';
import { PROMPT_STORY, type RunOptions, type Settings, TASK_STORY } from '../../core/settings.ts';
import type { RunStart, RunState } from '../../core/state.ts';
import { clip, oneLine, slug } from '../../core/text.ts';
import { isDefaultBranch, requireBranchName, requireFree, requireIdentity, requireSettled } from '../../git/branch.ts';
import { remoteBranch } from '../../git/catch-up.ts';
import { configuredHooks } from '../../git/hooks.ts';
import { committable } from '../../git/ignore.ts';
import { branchName, branchRef, type Refs, readRefs } from '../../git/refs.ts';
import { LocalPlanStore } from '../../plan-store/local.ts';
import { branchOfPlan, withBranch } from '../../plan-store/on-branch.ts';
import { keyOf, readPlanFile } from '../../plan-store/plans.ts';
import { checkSandbox } from '../../sandbox/index.ts';
import { mask } from '../../sys/secrets/mask.ts';
import { leavesCheckoutAlone, requireUsableHead } from '../../workspace/index.ts';
import { refuseSecretsIn } from '../../workspace/plan-secrets.ts';
import { requireCostReports, requireEngine } from '../engines.ts';
import { flagGates, projectGates } from '../gates.ts';
import { learnSecrets } from '../secrets.ts';
import { standingRequests } from '../steering/standing.ts';
import { planPathsOf } from './scope.ts';
import { readPrompt } from './services.ts';
import { resumed, settle } from './settings.ts';
import { refuseMistakeAsTask, refusePlanLeftBehind } from './usage-mistakes.ts';

export interface Prepared {
  config: Config;
  start: RunStart;
  /** With what has happened on the run's branch. */
  planFiles: PlanFiles;
  refs?: Refs;
  /** The branch to work on, where it is not the one checked out. */
  target?: string;
  /** No story is open and no change is queued, so nothing needs to be set up. */
  isIdle: boolean;
}

/** `given` have paths from the project's root. A dry run needs no engine, and no sound repository. `branch` is one that was chosen before. */
export async function prepare(
  project: Project,
  given: RunOptions,
  run: string,
  last: RunState | undefined,
  { dry = false, branch: chosenBranch }: { dry?: boolean; branch?: string } = {},
): Promise<Prepared> {
  const git = gitOf(project);
  const [config, refs] = await Promise.all([loadConfig(project.root), git && readRefs(git)]);
  await learnSecrets(project, config);
  const options = { ...(given.resume ? resumed(last, given) : given) };
  // These words go into the journal, the branch's name and the commit's subject.
  for (const key of ['task', 'prompt'] as const) if (options[key]) options[key] = mask(options[key]);
  await refusePlanLeftBehind(project, options, config, last);
  const { settings, chosen } = await settle(project, config, options);
  const own = settings.planFile === undefined ? undefined : await readPlanFile(project, settings.planFile);
  if (own) refuseUnworkable(own);
  await refuseMistakeAsTask(project, options.task);
  if (settings.source === 'prompt' && !settings.text?.trim() && !readPrompt(project, settings.promptFile)?.trim()) {
    throw usageError(`${settings.promptFile} is empty.`, 'Write the prompt into it.');
  }

  const name = config.name ?? own?.project ?? path.basename(project.root);
  const resuming = given.resume ? last : undefined;
  const keyWithoutPlan = settings.source === 'task' ? `task:${settings.text}` : `prompt:${run}`;
  const planKey = own ? keyOf(project, own) : (resuming?.planKey ?? keyWithoutPlan);
  const current = refs?.branch && branchName(refs.branch);
  const wantsBranch = refs && (settings.autoCommit || options.branch !== undefined);
  const branch = wantsBranch
    ? (chosenBranch ??
      (await chooseBranch(project, refs, {
        options,
        settings,
        plan: own,
        name,
        last,
        planKey,
        worktree: config.defaults.worktree,
      })))
    : undefined;
  const target = branch === current ? undefined : branch;
  const planFiles = await new LocalPlanStore({ project, settings, away: target }).read();
  const stories = planFiles.plan?.stories.map(outlineOf) ?? [
    { ...onlyStory(settings), ...finishedEarlier(last, planKey, settings, given.resume) },
  ];
  const isIdle =
    stories.every(({ state }) => state !== 'open') &&
    standingRequests(project, { last, planKey, stories }).amendments.length === 0;

  if (!dry && !isIdle) {
    requireCostReports({ settings, stories });
    if (git && project.repo && wantsBranch) await requireRepository(project, refs, settings, target);
    if (git && settings.autoCommit) await refuseSecretsIn(git, await committable(git, planPathsOf(project, settings)));
    // On a fleet, both are the workers' to have.
    if (settings.sandbox && !options.temporal) await checkSandbox();
    if (!options.temporal) requireEngine(config, options, chosen.engines);
  }
  const conversation = resuming?.conversation;
  if (conversation && parseEngineChoice(conversation.engine).name === chosen.engines[0].name)
    settings.conversation = conversation.id;
  const gates =
    settings.source === 'prompt'
      ? flagGates(options.verifyCommand)
      : projectGates(project.root, config, planFiles.plan, options.verifyCommand);
  const start: RunStart = {
    version: JOURNAL_VERSION,
    run,
    project: name,
    branch: settings.autoCommit ? branch : undefined,
    planKey,
    options,
    settings,
    engineReason: chosen.reason,
    gates,
    stories,
    memory: memoryFor(last, settings),
  };
  return { config, start, planFiles, refs, target, isIdle };
}

function refuseUnworkable(plan: Plan): void {
  if (plan.stories.length === 0) {
    throw new RalphError('plan', `${plan.file} has no stories.`, {
      next: 'Add one with `ralph story add TITLE`, or write a plan with `ralph prd create NAME`.',
    });
  }
  refuseCycle(plan);
}

/** No plan says that a task or a loop landed just before its run was cut off, or that a resumed task is finished. */
function finishedEarlier(last: RunState | undefined, planKey: string, { text, source }: Settings, resume = false) {
  const isSame = last?.planKey === planKey && last.settings.text === text;
  const counts = last?.ending?.reason === 'interrupted' || (resume && source === 'task');
  return isSame && counts && last.stories[0]?.state === 'done' ? { state: 'done' as const } : undefined;
}

function onlyStory({ source, text = '', promptFile = '' }: Settings): Outline {
  const title = clip(oneLine(text.trim().split('\n')[0] || promptFile), 200);
  return { id: source === 'task' ? TASK_STORY : PROMPT_STORY, title, dependsOn: [], state: 'open' };
}

interface Wishes {
  options: RunOptions;
  settings: Settings;
  plan?: Plan;
  name: string;
  last?: RunState;
  planKey: string;
  /** The config's. */
  worktree?: boolean;
}

async function chooseBranch(
  project: Project,
  refs: Refs,
  { options, settings, plan, name, last, planKey, worktree }: Wishes,
): Promise<string | undefined> {
  const git = gitOf(project);
  const current = refs.branch && branchName(refs.branch);
  const earlier = last?.planKey === planKey && options.resume ? last.branch : undefined;
  const set = options.branch ?? earlier ?? (plan && branchOfPlan(project, plan, last, current));
  if (!git) return undefined;
  if (set !== undefined && set !== current)
    await requireBranchName(git, set, options.branch ? '--branch' : `the branchName in ${plan?.file}`);
  // Only the flag can put work on the default branch.
  if (set !== undefined && (options.branch !== undefined || !(await isDefaultBranch(git, set)))) return set;
  const leavesCheckout = leavesCheckoutAlone(settings, options.worktree ?? worktree);
  if (current && !leavesCheckout && !(await isDefaultBranch(git, current))) return current;

  const stem = `ralph/${slug(plan ? (plan.project ?? name) : onlyStory(settings).title) || 'work'}`;
  for (let count = 1; ; count++) {
    const branch = count === 1 ? stem : `${stem}-${count}`;
    if (refs.tips[branchRef(branch)]) continue;
    if (!(await remoteBranch(git, branch)) || (plan && (await hasStoriesOf(project, branch, plan)))) return branch;
  }
}

/** Whether some of the stories that are open here have landed on that branch. */
async function hasStoriesOf(project: Project, branch: string, plan: Plan): Promise<boolean> {
  const doneIn = (one?: Plan) => one?.stories.filter(({ state }) => state === 'done').length ?? 0;
  return doneIn((await withBranch(project, branch, { plan })).plan) > doneIn(plan);
}

async function requireRepository(
  project: Project,
  refs: Refs,
  settings: Settings,
  target: string | undefined,
): Promise<void> {
  const git = gitOf(project);
  if (!git || !project.repo) return;
  await Promise.all([requireSettled(git, project.repo.gitDir), configuredHooks(git)]);
  requireUsableHead(settings, refs, git.dir);
  await Promise.all([settings.autoCommit && requireIdentity(git), target && requireFree(git, target)]);
}
