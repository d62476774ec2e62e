// Ralph as a library. The commands are built on the same functions.

import { checkControl, checkOptions } from './app/run/check-options.ts';
import { runProject } from './app/run/run.ts';
import { type SteerOptions, steer as steerProject } from './app/steering/steer.ts';
import * as views from './app/views/status.ts';
import { openProject } from './config/project.ts';
import type { Control } from './core/control.ts';
import { usageError } from './core/errors.ts';
import { type PublicEvent, publicEvent } from './core/events.ts';
import type { Ending } from './core/outcome.ts';
import type { Story } from './core/plan.ts';
import type { Report } from './core/report.ts';
import type { RunOptions } from './core/settings.ts';
import type { Status } from './core/views.ts';
import { loadPlan, type PlanOption } from './plan-store/plans.ts';

export { RalphError } from './core/errors.ts';
export type { Control, Ending, PublicEvent as RalphEvent, Report, RunOptions, Status, Story };

export interface Where {
  /** Any folder of the project. Relative paths start from it. Default: the current one. */
  cwd?: string;
}

export interface RunHooks {
  onEvent?(event: PublicEvent): void;
  /** Interrupts the run, as Ctrl+C does. */
  signal?: AbortSignal;
}

/**
 * `ralph run`, or with `loop` set, `ralph loop`. It rejects with a `RalphError` where the run cannot start; once it
 * has, every way of ending is a result.
 */
export async function run({
  cwd,
  onEvent,
  signal,
  ...options
}: RunOptions & RunHooks & Where = {}): Promise<Ending & { run: string }> {
  checkOptions(options);
  if (onEvent !== undefined && typeof onEvent !== 'function')
    throw usageError('onEvent is not a function.', 'Give one, or leave it out.');
  if (signal !== undefined && !(signal instanceof AbortSignal))
    throw usageError('signal is not an AbortSignal.', 'Give the signal of an AbortController, or leave it out.');
  return runProject(await openProject(cwd), options, { onEvent: (event) => onEvent?.(publicEvent(event)), signal });
}

/** The latest run's events so far, then those of any run as they happen, until `signal` aborts. */
export async function* events({ cwd, signal }: Where & { signal?: AbortSignal } = {}): AsyncGenerator<PublicEvent> {
  const { follow } = await import('./app/views/follow.ts');
  for await (const event of follow(await openProject(cwd), { signal })) yield publicEvent(event);
}

export interface PlanContent {
  /** From the project's root. */
  file: string;
  project?: string;
  branchName?: string;
  stories: readonly Story[];
  warnings: readonly string[];
}

/** Reads a plan in any format that Ralph knows. */
export async function readPlan({ cwd, prd }: Where & PlanOption = {}): Promise<PlanContent> {
  const { file, project, branchName, stories, warnings } = await loadPlan(await openProject(cwd), { prd });
  return { file, project, branchName, stories, warnings };
}

/** What `ralph status --json` prints. */
export async function status({ cwd, prd }: Where & PlanOption = {}): Promise<Status> {
  return views.status(await openProject(cwd), { prd });
}

/** What `ralph report --json` prints. */
export async function report({ cwd, prd }: Where & PlanOption = {}): Promise<Report> {
  return (await import('./app/views/report.ts')).report(await openProject(cwd), { prd });
}

/** `ralph pause`, `ralph say`, `ralph story skip` and the like. */
export async function steer(
  control: Control,
  { cwd, prd, requestId, title }: Where & SteerOptions = {},
): Promise<{ message: string; warnings: string[] }> {
  checkControl(control, { requestId, title });
  return steerProject(await openProject(cwd), control, { prd, requestId, title });
}
