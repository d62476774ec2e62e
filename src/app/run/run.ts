// A run from start to end: take the checkout, clear up after the last run, check, set up, drive, let go.
import fs from 'node:fs';
import type { Project } from '../../config/project.ts';
import { messageOf } from '../../core/errors.ts';
import type { EventBody, LiveEvent } from '../../core/events.ts';
import type { Ending } from '../../core/outcome.ts';
import { isPlanOfIssues } from '../../core/plan.ts';
import type { RunOptions } from '../../core/settings.ts';
import type { RunState } from '../../core/state.ts';
import { drive } from '../../loop/drive.ts';
import { effectsOf } from '../../loop/effects.ts';
import { rememberPlan, uncommittedArchives } from '../../plan-store/archive.ts';
import type { LocalPlanStore } from '../../plan-store/local.ts';
import { keyOf, knownPlanFiles } from '../../plan-store/plans.ts';
import { readLatestRun } from '../../store/journal.ts';
import { acquireLock, withEditLock } from '../../store/lock.ts';
import { newRunId } from '../../store/runs.ts';
import { recordKillsIn } from '../../sys/kill-watcher.ts';
import { setOwner } from '../../sys/survivors.ts';
import { keepHeldWork } from '../../workspace/in-place/held-work.ts';
import { openPlanStore } from '../../workspace/index.ts';
import { removeAbandonedState } from '../../workspace/worktree/temporary.ts';
import { removeWorktrees } from '../../workspace/worktree/worktree.ts';
import { isForFleet, runOnFleet } from '../fleet.ts';
import { createNotifier } from '../notify/index.ts';
import { documentsOf } from '../planning/prd-documents.ts';
import { notice } from './advice.ts';
import { lastRun } from './last-run.ts';
import { setUp } from './opening.ts';
import { type Prepared, prepare } from './prepare.ts';
import { prune } from './prune.ts';
import { recover } from './recover.ts';
import { createScope } from './scope.ts';
import { createServices } from './services.ts';
import { type RunHooks, type RunResult, Session } from './session.ts';
import { rooted } from './settings.ts';

/** Throws a `RalphError` where the run cannot start. Once it has, every way of ending is a result. */
export async function runProject(project: Project, given: RunOptions, hooks: RunHooks = {}): Promise<RunResult> {
  const { issue, label, prd } = {
    ...(given.resume && readLatestRun(project.stateDir)?.state.options),
    ...rooted(project, given),
  };
  if (!issue?.length && !label?.length && !isPlanOfIssues(prd)) return runPlan(project, given, hooks);
  const { runIssues } = await import('../issues/run.ts');
  return runIssues(project, { given, issue, label, prd, hooks }, runPlan);
}

function runPlan(project: Project, given: RunOptions, hooks: RunHooks): Promise<RunResult> {
  if (isForFleet(project, given)) return runOnFleet(project, given, hooks);
  return withRun(project, given, (prepared, opening) => work(project, prepared, { ...opening, hooks }));
}

/** Holds the checkout, set up for a new run, while `carryOut` does the run. `news` are for its journal. */
export async function withRun(
  project: Project,
  given: RunOptions,
  carryOut: (prepared: Prepared, opening: { news: EventBody[]; usersFiles?: Set<string> }) => Promise<Ending>,
): Promise<RunResult> {
  const { stateDir } = project;
  const options = rooted(project, given);
  const run = newRunId(stateDir, Date.now());
  // Bad input must leave nothing behind, not even a state folder in the project.
  if (!project.repo && !fs.existsSync(stateDir)) await prepare(project, options, run, undefined);
  const lock = await withEditLock(stateDir, () => acquireLock(stateDir, { run }));
  try {
    setOwner(run);
    recordKillsIn(stateDir);
    const news: EventBody[] = [];
    const last = await lastRun(project, news, lock.takenFrom);
    const { prepared, usersFiles } = await setUp(project, options, run, last, news);
    return { run, ...(await carryOut(prepared, { news, usersFiles })) };
  } finally {
    lock.release();
  }
}

async function work(
  project: Project,
  { start, config, target, planFiles }: Prepared,
  { news, usersFiles, hooks }: { news: EventBody[]; usersFiles?: Set<string>; hooks: RunHooks },
): Promise<Ending> {
  const { settings, options, run, branch } = start;
  const notifier = createNotifier(config.notify, (text) => emit(notice('warning', text)), project.root);
  function onEvent(event: LiveEvent, state: RunState): void {
    hooks.onEvent?.(event, state);
    if (event.type !== 'activity') notifier.observe(event, state);
  }
  const session = new Session(project.stateDir, { start }, { ...hooks, onEvent });
  const { emit, show, state } = session;
  try {
    for (const event of [...(hooks.news ?? []), ...news]) emit(event);
    const planStore = openPlanStore({
      project,
      settings,
      away: target,
      known: planFiles,
      onChange: (stories, by) => emit({ type: 'plan-changed', stories, by }),
    });
    session.rereadPlan = planStore.read;
    const archived = planFiles.plan ? await uncommittedArchives(project, planFiles.plan.file, target) : [];
    // A worktree has only what is committed, and the stories' PRD may not be.
    const documents = settings.isolated ? documentsOf(project, planFiles.plan).map((file) => `./${file}`) : [];
    const copy = [...documents, ...config.copy];
    const knownPlans = knownPlanFiles(start.memory);
    const scope = createScope({ project, config: { ...config, copy }, settings, run, archived, knownPlans, emit });
    const services = await createServices({ project, scope, options, planStore, branch, usersFiles, show });
    await planStore.read();

    const ending = await drive(session, effectsOf(services));
    try {
      await recordEnd(project, session, ending);
    } catch {
      // As on a full disk. The user still hears of the end, and the next run settles this one.
      onEvent({ type: 'run-ended', ...ending, at: Date.now() }, state);
      return ending;
    }
    await tidy(project, state, planStore).catch((error) =>
      process.emitWarning(`Could not tidy up: ${messageOf(error)}`),
    );
    return ending;
  } finally {
    await notifier.flush();
    session.close();
  }
}

export async function tidy(project: Project, state: RunState, planStore: LocalPlanStore): Promise<void> {
  const { plan, progress } = (await planStore.read().catch(() => undefined)) ?? {};
  if (plan && state.sequence > 0 && keyOf(project, plan) === state.planKey) rememberPlan(project, plan, progress);
  if (state.held) await keepHeldWork(project, state.run);
  await removeAbandonedState(project);
  await prune(project, state);
}

async function recordEnd(project: Project, { state, emit }: Session, ending: Ending): Promise<void> {
  // A fault can leave anything half done.
  if (ending.reason === 'error') await recover(project, state, emit);
  removeWorktrees(project);
  emit({ type: 'run-ended', ...ending });
}
