import path from 'node:path';
import { gitOf, type Project } from '../../config/project.ts';
import type { Activity } from '../../core/agent.ts';
import { blockedEndingNow, goOn } from '../../core/endings.ts';
import { placeInQueue } from '../../core/queue-words.ts';
import { restoreCommand } from '../../core/report.ts';
import { activeIn, type RunState, restingState, type StoryRecord } from '../../core/state.ts';
import { clip, listOf, oneLine, shellQuote } from '../../core/text.ts';
import { knownCost, phaseOf, type RunStatus, type Status, type StoryStatus } from '../../core/views.ts';
import { placeOfBranch } from '../../git/history.ts';
import type { PlanOption } from '../../plan-store/plans.ts';
import { readFollower } from '../../store/follower.ts';
import { readActivity } from '../../store/journal.ts';
import { noteStoriesShown } from '../steering/story-seen.ts';
import { branchOf, whereMerged } from './branch-plans.ts';
import { type Overview, overview } from './overview.ts';

const RECENT_BYTES = 32 * 1024;

/** Where the plan and its latest run stand. It changes neither. */
export async function status(project: Project, option: PlanOption = {}): Promise<Status> {
  const view = await overview(project, option);
  noteStoriesShown(project, view);
  const done = new Set(view.stories.filter(({ state }) => state === 'done').map(({ id }) => id));
  const [git, head] = [gitOf(project), await heading(project, view)];
  const place = git && head.branch && done.size > 0 ? await placeOfBranch(git, head.branch) : undefined;
  const commits = done.size > 0 ? await commitsNow(project, view, head.branch ?? undefined, place?.tip) : [];
  const hasWork = commits.some(Boolean) || view.stories.some(({ landed }) => landed?.commit);
  const follower = readFollower(project.stateDir);
  return {
    ...head,
    ...(follower && { follower: { pid: follower.pid, since: follower.since } }),
    mergedInto: (place && hasWork && !view.alive && (await whereMerged(project, place))) || null,
    plan: view.planFile ?? null,
    total: view.stories.length,
    done: done.size,
    stories: view.stories.map((story, at) => ({ ...storyStatus(view, story, done), commit: commits[at] })),
    warnings: [...(view.plan?.warnings ?? [])],
  };
}

/** By story, its latest commit. The journal's are stale after a rebase, and a clone has no journal. */
async function commitsNow(project: Project, view: Overview, branch: string | undefined, tip = 'HEAD') {
  const git = gitOf(project);
  const known = view.stories.map(({ landed }) => landed?.commit);
  const commits = known.filter((commit) => commit !== undefined);
  const isTrue = async () => (await git?.ask(['rev-list', '--max-count=1', ...commits, `^${tip}`, '--'])) === '';
  if (!git || (commits.length > 0 ? await isTrue() : view.last)) return known;
  const { branchView, landingsOf } = await import('./branch.ts');
  const work = await branchView(project, view, { branch });
  return view.stories.map((story) =>
    story.state === 'done' ? landingsOf(work, view, story).at(-1)?.commit : undefined,
  );
}

/** The command that brings shelved work back. Outside git, that work is in Ralph's own repository. */
export function restoreAdvice({ repo, root, stateDir }: Project, ref: string): string {
  if (repo) return restoreCommand(ref);
  const shadow = path.relative(root, path.join(stateDir, 'snapshots.git'));
  return `git --git-dir ${shellQuote(shadow)} show --binary ${ref} | git apply`;
}

export async function heading(project: Project, view: Overview) {
  const { last, alive, current, plan } = view;
  const own = current ? last : undefined;
  return {
    project: own?.project ?? plan?.project ?? path.basename(project.root),
    branch: (await branchOf(project, view)) ?? null,
    run: last ? { ...runStatus(project, last, alive), ending: endingOf(last, view) } : null,
  };
}

const OTHER_WORK = { plan: 'another plan', task: 'a task', prompt: 'a repeated prompt' };

/** Beside stories that the run did not have, its last words alone would mislead. */
function endingOf(last: RunState, { current, stories }: Overview): RunStatus['ending'] {
  const { ending, settings } = last;
  if (!ending) return undefined;
  if (!current) return { ...ending, message: `The last run was of ${OTHER_WORK[settings.source]}: ${ending.message}` };
  if (ending.reason === 'blocked') return blockedEndingNow({ ...last, stories });
  const hasGrown =
    settings.source === 'plan' && ending.exitCode === 0 && stories.some((story) => restingState(story) === 'open');
  if (!hasGrown) return ending;
  const message = 'The last run finished. Stories have been opened since.';
  return { ...ending, message, next: goOn(last) };
}

function storyStatus({ last, alive, current }: Overview, story: StoryRecord, done: Set<string>): StoryStatus {
  const { id, title, blocked, landed, dependsOn } = story;
  const active = last && alive && current ? activeIn(last, id) : undefined;
  const state = active ? 'running' : restingState(story);
  const awaited = dependsOn.filter((other) => !done.has(other));
  const waiting = state === 'open' && awaited.length > 0 ? `waits for ${listOf(awaited)}` : undefined;
  const reason = state === 'blocked' ? blocked : waiting;
  return { id, title, state, reason, worker: active?.worker ?? landed?.worker };
}

function pendingRequest({ stop, pause }: RunState): RunStatus['pending'] {
  if (stop) return 'stop';
  return pause === 'requested' ? 'pause' : undefined;
}

function runStatus(project: Project, state: RunState, alive: boolean): RunStatus {
  const { run: id, startedAt, updatedAt, iterations, usage, ending } = state;
  const live: Partial<RunStatus> = {
    active: state.active.map((active) => {
      const { story, step, attempt, engine, since } = active;
      return { story, step, attempt, engine, since, queue: placeInQueue(state, active) };
    }),
    pending: pendingRequest(state),
    wait: state.wait,
  };
  return {
    id,
    state: phaseOf(state, alive),
    startedAt,
    updatedAt,
    iterations,
    costUsd: knownCost(state),
    costPartial: usage.unpriced > 0 && usage.costUsd > 0,
    active: [],
    lastAction: ending ? undefined : lastAction(project, state),
    ...(alive && live),
  };
}

function describe(activity: Activity): string {
  if (activity.kind === 'tool') return `${activity.name} ${activity.target}`;
  return activity.kind === 'tool-result' ? '' : activity.text;
}

function lastAction({ stateDir }: Project, { run, active, updatedAt }: RunState): RunStatus['lastAction'] {
  const latest = readActivity(stateDir, run, RECENT_BYTES).findLast(({ activity }) => describe(activity).trim());
  const gate = active.find((one) => one.gate)?.gate;
  if (gate && updatedAt >= (latest?.at ?? 0)) return { text: `running the ${gate} gate`, at: updatedAt };
  return latest && { text: clip(oneLine(describe(latest.activity)), 200), at: latest.at };
}
