// A run whose stories come from issues.
import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { SECOND } from '../../core/duration.ts';
import { messageOf, usageError } from '../../core/errors.ts';
import type { LiveEvent } from '../../core/events.ts';
import { isPlanOfIssues, type Plan } from '../../core/plan.ts';
import type { RunOptions } from '../../core/settings.ts';
import type { RunState } from '../../core/state.ts';
import { listOf, printable } from '../../core/text.ts';
import type { Forge } from '../../forges/forge.ts';
import { branchRef, currentBranch } from '../../git/refs.ts';
import { readPlanFile } from '../../plan-store/plans.ts';
import { readLatestRun } from '../../store/journal.ts';
import { acquireLock, readLock } from '../../store/lock.ts';
import { writeAtomic } from '../../sys/files.ts';
import { withScratchDir } from '../../sys/scratch.ts';
import { editing } from '../edit-lock.ts';
import { chooseRemote, connect, repositoryOf } from '../forge/connect.ts';
import { patiently } from '../forge/patience.ts';
import { notice } from '../run/advice.ts';
import { lastRun } from '../run/last-run.ts';
import type { RunHooks, RunResult } from '../run/session.ts';
import { takeIssues } from './take.ts';
import { talk } from './talk.ts';

const LOOK_MS = 20 * SECOND;

type Start = (project: Project, options: RunOptions, hooks: RunHooks) => Promise<RunResult>;

/** `issue`, `label` and `prd` may be those of the run that is resumed. */
interface Order extends Pick<RunOptions, 'issue' | 'label' | 'prd'> {
  given: RunOptions;
  hooks: RunHooks;
}

/** For the times when there is no journal to say it in. */
const warn = (text: string) => void process.stderr.write(printable(`${text}\n`));

function refuseMisfits({ task, prd, issue, label }: RunOptions): void {
  const other = task !== undefined ? 'a task' : prd !== undefined && !isPlanOfIssues(prd) ? '--prd' : undefined;
  if (other && (issue?.length || label?.length)) {
    throw usageError(
      `Issues get a plan of their own, so ${other} does not go with --issue or --label.`,
      'Leave out one of the two. For several issues: ralph run --issue 1 --issue 2',
    );
  }
}

async function connection(project: Project, signal?: AbortSignal) {
  const git = repositoryOf(project);
  return connect(project, await chooseRemote(git, await currentBranch(git)), signal);
}

/** For a dry run: `use` gets the plan in a scratch folder. */
export async function withPlanOfIssues<T>(
  project: Project,
  options: RunOptions,
  use: (project: Project, options: RunOptions) => Promise<T>,
): Promise<T> {
  refuseMisfits(options);
  const { plan, earlier, warnings } = await patiently(
    async () => takeIssues(project, await connection(project), options),
    { warn },
  );
  for (const text of warnings) warn(text);
  return withScratchDir((dir) => {
    const prd = path.join(dir, 'prd.json');
    const done = earlier?.plan.stories.filter(
      ({ id, state }) => state === 'done' && plan.stories.some((one) => one.id === id),
    );
    fs.writeFileSync(prd, plan.mark(done?.map(({ id }) => id) ?? [], 'done').bytes);
    return use(project, { ...options, prd });
  });
}

/** A killed run's agent may have left anything in the plan, so that run is settled first. */
async function settleLastRun(project: Project, news: NonNullable<RunHooks['news']>): Promise<void> {
  const last = readLatestRun(project.stateDir)?.state;
  if (!readLock(project.stateDir) && (!last || last.ending || last.options.temporal)) return;
  const lock = acquireLock(project.stateDir, { run: 'of `ralph run --issue`' });
  await lastRun(project, news, lock.takenFrom).finally(lock.release);
}

async function open(project: Project, order: Order, news: NonNullable<RunHooks['news']>) {
  const { given, issue, label, prd = '', hooks } = order;
  const connected = await connection(project, hooks.signal);
  const { git, forge } = connected;
  if (!issue?.length && !label?.length) {
    await forge.requireAccess('issues');
    return { forge, plan: await readPlanFile(project, prd) };
  }
  // An issue that was named last time may have been closed since, which is no mistake of the user's.
  const isResumed = given.resume && isPlanOfIssues(prd) && fs.existsSync(path.resolve(project.root, prd));
  if (isResumed && !given.issue && !given.label && !label?.length) return open(project, { given, prd, hooks }, news);
  const { plan, earlier, added, warnings } = await takeIssues(project, connected, {
    ...given,
    label,
    issue: isResumed ? given.issue : issue,
  });
  await forge.requireAccess('issues');
  if (earlier?.fetched) await git.text(['update-ref', branchRef(earlier.branch), earlier.fetched, '']);
  if (plan !== earlier?.own)
    await editing(project, () =>
      writeAtomic(path.resolve(project.root, plan.file), plan.bytes, { over: earlier?.own?.bytes ?? null }),
    );
  if (added.length > 0) news.push(notice('info', `Took ${listOf(added, 20)} of ${forge.repo} into ${plan.file}.`));
  news.push(...warnings.map((text) => notice('warning', text)));
  return { forge, plan };
}

/** Asks and listens on the issues while the run goes on. */
async function runTalking(
  project: Project,
  { forge, plan }: { forge: Forge; plan: Plan },
  hooks: RunHooks,
  run: (hooks: RunHooks) => Promise<RunResult>,
): Promise<RunResult> {
  let looking: Promise<unknown> | undefined;
  const look = () => {
    // What fails here is tried again at the next look, and at the end.
    looking ??= talk(project, forge, plan, { onlyBlocked: true })
      .catch(() => {})
      .finally(() => {
        looking = undefined;
      });
  };
  let timer: NodeJS.Timeout | undefined;
  let hasQuestion = false;
  function onEvent(event: LiveEvent, state: RunState): void {
    hooks.onEvent?.(event, state);
    if (event.type === 'activity') return;
    hasQuestion = state.stories.some(({ question, importedFrom }) => question && importedFrom);
    if (event.type !== 'attempt-ended' || event.outcome.kind !== 'blocked') return;
    timer ??= setInterval(look, LOOK_MS);
    look();
  }
  const result = await run({ ...hooks, onEvent }).finally(() => clearInterval(timer));
  await looking;
  const { signal } = hooks;
  if (hasQuestion && !signal?.aborted) {
    await patiently(() => talk(project, forge, plan, { onlyBlocked: true, warn }), { signal, warn }).then(
      (done) => warn([...done, 'You can also answer on the issue. The next run takes it from there.'].join('\n')),
      (error) => warn(`The question is not on its issue yet, and the next run posts it. ${messageOf(error)}`),
    );
  }
  return result;
}

export async function runIssues(project: Project, order: Order, start: Start): Promise<RunResult> {
  const { given, hooks } = order;
  refuseMisfits(given);
  const news = [...(hooks.news ?? [])];
  const patience = { signal: hooks.signal, warn };
  await settleLastRun(project, news);
  const { forge, plan } = await patiently(() => open(project, order, news), patience);
  const doubts = new Set<string>();
  const done = await patiently(() => talk(project, forge, plan, { warn: (text) => doubts.add(text) }), patience);
  news.push(...done.map((text) => notice('info', text)), ...[...doubts].map((text) => notice('warning', text)));
  const options = { ...given, prd: path.resolve(project.root, plan.file) };
  return runTalking(project, { forge, plan }, { ...hooks, news }, (own) => start(project, options, own));
}
