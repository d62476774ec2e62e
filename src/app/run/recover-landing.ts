// A landing that was cut off either reached the branch, and is then finished, or counts as never begun.
import fs from 'node:fs';
import type { StoryJob } from '../../core/job.ts';
import type { Candidate } from '../../core/outcome.ts';
import type { StoryRecord } from '../../core/state.ts';
import { commitIndexOf, uncommit } from '../../git/commit.ts';
import { ralphCommits } from '../../git/log.ts';
import { branchRef, tipOf } from '../../git/refs.ts';
import { advanceIndex } from '../../git/staging.ts';
import { storyOf } from '../../loop/desk.ts';
import { record } from '../../loop/land.ts';
import { gitOf } from '../project.ts';
import type { Scene } from './recover.ts';
import type { LocalWorkshop } from './workshop.ts';

/** The story's commit, if it reached the branch and holds what was verified. */
export async function landedCommit({ project, state, shop }: Scene, story: StoryRecord, slot: number) {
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

export async function finishLanding(
  shop: LocalWorkshop,
  job: StoryJob,
  { claim }: Candidate,
  commit: string,
): Promise<void> {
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
  if (checkout.point && head && (await checkout.git.isAncestor(commit, head.commit)))
    await advanceIndex(checkout, checkout.index, await checkout.headTree(), head.tree);
  fs.rmSync(commitIndexOf(checkout.gitDir), { force: true });
  await workspace.close();
}
