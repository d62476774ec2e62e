// Settles a run that could not record its own end: what landed, what its agents left, and whose work is where.
import fs from 'node:fs';
import type { Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import type { EventBody } from '../../core/events.ts';
import { type StoryJob, storyJob } from '../../core/job.ts';
import { type Active, type RunState, storyIn } from '../../core/state.ts';
import { keptRef } from '../../git/refs.ts';
import { recoverTurn } from '../../loop/recover.ts';
import { LocalPlanStore } from '../../plan-store/local.ts';
import { checkedOutBranch } from '../../plan-store/on-branch.ts';
import { clearGitLocks } from '../../workspace/git-locks.ts';
import { lastChanceOfAgent, leaveToUser } from '../../workspace/in-place/late-edits.ts';
import { LocalRunBranch } from '../../workspace/worktree/run-branch.ts';
import { finishLanding, landedCommit } from './recover-landing.ts';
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

/** The workshop of an earlier run, to clear up with. */
export async function servicesOf(project: Project, state: RunState, emit: (event: EventBody) => void) {
  const { settings, options, run, branch } = state;
  const away = settings.isolated && branch !== (await checkedOutBranch(project)) ? branch : undefined;
  const planStore = new LocalPlanStore({
    project,
    settings,
    away,
    onChange: (stories, by) => emit({ type: 'plan-changed', stories, by }),
  });
  const scope = createScope({ project, config: NO_CONFIG, settings, run, emit });
  const services = await createServices({
    project,
    scope,
    options,
    planStore,
    branch: settings.isolated ? branch : undefined,
  });
  return { services, planStore };
}

/** `emit` has to fold into `state`. Nothing that the run started may still be alive. */
export async function recover(project: Project, state: RunState, emit: (event: EventBody) => void): Promise<void> {
  await clearGitLocks(project);
  const { services, planStore } = await servicesOf(project, state, emit);
  const recovery = { project, state, services, planStore };
  if (services.runBranch instanceof LocalRunBranch) await services.runBranch.follow();
  for (const active of [...state.active]) emit(await settleSlot(recovery, active));
  if (!state.settings.isolated) {
    await endAbandonedTurn(recovery, 0);
    // A power cut can take the journal's last lines with it.
    state.held ??= services.checkout().checkout.point?.story;
  }
  for (const event of await untoldShelves(recovery)) emit(event);
}

export interface Recovery {
  project: Project;
  state: RunState;
  services: LocalServices;
  planStore: LocalPlanStore;
}

/** Returns the event that the run did not get to write. */
async function settleSlot(recovery: Recovery, { story: id, slot, candidate }: Active): Promise<EventBody> {
  const story = storyIn(recovery.state, id);
  const job = story && storyJob(recovery.state, story, slot);
  const commit = story && candidate && (await landedCommit(recovery, story, slot));
  if (job && candidate && commit) {
    await finishLanding(recovery.services, job, candidate, commit);
    const { claim, evidence } = candidate;
    return { type: 'land-ended', story: id, outcome: { kind: 'landed', commit, complete: claim.complete, evidence } };
  }
  const work = job?.settings.isolated && !candidate ? await rescueWork(recovery, job) : job?.work;
  return { type: 'attempt-ended', story: id, outcome: { kind: 'interrupted', work } };
}

/** Turns what is in a worktree into a commit, as the worktree is about to go. */
async function rescueWork(recovery: Recovery, job: StoryJob): Promise<string | undefined> {
  const workspace = recovery.services.workspace(job.slot);
  const { checkout, turnRecord, root } = workspace;
  if (checkout.point?.story !== job.story || ![root, checkout.gitDir].every(fs.existsSync)) return job.work;
  if (turnRecord.isAbandoned) {
    await endAbandonedTurn(recovery, job.slot);
  } else {
    // No agent had it, so whatever is new was left by a gate.
    await checkout.refresh();
    await checkout.moveTo(checkout.open.parked);
  }
  return workspace.putDown(job);
}

async function endAbandonedTurn({ project, services, planStore, state }: Recovery, slot: number): Promise<void> {
  const workspace = services.workspace(slot);
  const turn = workspace.checkout.point && (await workspace.turnRecord.abandoned(workspace.readPlanFiles().plan));
  if (!turn) return;
  if (!state.settings.isolated) {
    planStore.trust(turn.given);
    if (turn.role !== 'land') await leaveToUser(workspace.checkout, lastChanceOfAgent(project.stateDir, state));
  }
  await recoverTurn(services, turn);
}

/** Work that was shelved just before the kill would otherwise be under a ref that nobody has heard of. */
async function untoldShelves({ services, state }: Recovery): Promise<EventBody[]> {
  const { git, point } = services.checkout().checkout;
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
