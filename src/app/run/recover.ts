// Settles a run that could not record its own end: what landed, what its agents left, and whose work is where.
import fs from 'node:fs';
import type { Config } from '../../core/config.ts';
import type { EventBody } from '../../core/events.ts';
import { type StoryJob, storyJob } from '../../core/job.ts';
import { type Active, type RunState, storyIn } from '../../core/state.ts';
import { keptRef } from '../../git/refs.ts';
import { LocalTrunk } from '../../git/trunk.ts';
import { recoverTurn } from '../../loop/recover.ts';
import { checkedOutBranch } from '../branch-books.ts';
import type { Project } from '../project.ts';
import { LocalBooks } from './books.ts';
import { clearGitLocks } from './git-locks.ts';
import { lastChanceOfAgent, leaveToUser } from './late-edits.ts';
import { finishLanding, landedCommit } from './recover-landing.ts';
import { createSite } from './site.ts';
import { createWorkshop, type LocalWorkshop } from './workshop.ts';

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
export async function workshopOf(project: Project, state: RunState, emit: (event: EventBody) => void) {
  const { settings, options, run, branch } = state;
  const away = settings.isolated && branch !== (await checkedOutBranch(project)) ? branch : undefined;
  const books = new LocalBooks({
    project,
    settings,
    away,
    onChange: (stories, by) => emit({ type: 'plan-changed', stories, by }),
  });
  const site = createSite({ project, config: NO_CONFIG, settings, run, emit });
  const shop = await createWorkshop({ project, site, options, books, branch: settings.isolated ? branch : undefined });
  return { shop, books };
}

/** `emit` has to fold into `state`. Nothing that the run started may still be alive. */
export async function recover(project: Project, state: RunState, emit: (event: EventBody) => void): Promise<void> {
  await clearGitLocks(project);
  const { shop, books } = await workshopOf(project, state, emit);
  const scene = { project, state, shop, books };
  if (shop.trunk instanceof LocalTrunk) await shop.trunk.follow();
  for (const active of [...state.active]) emit(await settleSlot(scene, active));
  if (!state.settings.isolated) {
    await endAbandonedTurn(scene, 0);
    // A power cut can take the journal's last lines with it.
    state.held ??= shop.checkout().checkout.point?.story;
  }
  for (const event of await untoldShelves(scene)) emit(event);
}

export interface Scene {
  project: Project;
  state: RunState;
  shop: LocalWorkshop;
  books: LocalBooks;
}

/** Returns the event that the run did not get to write. */
async function settleSlot(scene: Scene, { story: id, slot, candidate }: Active): Promise<EventBody> {
  const story = storyIn(scene.state, id);
  const job = story && storyJob(scene.state, story, slot);
  const commit = story && candidate && (await landedCommit(scene, story, slot));
  if (job && candidate && commit) {
    await finishLanding(scene.shop, job, candidate, commit);
    const { claim, evidence } = candidate;
    return { type: 'land-ended', story: id, outcome: { kind: 'landed', commit, complete: claim.complete, evidence } };
  }
  const work = job?.settings.isolated && !candidate ? await rescueWork(scene, job) : job?.work;
  return { type: 'attempt-ended', story: id, outcome: { kind: 'interrupted', work } };
}

/** Turns what is in a worktree into a commit, as the worktree is about to go. */
async function rescueWork(scene: Scene, job: StoryJob): Promise<string | undefined> {
  const workspace = scene.shop.workspace(job.slot);
  const { checkout, loan, root } = workspace;
  if (checkout.point?.story !== job.story || ![root, checkout.gitDir].every(fs.existsSync)) return job.work;
  if (loan.isAbandoned) {
    await endAbandonedTurn(scene, job.slot);
  } else {
    // No agent had it, so whatever is new was left by a gate.
    await checkout.refresh();
    await checkout.moveTo(checkout.open.parked);
  }
  return workspace.putDown(job);
}

async function endAbandonedTurn({ project, shop, books, state }: Scene, slot: number): Promise<void> {
  const workspace = shop.workspace(slot);
  const turn = workspace.checkout.point && (await workspace.loan.abandoned(workspace.readBooks().plan));
  if (!turn) return;
  if (!state.settings.isolated) {
    books.trust(turn.given);
    if (turn.role !== 'land') await leaveToUser(workspace.checkout, lastChanceOfAgent(project.stateDir, state));
  }
  await recoverTurn(shop, turn);
}

/** Work that was shelved just before the kill would otherwise be under a ref that nobody has heard of. */
async function untoldShelves({ shop, state }: Scene): Promise<EventBody[]> {
  const { git, point } = shop.checkout().checkout;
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
