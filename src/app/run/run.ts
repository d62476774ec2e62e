// A run from start to end: take the checkout, clear up after the last run, check, set up, drive, let go.
import fs from 'node:fs';
import { messageOf } from '../../core/errors.ts';
import type { EventBody } from '../../core/events.ts';
import type { Ending } from '../../core/outcome.ts';
import type { RunOptions } from '../../core/settings.ts';
import type { RunState } from '../../core/state.ts';
import { plural } from '../../core/text.ts';
import { Litter } from '../../git/litter.ts';
import { drive } from '../../loop/drive.ts';
import { effectsOf } from '../../loop/effects.ts';
import { readLatestRun } from '../../store/journal.ts';
import { acquireLock } from '../../store/lock.ts';
import { newRunId } from '../../store/runs.ts';
import { endOrphans, setOwner } from '../../sys/survivors.ts';
import { archivedFiles, archiveIfReplaced, rememberPlan } from '../archive.ts';
import { isForFleet, runOnFleet } from '../fleet.ts';
import { createNotifier } from '../notify.ts';
import { keyOf } from '../plans.ts';
import { fromTop, gitOf, type Project } from '../project.ts';
import { notice, openingAdvice } from './advice.ts';
import { LocalBooks } from './books.ts';
import { type Prepared, prepare } from './prepare.ts';
import { prune } from './prune.ts';
import { recover } from './recover.ts';
import { Session, type SessionHooks } from './session.ts';
import { enterBranch, saveUncommitted, settleLeftover } from './set-up.ts';
import { rooted } from './settings.ts';
import { bookFilesOf, createSite } from './site.ts';
import { createWorkshop, removeWorktrees } from './workshop.ts';

export type RunHooks = SessionHooks;

export interface RunResult extends Ending {
  /** The run's id. */
  run: string;
}

/** Throws a `RalphError` where the run cannot start. Once it has, every way of ending is a result. */
export async function runProject(project: Project, given: RunOptions, hooks: RunHooks = {}): Promise<RunResult> {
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
  const lock = acquireLock(stateDir, { run });
  try {
    setOwner(run);
    const news: EventBody[] = [];
    const last = await lastRun(project, news);
    const { prepared, usersFiles } = await setUp(project, options, run, last, news);
    return { run, ...(await carryOut(prepared, { news, usersFiles })) };
  } finally {
    lock.release();
  }
}

/** The last run, settled if it was killed. What the user should hear of that is added to `news`. */
async function lastRun(project: Project, news: EventBody[]): Promise<RunState | undefined> {
  const state = readLatestRun(project.stateDir)?.state;
  if (!state || state.ending) return state;
  const orphans = await endOrphans(state.run);
  news.push(
    notice(
      'info',
      `The last run was cut off. Going on from there${orphans > 0 ? `, after ending ${plural(orphans, 'process', 'processes')} that it left` : ''}.`,
    ),
  );
  const session = new Session(
    project.stateDir,
    { state },
    { onEvent: (event) => event.type === 'guard-acted' && news.push({ ...event, story: undefined }) },
  );
  try {
    await recover(project, state, session.emit);
    session.emit({
      type: 'run-ended',
      reason: 'interrupted',
      exitCode: 137,
      message: 'The run was cut off. The work so far is kept.',
      next: 'Go on with: ralph run',
    });
  } finally {
    session.close();
  }
  removeWorktrees(project);
  return state;
}

async function setUp(
  project: Project,
  options: RunOptions,
  run: string,
  last: RunState | undefined,
  news: EventBody[],
) {
  let prepared = await prepare(project, options, run, last);
  await settleLeftover(project, prepared, last, (event) => news.push(event));
  if (prepared.isIdle) return { prepared };

  const { held, memory, settings } = prepared.start;
  const [git, litter] = [gitOf(project), new Litter(project.stateDir)];
  if (git) await litter.forgetTracked(git);
  const checksOut =
    !(options.worktree ?? prepared.start.options.worktree ?? prepared.config.defaults.worktree) || !settings.isolated;
  const { files, ref } =
    checksOut || !prepared.target
      ? await saveUncommitted(project, prepared, litter.paths)
      : { files: [], ref: undefined };
  // Another branch may have another config.
  if (await enterBranch(project, prepared, checksOut)) {
    prepared = await prepare(project, options, run, last);
    Object.assign(prepared.start, { held, memory });
  }
  if (checksOut) prepared.target = undefined;

  const { plan } = prepared.ledger;
  const archive = plan && settings.progressFile && archiveIfReplaced(project, plan, settings.progressFile);
  if (archive)
    news.push(
      notice('info', `The plan has a new branch name, so the previous one and its progress are archived in ${archive}`),
    );
  if (plan) rememberPlan(project, plan);
  const books = [...bookFilesOf(project, settings), ...(plan ? archivedFiles(project, plan.file) : [])];
  news.push(
    ...openingAdvice(project, prepared, { files: held ? [] : files.filter((file) => !books.includes(file)), ref }),
  );
  return { prepared, usersFiles: settings.autoCommit ? undefined : new Set(files) };
}

async function work(
  project: Project,
  { start, config, target, ledger }: Prepared,
  { news, usersFiles, hooks }: { news: EventBody[]; usersFiles?: Set<string>; hooks: RunHooks },
): Promise<Ending> {
  const { settings, options, run, branch } = start;
  const notifier = createNotifier(config.notify, (text) => emit(notice('warning', text)), project.root);
  const session: Session = new Session(
    project.stateDir,
    { start },
    {
      ...hooks,
      onEvent(event, state) {
        hooks.onEvent?.(event, state);
        if (event.type !== 'activity') notifier.observe(event, state);
      },
    },
  );
  const { emit, show, state } = session;
  try {
    for (const event of news) emit(event);
    const books = new LocalBooks({
      project,
      settings,
      away: target,
      onChange: (stories, by) => emit({ type: 'plan-changed', stories, by }),
    });
    session.rereadPlan = books.read;
    const archived = ledger.plan && !target ? await uncommittedArchives(project, ledger.plan.file) : [];
    const site = createSite({ project, config, settings, run, archived, emit });
    const shop = await createWorkshop({ project, site, options, books, branch, usersFiles, show });
    await books.read();

    const ending = await drive(session, effectsOf(shop));
    try {
      // A fault can leave anything half done. If this fails too, the run stays unended, and the next one settles it.
      if (ending.reason === 'error') await recover(project, state, emit);
      removeWorktrees(project);
      emit({ type: 'run-ended', ...ending });
    } catch {
      hooks.onEvent?.({ type: 'run-ended', ...ending, at: Date.now() }, state);
      return ending;
    }
    await tidy(project, state, books).catch((error) => process.emitWarning(`Could not tidy up: ${messageOf(error)}`));
    return ending;
  } finally {
    await notifier.flush();
    session.close();
  }
}

export async function tidy(project: Project, state: RunState, books: LocalBooks): Promise<void> {
  const { plan } = await books.read().catch(() => ({ plan: undefined }));
  if (plan && state.sequence > 0 && keyOf(project, plan) === state.planKey) rememberPlan(project, plan);
  await prune(project, state);
}

async function uncommittedArchives(project: Project, planFile: string): Promise<string[]> {
  const files = archivedFiles(project, planFile);
  const isTracked = files[0] && (await gitOf(project)?.resolve(`HEAD:${fromTop(project, files[0])}`));
  return isTracked ? [] : files;
}
