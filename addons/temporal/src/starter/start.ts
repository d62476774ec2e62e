// Starts a run on the fleet: the checks and the set-up of a local run, then a push and a workflow.

import path from 'node:path';
import type { Client } from '@temporalio/client';
import {
  branchRef,
  commitHooks,
  committable,
  type Ending,
  type EventBody,
  finalEnding,
  fromTop,
  gitOf,
  initialState,
  loadConfig,
  MINUTE,
  notice,
  type Prepared,
  type Project,
  parseDuration,
  planPathsOf,
  pushable,
  RalphError,
  type RunHooks,
  type RunOptions,
  type RunResult,
  readInbox,
  readLatestRun,
  readPrompt,
  SECOND,
  Session,
  shellQuote,
  usageError,
  withRun,
} from '../../../../src/addon.ts';
import { clientOf, serverAt, unreachable } from '../connection.ts';
import { slotsOn } from '../pollers.ts';
import { type Carried, forTravel, type RunAddress, WORKFLOW, workflowId } from '../protocol.ts';
import { queueOf, remoteAddress } from '../remote/address.ts';
import { type Brief, briefRef, workRef } from '../remote/brief.ts';
import { SharedPlanStore } from '../remote/plan-store.ts';
import { type Move, Remote } from '../remote/remote.ts';
import { noteSynced } from './checkout.ts';
import { Follower } from './follower.ts';
import { writeMark } from './mark.ts';

/** Stories at once, where no worker is there yet to say how many it takes. */
const SLOTS_GUESSED = 4;

export async function start(project: Project, given: RunOptions, hooks: RunHooks): Promise<RunResult> {
  const wished = { ...(given.resume && readLatestRun(project.stateDir)?.state.options), ...given };
  const heartbeatMs = heartbeatTimeout();
  const server = serverAt(wished.temporal);
  const remote = await openRemote(project, wished);
  const client = clientOf(server);
  try {
    const slots = await slotsOn(client, queueOf(remote.url)).catch((cause) =>
      Promise.reject(unreachable(server, cause)),
    );
    const { address } = server.options;
    const { parallel: configured, pick } = { ...(await loadConfig(project.root)).defaults, ...wished };
    const isSerial = wished.task !== undefined || pick === 'agent';
    const parallel = wished.parallel ?? (isSerial ? undefined : (configured ?? (slots || SLOTS_GUESSED)));
    const options = { ...given, temporal: address, remote: remote.url, parallel };
    return await withRun(project, options, async (prepared, { news }) => {
      const { run, branch = '' } = prepared.start;
      const since = await remote.git.resolve(branchRef(branch));
      if (!since || hasNothingToDo(project, prepared)) return endAtOnce(project, prepared, news, hooks);
      const where = { remote: remote.url, run, branch };
      await publish(project, prepared, remote, since, news);
      const mark = { ...where, address, namespace: server.namespace };
      const follower = new Follower({ project, mark, client, remote, config: prepared.config, hooks }, prepared);
      writeMark(project, mark);
      for (const event of [...news, ...(await advice(project, remote, address, slots))]) follower.session.emit(event);
      return follower.follow(() =>
        launch(client, where, { heartbeatMs, since, state: forTravel(follower.session.state) }),
      );
    });
  } finally {
    await client.connection.close();
  }
}

function heartbeatTimeout(): number {
  const { RALPH_HEARTBEAT_TIMEOUT: text } = process.env;
  const ms = text ? (parseDuration(text) ?? 0) : MINUTE;
  if (ms >= 3 * SECOND) return ms;
  throw usageError(`RALPH_HEARTBEAT_TIMEOUT is "${text}".`, 'Give a duration of at least 3s, such as 30s or 2m.');
}

async function openRemote(project: Project, { remote: given, loop }: RunOptions): Promise<Remote> {
  const git = gitOf(project);
  if (loop)
    throw usageError('A loop repeats one prompt, so there is nothing to spread.', 'Use `ralph run` with a plan.');
  if (!git) throw usageError('--temporal needs a git repository.', 'Run `git init` and commit, or leave it out.');
  if (given === undefined)
    throw usageError(
      '--temporal needs a git remote that the workers share.',
      'Name it with --remote URL, or --remote origin.',
    );
  const named = await git.ask(['config', '--get', `remote.${given}.url`]);
  const remote = new Remote(git, named ? remoteAddress(named, git.dir) : remoteAddress(given, project.cwd));
  await remote.list('HEAD').catch(({ message, next }: RalphError) => {
    throw new RalphError('repository', message, { next });
  });
  return remote;
}

/** A request that is waiting may yet reopen a story. */
function hasNothingToDo({ stateDir }: Project, { isIdle, start }: Prepared): boolean {
  const { amendments, unconfirmedSince } = initialState({ type: 'run-started', ...start, at: 0 });
  return isIdle && !unconfirmedSince && amendments.length === 0 && readInbox(stateDir).length === 0;
}

function endAtOnce({ stateDir }: Project, { start }: Prepared, news: EventBody[], hooks: RunHooks): Ending {
  const session = new Session(stateDir, { start }, hooks);
  const ending = finalEnding(session.state);
  for (const event of [...news, { type: 'run-ended', ...ending } as const]) session.emit(event);
  session.close();
  return ending;
}

/** Gives the remote all that workers need, or nothing. */
async function publish(
  project: Project,
  prepared: Prepared,
  remote: Remote,
  tip: string,
  news: EventBody[],
): Promise<void> {
  const { run, branch = '', memory, planKey } = prepared.start;
  const { git, url } = remote;
  const ref = branchRef(branch);
  const from = (await remote.list(ref)).get(ref) ?? '';
  const brief = await briefOf(project, prepared, remote);
  const moves: Move[] = [
    { ref, from, to: tip },
    { ref: briefRef(run), to: await remote.pack(brief) },
    await new SharedPlanStore(remote, run).opening(prepared.planFiles, brief.prompt),
  ];
  for (const story of memory.plans.find(({ key }) => key === planKey)?.stories ?? []) {
    const planned = prepared.planFiles.plan?.stories.find(({ id }) => id === story.id);
    const allow = [...(planned?.allow ?? []), ...(story.allow ?? [])];
    async function toPush(whole: string): Promise<string> {
      const { commit, warning } = await pushable(git, whole, { prefix: brief.prefix, allow });
      if (warning) news.push(notice('warning', warning));
      return commit;
    }
    story.work &&= await toPush(story.work);
    const { work, shelf } = story;
    const shelved = shelf && (await git.resolve(shelf.ref));
    if (work) moves.push({ ref: workRef(run, work), to: work });
    if (shelf && shelved) moves.push({ ref: shelf.ref, to: await toPush(shelved) });
  }
  const isBehind = from !== '' && !(await git.isAncestor(from, tip));
  if (isBehind || !(await remote.push(...moves)))
    throw new RalphError('repository', `${branch} has commits in ${url} that it does not have here.`, {
      next: `Take them in with \`git pull ${shellQuote(url)} ${shellQuote(branch)}\`, or name another branch with --branch.`,
    });
  noteSynced(project, run, prepared.planFiles);
}

async function briefOf(project: Project, { start, config }: Prepared, { git }: Remote): Promise<Brief> {
  const { settings, options } = start;
  const planPaths = planPathsOf(project, settings);
  const committed = await committable(git, planPaths);
  const [, name = '', email = ''] = /^(.*) <(.*)>/.exec(await git.text(['var', 'GIT_AUTHOR_IDENT'])) ?? [];
  return {
    settings,
    options: { engine: options.engine, engineCommand: options.engineCommand ?? config.defaults.engineCommand },
    setup: config.setup,
    copy: config.copy,
    prefix: fromTop(project, '.') ?? '',
    ignored: planPaths.filter((file) => !committed.includes(file)),
    prompt: readPrompt(project, settings.promptFile),
    user: { name, email },
  };
}

async function advice({ repo }: Project, { git, url }: Remote, address: string, slots: number): Promise<EventBody[]> {
  const hooks = repo ? await commitHooks(git) : [];
  const own = hooks.filter((file) => !path.isAbsolute(file) || file.startsWith(`${repo?.commonDir}${path.sep}`));
  const worker = `ralph-temporal worker --temporal ${shellQuote(address)} --allow-remote ${shellQuote(url)}`;
  return [
    notice('info', `Workers do the work, through ${url}. The run goes on if this machine disconnects.`),
    ...(slots === 0 ? [notice('warning', `No worker serves that remote yet. Start one with: ${worker}`)] : []),
    ...(own.length > 0
      ? [notice('warning', "Workers do not have this checkout's commit hooks. Install them in the config's `setup`.")]
      : []),
  ];
}

async function launch(client: Client, where: RunAddress, from: Pick<Carried, 'heartbeatMs' | 'since' | 'state'>) {
  const carried: Carried = { ...from, where, journal: { from: 0, events: [] }, tasks: 0, changes: 0, letters: [] };
  await client.workflow.start(WORKFLOW, {
    workflowId: workflowId(where.run),
    taskQueue: queueOf(where.remote),
    args: [carried],
  });
}
