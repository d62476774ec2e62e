// Settles a run that could not record its own end: what landed, what its agents left, and whose work is where.

import type { Project } from '../../config/project.ts';
import { gitOf } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import type { EventBody } from '../../core/events.ts';
import { storyJob } from '../../core/job.ts';
import type { StoryRecord } from '../../core/state.ts';
import { type Active, type RunState, storyIn } from '../../core/state.ts';
import { ralphCommits } from '../../git/log.ts';
import { branchRef, keptRef } from '../../git/refs.ts';
import { recordIn } from '../../loop/land.ts';
import { recoverTurn } from '../../loop/recover.ts';
import type { LocalPlanStore } from '../../plan-store/local.ts';
import { clearGitLocks } from '../../workspace/git-locks.ts';
import { branchAway, openPlanStore } from '../../workspace/index.ts';
import type { CheckoutWorkspace } from '../../workspace/workspace.ts';
import { adoptWorktrees } from '../../workspace/worktree/moved.ts';
import { createScope } from './scope.ts';
import { createServices, type LocalServices } from './services.ts';

/** The project's own may be as an agent left it, and nothing is started here. */
const NO_CONFIG: Config = {
  defaults: {},
  rules: [],
  neverTouch: [],
  testGlobs: [],
  engines: {},
  copy: [],
  sandbox: { writable: [], hidden: [] },
  notify: [],
  warnings: [],
};

/** The services of an earlier run, to clear up with. */
export async function servicesOf(project: Project, state: RunState, emit: (event: EventBody) => void) {
  const { settings, options, run, branch } = state;
  const planStore = openPlanStore({
    project,
    settings,
    away: await branchAway(project, settings, branch),
    onChange: (stories, by) => emit({ type: 'plan-changed', stories, by }),
  });
  const scope = createScope({ project, config: NO_CONFIG, settings, run, emit });
  return {
    services: await createServices({ project, scope, options, planStore, branch, isRecovery: true }),
    planStore,
  };
}

/** `emit` has to fold into `state`. Nothing that the run started may still be alive. */
export async function recover(project: Project, state: RunState, emit: (event: EventBody) => void): Promise<void> {
  await clearGitLocks(project);
  await adoptWorktrees(project);
  const recovery = { project, state, ...(await servicesOf(project, state, emit)) };
  const { workspaces } = recovery.services;
  await workspaces.catchUp();
  for (const active of [...state.active]) emit(await settleSlot(recovery, active));
  await finishTurn(recovery, workspaces.checkout());
  for (const note of workspaces.checkout().guard.settleIgnoredFiles()) emit({ type: 'guard-acted', ...note });
  // A power cut can take the journal's last lines with it.
  state.held ??= workspaces.checkout().checkout.point?.story;
  for (const event of await untoldShelves(recovery)) emit(event);
}

interface Recovery {
  project: Project;
  state: RunState;
  services: LocalServices;
  planStore: LocalPlanStore;
}

/** Returns the event that the run did not get to write. A landing either reached the branch, or never began. */
async function settleSlot(recovery: Recovery, { story: id, slot, candidate, entry }: Active): Promise<EventBody> {
  const { state, services, planStore } = recovery;
  const [story, workspace] = [storyIn(state, id), services.workspaces.at(slot)];
  const job = story && storyJob(state, story, slot);
  const commit = story && candidate && (await landedCommit(recovery, story));
  if (job && candidate && commit && (await workspace.finishLanding(job, commit))) {
    const { claim, evidence } = candidate;
    // A worktree's landing has marked only its own copy of the plan.
    if (!workspace.place.isUsersCheckout) await planStore.update((planFiles) => recordIn(planFiles, job, claim));
    return { type: 'land-ended', story: id, outcome: { kind: 'landed', commit, complete: claim.complete, evidence } };
  }
  // Until its gates are green, the folder of a story in the queue has nothing new, and may lack what had a conflict.
  const isPutDown = candidate || (entry && entry.gates !== 'green');
  const work = job && !isPutDown ? await workspace.rescue(job, () => finishTurn(recovery, workspace)) : job?.work;
  return { type: 'attempt-ended', story: id, outcome: { kind: 'interrupted', work } };
}

/** The story's commit of this run, if that is on the branch and not on record. */
async function landedCommit({ project, state: { run, branch } }: Recovery, story: StoryRecord) {
  const git = gitOf(project);
  const tip = git && branch && (await git.resolve(branchRef(branch)));
  if (!git || !tip) return undefined;
  const commits = await ralphCommits(git, ['--max-count=200', tip]);
  const latest = commits.find((one) => one.story === story.id || one.rejected === story.id);
  return latest?.run === run && latest.commit !== story.lastCommit ? latest.commit : undefined;
}

async function finishTurn({ services, planStore }: Recovery, workspace: CheckoutWorkspace): Promise<void> {
  const turn = await workspace.abandonedTurn();
  if (!turn) return;
  planStore.trust(turn.given);
  await recoverTurn(services, turn);
}

/** Work that was shelved just before the kill would otherwise be under a ref that nobody has heard of. */
async function untoldShelves({ services, state }: Recovery): Promise<EventBody[]> {
  const { git, point } = services.workspaces.checkout().checkout;
  const events: EventBody[] = [];
  for (const { id, work, shelf } of state.stories) {
    const ref = keptRef('shelved', state.run, id);
    const wasTakenOut = id === state.held ? !point : work !== undefined;
    if (!wasTakenOut || shelf?.ref.startsWith(ref) || !(await git.resolve(ref))) continue;
    const files = await git.fields(['diff-tree', '-r', '-z', '--root', '--no-commit-id', '--name-only', ref]);
    const outcome = { shelf: { ref, files } };
    events.push({ type: 'story-shelved', story: id, cause: 'withdrawn', reason: 'the run was cut off', outcome });
  }
  return events;
}
