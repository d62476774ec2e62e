// Settles a run that could not record its own end: what landed, what its agents left, and whose work is where.
import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../../core/config.ts';
import type { EventBody } from '../../core/events.ts';
import { type StoryJob, storyJob } from '../../core/job.ts';
import type { Candidate } from '../../core/outcome.ts';
import { type Active, type RunState, type StoryRecord, storyIn } from '../../core/state.ts';
import { commitIndexOf, uncommit } from '../../git/commit.ts';
import { clearStaleLocks } from '../../git/indexes.ts';
import { ralphCommits } from '../../git/log.ts';
import { branchRef, tipOf } from '../../git/refs.ts';
import { advanceIndex } from '../../git/staging.ts';
import { LocalTrunk } from '../../git/trunk.ts';
import { storyOf } from '../../loop/desk.ts';
import { record } from '../../loop/land.ts';
import { recoverTurn } from '../../loop/recover.ts';
import { checkedOutBranch } from '../branch-books.ts';
import { gitOf, type Project } from '../project.ts';
import { LocalBooks } from './books.ts';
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
  await clearStaleLocks(locksOf(project, state));
  const { shop, books } = await workshopOf(project, state, emit);
  const scene = { project, state, shop, books };
  if (shop.trunk instanceof LocalTrunk) await shop.trunk.follow();
  for (const active of [...state.active]) emit(await settleSlot(scene, active));
  if (!state.settings.isolated) await endAbandonedTurn(scene, 0);
}

interface Scene {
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
  if (checkout.point?.story !== job.story || !fs.existsSync(root)) return job.work;
  if (loan.isAbandoned) {
    await endAbandonedTurn(scene, job.slot);
  } else {
    // No agent had it, so whatever is new was left by a gate.
    await checkout.refresh();
    await checkout.moveTo(checkout.open.parked);
  }
  return workspace.putDown(job);
}

async function endAbandonedTurn({ shop, books, state }: Scene, slot: number): Promise<void> {
  const workspace = shop.workspace(slot);
  const turn = workspace.checkout.point && (await workspace.loan.abandoned(workspace.readBooks().plan));
  if (!turn) return;
  if (!state.settings.isolated) books.trust(turn.given);
  await recoverTurn(shop, turn);
}

function locksOf({ repo, stateDir }: Project, { branch }: RunState): string[] {
  const filesIn = (dir: string) =>
    fs.existsSync(dir)
      ? fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => path.join(dir, name))
      : [];
  const ours = [path.join(stateDir, 'slots'), ...(repo ? [path.join(repo.commonDir, 'refs/ralph')] : [])].flatMap(
    filesIn,
  );
  const gits = repo && [
    ...['index', 'HEAD', 'ORIG_HEAD', 'AUTO_MERGE'].map((name) => path.join(repo.gitDir, name)),
    ...['packed-refs', ...(branch ? [branchRef(branch)] : [])].map((name) => path.join(repo.commonDir, name)),
    commitIndexOf(repo.gitDir),
  ];
  return [...ours.filter((file) => file.endsWith('.lock')), ...(gits ?? []).map((file) => `${file}.lock`)];
}

/** The story's commit, if it reached the branch and holds what was verified. */
async function landedCommit({ project, state, shop }: Scene, story: StoryRecord, slot: number) {
  const { run, branch, settings } = state;
  const git = gitOf(project);
  const tip = git && branch && (await git.resolve(branchRef(branch)));
  if (!git || !tip) return undefined;
  const commits = await ralphCommits(git, ['--max-count=200', tip]);
  const latest = commits.find((one) => one.story === story.id || one.rejected === story.id);
  if (latest?.run !== run || latest.commit === story.lastCommit) return undefined;

  const { checkout } = shop.workspace(slot);
  const expected = settings.isolated || latest.commit !== tip ? undefined : checkout.point?.expected;
  const byHooks = expected ? await checkout.trees.diff(expected, tip) : [];
  if (!byHooks.some((change) => checkout.isWork(change.path))) return latest.commit;
  // The gates have not seen what a hook made of the work.
  await uncommit(checkout, { tip: { commit: tip, tree: '' } });
  return undefined;
}

async function finishLanding(shop: LocalWorkshop, job: StoryJob, { claim }: Candidate, commit: string): Promise<void> {
  const workspace = shop.workspace(job.slot);
  const { checkout } = workspace;
  if (job.settings.isolated) {
    await shop.books.update((ledger) => {
      const story = storyOf(job, ledger);
      return story ? record(ledger, job, story, claim) : ledger;
    });
    await shop.trunk?.holdWork('', undefined, job.work);
    return;
  }
  const head = await tipOf(checkout.git, 'HEAD');
  if (checkout.point && head?.commit === commit)
    await advanceIndex(checkout, checkout.index, await checkout.headTree(), head.tree);
  fs.rmSync(commitIndexOf(checkout.gitDir), { force: true });
  await workspace.close();
}
