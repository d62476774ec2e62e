// `ralph pr --follow`: stays with a pull request until it is merged or closed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../config/project.ts';
import { SECOND } from '../../core/duration.ts';
import { RalphError } from '../../core/errors.ts';
import type { Tone } from '../../core/line.ts';
import type { RunOptions } from '../../core/settings.ts';
import type { Pull } from '../../forges/forge.ts';
import { branchRef } from '../../git/refs.ts';
import { followerDir, forgetStop, isToStop, readFollower } from '../../store/follower.ts';
import { acquireLock, readLock } from '../../store/lock.ts';
import { makePrivateDir } from '../../sys/files.ts';
import { type Connection, connect } from '../forge/connect.ts';
import { patiently } from '../forge/patience.ts';
import { fetchBranch } from '../forge/transfer.ts';
import { endedPull } from '../pr/ended.ts';
import { describe, type Proposal, type PullRequestOptions, pushAndOpen } from '../pr/index.ts';
import { requireNewCommits } from '../pr/target.ts';
import { Agents, Ended, type Hooks } from './agents.ts';
import type { Following } from './following.ts';
import { openRecord } from './record.ts';
import { round } from './round.ts';

const USUAL_INTERVAL_MS = 15 * SECOND;
const GLANCE_MS = 250;

export interface FollowOptions extends PullRequestOptions {
  once?: boolean;
  interval?: number;
  /** For the agents. */
  run: RunOptions;
}

export interface FollowHooks extends Hooks {
  say(tone: Tone, text: string): void;
}

export interface Followed {
  url?: string;
  state?: Pull['state'];
  exitCode: number;
  message: string;
  next?: string;
}

/** The open one, or else the one that has ended with all of the branch's work. Failing both, it is opened. */
async function pullFor(connection: Connection, proposal: Proposal, say: FollowHooks['say']): Promise<Pull> {
  const { git, forge } = connection;
  const head = { repo: connection.head.repo, branch: proposal.branch };
  await forge.requireAccess('pulls');
  await forge.requireAccess('issues');
  const open = await forge.findPull(head, 'open');
  if (open) return open;
  const ended = await endedPull(connection, head.branch);
  if (ended) return ended;
  await requireNewCommits(git, proposal, proposal.base);
  const { pull } = await pushAndOpen(connection, proposal);
  say('good', `Opened a ${pull.isDraft ? 'draft ' : ''}pull request: ${pull.url}`);
  return pull;
}

/** All that can be wrong at the start, before any agent works. */
export async function openFollowing(project: Project, options: FollowOptions, hooks: FollowHooks, until?: number) {
  const { signal, say } = hooks;
  const follower = readFollower(project.stateDir);
  if (follower && follower.pid !== process.pid) {
    throw new RalphError('locked', `Ralph follows a pull request from this checkout already (pid ${follower.pid}).`, {
      next: 'End that with: ralph stop',
    });
  }
  const proposal = await describe(project, options);
  const { branch, remote } = proposal;
  const agents = await Agents.open(project, branch, options.run, hooks);
  const patience = { signal, until, warn: (text: string) => say('warning', text) };
  const connection = await patiently(() => connect(project, remote, signal), patience);
  const pull = await patiently(() => pullFor(connection, proposal, say), patience);
  const seen = new Set<string>();
  const isFirst = (key: string) => !seen.has(key) && Boolean(seen.add(key));
  const record = openRecord(project.stateDir, pull.url);
  return { ...connection, project, branch, pull, record, agents, signal, say, isFirst } satisfies Following;
}

export function endingOf({ pull: { url, state } }: Following): Followed {
  const message = state === 'open' ? `Nothing more to do for now on ${url}` : `The pull request is ${state}: ${url}`;
  return { url, state, exitCode: 0, message };
}

/** A run of the user's, or their uncommitted files, may be in the way for a while. */
async function roundUnlessBusy(following: Following, once?: boolean): Promise<boolean> {
  const { project, say, isFirst } = following;
  try {
    // It is called for its refusal.
    if (readLock(project.stateDir)) acquireLock(project.stateDir, { run: 'of `ralph pr`' }).release();
    return await round(following);
  } catch (error) {
    if (once || !(error instanceof RalphError) || error.code !== 'locked') throw error;
    if (isFirst(error.message)) say('warning', `${error.message} Waiting for that.`);
    return true;
  }
}

async function stayWith(following: Following, { once, interval = USUAL_INTERVAL_MS }: FollowOptions): Promise<void> {
  const { git, branch, pull, record, agents, signal, say } = following;
  if (pull.state !== 'open') return;
  if (!once) say('title', `Following ${pull.url}`);
  const deadline = agents.settings.deadline ?? Infinity;
  const patience = { signal, until: once ? undefined : deadline, warn: (text: string) => say('warning', text) };
  // As `ralph pr` would.
  if (!(await git.isAncestor(branchRef(branch), pull.commit))) record.isUnpushed = true;
  while ((await patiently(() => roundUnlessBusy(following, once), patience)) && !once) {
    await sleep(Math.max(0, Math.min(interval, deadline - Date.now())), undefined, { signal });
    agents.requireTime();
  }
}

export async function follow(project: Project, options: FollowOptions, hooks: FollowHooks): Promise<Followed> {
  const { stateDir } = project;
  const stop = new AbortController();
  const signal = AbortSignal.any([hooks.signal, stop.signal]);
  let following: Following | undefined;
  let release: (() => void) | undefined;
  const glance = setInterval(
    () => release && isToStop(stateDir) && !following?.agents.isRunning && stop.abort(),
    GLANCE_MS,
  );
  try {
    if (project.repo && !readFollower(stateDir)) {
      forgetStop(stateDir);
      ({ release } = acquireLock(makePrivateDir(followerDir(stateDir)), { run: 'of `ralph pr --follow`' }));
    }
    following = await openFollowing(project, options, { ...hooks, signal }, options.once ? undefined : Infinity);
    await stayWith(following, options);
    // So that this clone knows of the merge, and the next issue gets a new branch.
    if (following.pull.state === 'merged') await fetchBranch(following, 'base', following.pull.base).catch(() => {});
    return endingOf(following);
  } catch (error) {
    const ended = signal.aborted ? new Ended('Stopped following. Nothing is lost.') : error;
    if (!(ended instanceof Ended)) throw error;
    return { url: following?.pull.url, state: following?.pull.state, ...ended.ending };
  } finally {
    clearInterval(glance);
    release?.();
  }
}
