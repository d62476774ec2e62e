// Takes a story back: one new commit that reverts its work and reopens it.

import { storyNamed } from '../../core/amend.ts';
import { revertWordings } from '../../core/commit-message.ts';
import { RalphError } from '../../core/errors.ts';
import { sameStory } from '../../core/identity.ts';
import type { StoryJob } from '../../core/job.ts';
import { type PlanFiles, rawOf } from '../../core/plan.ts';
import { appendEntry, entryFor } from '../../core/progress.ts';
import type { Settings } from '../../core/settings.ts';
import { listOf, shellQuote } from '../../core/text.ts';
import { ralphCommits } from '../../git/log.ts';
import type { PlanStore } from '../../loop/ports.ts';
import { undoRecord } from '../../loop/undo-record.ts';
import { type Choice, FIRST_CHOICE, messageAt, otherWording } from '../../loop/wording.ts';
import { parsePlan } from '../../plan/index.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { uncommit } from '../../workspace/commit.ts';
import type { Workspaces } from '../../workspace/index.ts';
import { commitsOf } from './story-commits.ts';

const unchanged = (message: string, next: string) =>
  new RalphError('repository', `${message} Nothing was changed.`, { next });

/** The checkout's files with the commits undone, newest first. */
async function without(checkout: Checkout, commits: readonly string[], id: string): Promise<string> {
  const { trees, git, isWork: only } = checkout;
  const head = await checkout.headTree();
  let reverted = head;
  for (const commit of commits) {
    const parent = (await git.resolve(`${commit}^`)) ?? (await checkout.headTree({ tips: {} }));
    const { tree, conflicts } = await trees.merge({
      base: commit,
      ours: reverted,
      theirs: parent,
      prefer: 'ours',
      only,
    });
    if (conflicts.length > 0) {
      const byHand = `git revert ${commits.map((one) => one.slice(0, 7)).join(' ')}`;
      const next = `Revert it yourself with \`${byHand}\`, or have it mended: ralph story fix ${shellQuote(id)} "REQUEST"`;
      throw unchanged(`Reverting ${id} conflicts with later commits, in ${listOf(conflicts)}.`, next);
    }
    reverted = tree;
  }
  const { tree, conflicts } = await trees.merge({
    base: head,
    ours: checkout.tree,
    theirs: reverted,
    prefer: 'ours',
  });
  if (conflicts.length === 0) return tree;
  throw unchanged(
    `Reverting ${id} conflicts with uncommitted changes to ${listOf(conflicts)}.`,
    'Commit or stash them, then try again.',
  );
}

interface Reverting {
  workspaces: Workspaces;
  planStore: PlanStore;
  settings: Settings;
}

export interface Reverted {
  /** The new commit. */
  commit: string;
  /** Those that it takes back, newest first. */
  reverted: string[];
}

export async function revertStory(
  { workspaces, planStore, settings }: Reverting,
  id: string,
  reason: string,
): Promise<Reverted> {
  const planFiles = await planStore.read();
  const story = storyNamed(planFiles.plan?.stories ?? [], id);
  const entry = entryFor({ id, title: 'rejected by the user, and reverted' }, reason, Date.now());
  const reopen = ({ plan, progress }: PlanFiles): PlanFiles => ({
    plan: plan?.mark(sameStory(plan, story)?.id ?? id, 'open'),
    progress: progress === undefined ? undefined : appendEntry(progress, entry),
  });
  // In a slot of its own, so that unfinished work stays its story's.
  const job: StoryJob = {
    run: 'reject',
    settings,
    slot: settings.slots,
    sequence: 0,
    gates: [],
    green: [],
    baselines: {},
    story: id,
    title: story.title,
    sources: [],
  };
  const workspace = workspaces.at(job.slot);
  const { checkout } = workspace;
  const { signal } = new AbortController();
  checkout.end();
  await workspace.open(job, signal);
  const reopened = reopen(planFiles);
  let result: Reverted;
  try {
    const logged = planFiles.plan ? await commitsOf(checkout.git, workspace.root, planFiles.plan, story) : [];
    const [first, reverted] = [logged.at(-1), logged.map(({ commit }) => commit)];
    if (!first) {
      const next = `To reopen it without a revert: ralph story retry ${shellQuote(id)} "NOTE"`;
      throw unchanged(`No commit on this branch is Ralph's for ${id}.`, next);
    }
    await checkout.moveTo(await without(checkout, reverted, id));
    workspace.planFiles.write(reopened, rawOf(planFiles));
    const rules = { recent: await workspace.recentSubjects(), template: settings.commitTemplate };
    const wordings = revertWordings(story, { subject: first.subject, commits: reverted, reason }, rules);
    const commitAs = (choice: Choice) =>
      workspace.commit({ message: messageAt(wordings, choice), job, signal, acceptsChange: async () => true });
    let made = await commitAs(FIRST_CHOICE);
    const other = made.kind === 'refused' && (await otherWording({ workspace, job, signal }, wordings));
    if (other) made = await commitAs(other);
    if (made.kind === 'refused')
      throw unchanged(`A commit hook refused the revert: ${made.output}\n`, 'Mend what it names, then try again.');
    if (made.kind !== 'landed') throw unchanged('The branch moved meanwhile.', 'Try again.');
    result = { commit: made.commit, reverted };
  } catch (error) {
    const [head] = await ralphCommits(checkout.git, ['--no-walk', 'HEAD']);
    if (head?.rejected === id && head.commit !== checkout.open.refs.head?.commit) await uncommit(checkout, head.commit);
    await undoRecord(workspace, parsePlan, { story, before: planFiles, after: reopened });
    await workspace.takeOut();
    throw error;
  }
  await planStore.update(reopen, 'user', rawOf(reopened));
  await workspace.close();
  return result;
}
