// A landing that was cut off either reached the branch, and is then finished, or counts as never begun.
import fs from 'node:fs';
import { gitOf } from '../../config/project.ts';
import type { StoryJob } from '../../core/job.ts';
import type { Candidate } from '../../core/outcome.ts';
import type { StoryRecord } from '../../core/state.ts';
import { ralphCommits } from '../../git/log.ts';
import { branchRef, tipOf } from '../../git/refs.ts';
import { advanceIndex } from '../../git/staging.ts';
import { record } from '../../loop/land.ts';
import { storyOf } from '../../loop/story-context.ts';
import { commitIndexOf, uncommit } from '../../workspace/commit.ts';
import type { Recovery } from './recover.ts';
import type { LocalServices } from './services.ts';

/** The story's commit, if it reached the branch and holds what was verified. */
export async function landedCommit({ project, state, services }: Recovery, story: StoryRecord, slot: number) {
  const { run, branch, settings } = state;
  const git = gitOf(project);
  const tip = git && branch && (await git.resolve(branchRef(branch)));
  if (!git || !tip) return undefined;
  const commits = await ralphCommits(git, ['--max-count=200', tip]);
  const latest = commits.find((one) => one.story === story.id || one.rejected === story.id);
  if (latest?.run !== run || latest.commit === story.lastCommit) return undefined;

  const { checkout } = services.workspace(slot);
  const expected = settings.isolated || latest.commit !== tip ? undefined : checkout.point?.expected;
  const byHooks = expected ? await checkout.trees.diff(expected, tip) : [];
  if (!byHooks.some((change) => checkout.isWork(change.path))) return latest.commit;
  // The gates have not seen what a hook made of the work.
  await uncommit(checkout, { tip: { commit: tip, tree: '' } });
  return undefined;
}

export async function finishLanding(
  services: LocalServices,
  job: StoryJob,
  { claim }: Candidate,
  commit: string,
): Promise<void> {
  const workspace = services.workspace(job.slot);
  const { checkout } = workspace;
  if (job.settings.isolated) {
    await services.planStore.update((planFiles) => {
      const story = storyOf(job, planFiles);
      return story ? record(planFiles, job, story, claim) : planFiles;
    });
    await services.runBranch?.holdWork('', undefined, job.work);
    return;
  }
  const head = await tipOf(checkout.git, 'HEAD');
  if (checkout.point && head && (await checkout.git.isAncestor(commit, head.commit)))
    await advanceIndex(checkout, checkout.index, await checkout.headTree(), head.tree);
  fs.rmSync(commitIndexOf(checkout.gitDir), { force: true });
  await workspace.close();
}
