// Settles a run that could not record its own end: what landed, what its agents left, and whose work is where.
import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../../core/config.ts';
import type { EventBody } from '../../core/events.ts';
import { type StoryJob, storyJob } from '../../core/job.ts';
import type { Candidate } from '../../core/outcome.ts';
import { type Active, type RunState, storyIn } from '../../core/state.ts';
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
  if (shop.trunk instanceof LocalTrunk) await shop.trunk.follow();

  async function endTurn(slot: number): Promise<void> {
    const workspace = shop.workspace(slot);
    const abandoned = workspace.checkout.point && (await workspace.loan.abandoned(workspace.readBooks().plan));
    if (abandoned && !state.settings.isolated) books.trust(abandoned.given);
    if (abandoned) await recoverTurn(shop, abandoned);
  }

  for (const active of [...state.active]) {
    const story = storyIn(state, active.story);
    const job = story && storyJob(state, story, active.slot);
    const { candidate } = active;
    const commit = job && candidate && (await landedCommit(project, state, shop, active));
    if (job && candidate && commit) {
      await finishLanding(shop, job, candidate, commit);
      const outcome = {
        kind: 'landed',
        commit,
        complete: candidate.claim.complete,
        evidence: candidate.evidence,
      } as const;
      emit({ type: 'land-ended', story: active.story, outcome });
      continue;
    }
    const workspace = shop.workspace(active.slot);
    const isThere =
      job &&
      !candidate &&
      workspace.checkout.point?.story === job.story &&
      fs.existsSync(path.join(workspace.root, '.'));
    let work = job?.work;
    if (isThere && state.settings.isolated) {
      await (workspace.loan.isAbandoned ? endTurn(active.slot) : workspace.checkout.refresh());
      work = await workspace.putDown(job);
    }
    emit({ type: 'attempt-ended', story: active.story, outcome: { kind: 'interrupted', work } });
  }
  if (!state.settings.isolated) await endTurn(0);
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
async function landedCommit(
  project: Project,
  { run, branch, settings }: RunState,
  shop: LocalWorkshop,
  { story, slot }: Active,
) {
  const git = gitOf(project);
  const tip = git && branch && (await git.resolve(branchRef(branch)));
  if (!git || !tip) return undefined;
  const { checkout } = shop.workspace(slot);
  const { refs, expected } = checkout.point ?? {};
  const latest = (await ralphCommits(git, ['--max-count=200', tip])).find(
    (one) => one.story === story || one.rejected === story,
  );
  if (latest?.run !== run || (!settings.isolated && latest.commit === refs?.head?.commit)) return undefined;
  const { commit } = latest;
  const isUnchecked =
    !settings.isolated &&
    expected &&
    commit === tip &&
    (await checkout.trees.diff(expected, commit)).some((change) => checkout.isWork(change.path));
  if (!isUnchecked) return commit;
  await uncommit(checkout, { tip: { commit, tree: '' } });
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
