// Settles the flags, the config and the defaults.

import fs from 'node:fs';
import path from 'node:path';
import { fromRoot, type Project } from '../../config/project.ts';
import { CONFIG_FILES, type Config } from '../../core/config.ts';
import { HOUR, MINUTE, nextTimeOfDay } from '../../core/duration.ts';
import { usageError } from '../../core/errors.ts';
import { DEFAULT_GATE_TIMEOUT } from '../../core/gate.ts';
import { checkText } from '../../core/limits.ts';
import { withoutGaps } from '../../core/objects.ts';
import type { RunOptions, Settings } from '../../core/settings.ts';
import type { RunState } from '../../core/state.ts';
import { engineNames } from '../../engines/index.ts';
import { besidePlan, defaultPlanFile, noPlan, PROGRESS_NAMES, progressFileOf } from '../../plan-store/plans.ts';
import { sha256 } from '../../sys/hash.ts';
import { checkInput } from '../../sys/input.ts';
import { type ChosenEngines, checkedChoice, chooseEngines } from '../engines.ts';

const LOOP_ITERATIONS = 50;

/** With paths from the project's root, so that they mean the same to a run that resumes them from another folder. */
export function rooted(project: Project, options: RunOptions): RunOptions {
  const [prd, progress, promptFile] = [options.prd, options.progress, options.promptFile].map(
    (file) => file && fromRoot(project, file),
  );
  return withoutGaps({ ...options, prd, progress, promptFile });
}

/** The last run's options, under those that are given now. New words are added to its prompt. */
export function resumed(last: RunState | undefined, given: RunOptions): RunOptions {
  if (!last) throw usageError('There is no run to resume here.', 'Start one without --resume.');
  const { engine, engineCommand, model, ...kept } = last.options;
  const changesEngine =
    given.engineCommand !== undefined ||
    (given.engine !== undefined && given.engine !== last.settings.engines[0]?.name);
  const words = given.prompt ?? given.task;
  const extended = (text?: string) => [text, words].filter(Boolean).join('\n\n') || undefined;
  const text =
    kept.task === undefined
      ? { task: undefined, prompt: extended(kept.prompt) }
      : { task: extended(kept.task), prompt: undefined };
  return withoutGaps({
    ...kept,
    ...(!changesEngine && { engine, engineCommand, model }),
    ...given,
    ...text,
    loop: kept.loop,
  });
}

function sourceOf({ task, loop, prd }: RunOptions): Settings['source'] {
  if (task !== undefined) return 'task';
  return loop && prd === undefined ? 'prompt' : 'plan';
}

function refuseMisfits(source: Settings['source'], options: RunOptions): void {
  const { task, prd, prompt, promptFile, completionPromise } = options;
  if (task !== undefined && prd !== undefined)
    throw usageError(
      'A task takes the place of a plan, so --prd does not go with it.',
      'To add it to the plan: ralph story add "TASK"',
    );
  checkText('prompt', task === undefined ? 'The prompt' : 'The task', task ?? prompt);
  if (task?.trim() === '') throw usageError('The task is empty.', 'Say what to do: ralph run "TASK"');
  if (source === 'prompt' && !prompt?.trim() && promptFile === undefined) {
    throw usageError(
      'There is no prompt to repeat.',
      'Give one: ralph loop "PROMPT", or ralph loop --prompt-file PROMPT.md',
    );
  }
  if (source !== 'prompt' && completionPromise !== undefined) {
    throw usageError(
      'A plan is finished when its stories are, so --completion-promise does not go with it.',
      'Leave out one of the two.',
    );
  }
}

async function filesOf(project: Project, source: Settings['source'], options: RunOptions, defaults: RunOptions) {
  const planFile = source === 'plan' ? (options.prd ?? (await defaultPlanFile(project, defaults.prd))) : undefined;
  if (source === 'plan' && planFile === undefined) throw noPlan(project);
  const own = source === 'prompt' ? options : { ...defaults, ...options };
  const tasksProgress = source === 'task' ? besidePlan(project, '.', PROGRESS_NAMES) : undefined;
  const progressFile = own.progress ?? (planFile ? progressFileOf(project, planFile) : tasksProgress);
  const promptFile = own.promptFile ?? (planFile && besidePlan(project, planFile, ['PROMPT.md', 'prompt.md']));

  const statOf = (file: string) => fs.statSync(path.resolve(project.root, file), { throwIfNoEntry: false });
  if (promptFile && !statOf(promptFile)?.isFile())
    throw usageError(`There is no prompt file ${promptFile}.`, 'Check the path given as --prompt-file.');
  if (promptFile) checkInput('prompt', path.resolve(project.root, promptFile), promptFile);
  const taken = [planFile, promptFile, ...CONFIG_FILES];
  if (progressFile && (statOf(progressFile)?.isDirectory() || taken.includes(progressFile))) {
    throw usageError(
      `${progressFile} cannot be the progress file.`,
      'Name a file of its own with --progress, such as progress.txt.',
    );
  }
  return { planFile, progressFile, promptFile };
}

function isolatingFlag({ temporal, parallel = 1 }: RunOptions): string {
  if (temporal) return '--temporal';
  return parallel > 1 ? '--parallel' : '--worktree';
}

function deadlineOf({ maxTime, until }: RunOptions): number | undefined {
  const now = Date.now();
  const clock = until === undefined ? undefined : nextTimeOfDay(until, now);
  if (until !== undefined && clock === undefined)
    throw usageError(`"${until}" is not a time of day.`, 'Give one such as 07:00.');
  const earliest = Math.min(clock ?? Infinity, now + (maxTime ?? Infinity));
  return Number.isFinite(earliest) ? earliest : undefined;
}

/** `options` have paths from the project's root. */
export async function settle(
  project: Project,
  config: Config,
  options: RunOptions,
): Promise<{ settings: Settings; chosen: ChosenEngines }> {
  const source = sourceOf(options);
  refuseMisfits(source, options);
  // What the config says about plans does not apply to a loop without one.
  const { autoCommit: commitsPlans = true, worktree, parallel, maxIterations, pick, ...general } = config.defaults;
  const forPlans = { plan: { worktree, parallel, maxIterations, pick }, task: { worktree }, prompt: {} }[source];
  const all: RunOptions = { ...general, ...withoutGaps(forPlans), ...options };
  const autoCommit = project.repo !== undefined && (options.autoCommit ?? (source !== 'prompt' && commitsPlans));
  const slots = all.parallel ?? 1;
  const isolated = slots > 1 || all.worktree === true || all.temporal !== undefined;
  if (isolated && !autoCommit) {
    const next = project.repo
      ? 'Add --auto-commit, or leave that flag out.'
      : 'Run `git init` and commit, or leave that flag out.';
    throw usageError(`${isolatingFlag(all)} brings work back as commits, and this run makes none.`, next);
  }
  if (options.branch !== undefined && !project.repo)
    throw usageError('--branch needs a git repository.', 'Run `git init`, or leave it out.');
  if (slots > 1 && source !== 'plan')
    throw usageError('--parallel needs a plan with several stories.', 'Name one with --prd, or leave it out.');
  if (options.escalate && source === 'prompt')
    throw usageError('--escalate needs a plan or a task: a repeated prompt has no attempts.', 'Leave it out.');
  if (slots > 1 && all.pick === 'agent')
    throw usageError('Agents that work at once cannot each pick a story.', 'Leave out --pick agent or --parallel.');

  // For a loop without a plan, the user has said what counts as finished.
  const proof = source === 'prompt' ? 'off' : (all.proof ?? 'auto');
  const chosen = chooseEngines(config, options);
  const ladder = source === 'prompt' ? [] : (all.escalate ?? []).map(checkedChoice);
  const lastAttemptEngine =
    config.lastAttemptEngine === undefined ? undefined : checkedChoice(config.lastAttemptEngine);
  const settings: Settings = {
    source,
    text: options.task?.trim() ?? options.prompt,
    ...(await filesOf(project, source, options, config.defaults)),
    configFile: config.file,
    promise: options.completionPromise?.replace(/^<promise>(.+)<\/promise>$/s, '$1'),
    engines: chosen.engines,
    reviewer: config.reviewer === undefined ? undefined : checkedChoice(config.reviewer),
    ladder,
    lastAttemptEngine,
    engineCommandDigest: all.engineCommand && sha256(all.engineCommand, 12),
    engineNames,
    maxIterations: all.maxIterations ?? (source === 'prompt' || options.loop ? LOOP_ITERATIONS : undefined),
    maxAttempts: all.maxAttempts ?? Math.max(3, 1 + ladder.length + (lastAttemptEngine ? 1 : 0)),
    autoCommit,
    pick: all.pick ?? 'priority',
    review: all.review ?? 'auto',
    proof,
    allowRed: source !== 'prompt' && (all.allowRed ?? false),
    timeoutMs: all.timeout ?? 2 * HOUR,
    idleTimeoutMs: all.idleTimeout ?? 20 * MINUTE,
    gateTimeoutMs: all.gateTimeout ?? DEFAULT_GATE_TIMEOUT,
    maxCostUsd: all.maxCost,
    deadline: deadlineOf(all),
    reserve: all.reserve,
    slots,
    parallelGates: config.parallelGates,
    isolated,
    sandbox: all.sandbox ?? false,
    detectGates: source !== 'prompt' && config.gates === undefined,
    rules: config.rules,
    neverTouch: config.neverTouch,
    commitTemplate: config.commitTemplate,
    testGlobs: config.testGlobs,
    app: proof === 'off' ? undefined : config.app,
  };
  return { settings, chosen };
}
