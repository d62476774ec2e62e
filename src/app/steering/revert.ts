// Takes a story back: one new commit that reverts its work and reopens it.

import path from 'node:path';
import { storyNamed } from '../../core/amend.ts';
import { REJECTED_TRAILER, subjectOf } from '../../core/commit-message.ts';
import { RalphError } from '../../core/errors.ts';
import { newIds, sameStory } from '../../core/identity.ts';
import type { StoryJob } from '../../core/job.ts';
import { outlinesOf, type Plan, type PlanFiles, rawOf, type Story } from '../../core/plan.ts';
import { appendEntry, entryFor } from '../../core/progress.ts';
import type { Settings } from '../../core/settings.ts';
import { listOf, oneLine, printable, shellQuote } from '../../core/text.ts';
import { type Logged, ralphCommits } from '../../git/log.ts';
import type { PlanStore } from '../../loop/ports.ts';
import { undoRecord } from '../../loop/undo-record.ts';
import { parsePlan } from '../../plan/index.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { uncommit } from '../../workspace/commit.ts';
import type { Workspaces } from '../../workspace/index.ts';
import type { CheckoutWorkspace } from '../../workspace/workspace.ts';

const unchanged = (message: string, next: string) =>
  new RalphError('repository', `${message} Nothing was changed.`, { next });

/** The next plan reuses its ids, so the id alone does not tell which commit is the story's. */
async function commitOf(workspace: CheckoutWorkspace, plan: Plan | undefined, story: Story): Promise<Logged> {
  const { git } = workspace.checkout;
  const all = await ralphCommits(git, ['HEAD']);
  const end = all.findIndex(({ rejected }) => rejected === story.id);
  const standing = all.slice(0, end === -1 ? undefined : end).filter((logged) => logged.story);
  const bySubject = standing.filter(({ subject }) => subject === subjectOf(story));
  const found = bySubject.find((logged) => logged.story === story.id) ?? bySubject[0];
  if (found) return found;

  // A hook may have changed the subject, or the user the title.
  const latest = standing.find((logged) => logged.story === story.id);
  if (latest?.subject.includes(oneLine(story.title))) return latest;
  if (latest && plan && (await wasSameStory(workspace, latest, plan, story))) return latest;
  throw unchanged(
    `No commit on this branch is Ralph's for ${story.id}.`,
    `To reopen it without a revert: ralph story retry ${shellQuote(story.id)} "NOTE"`,
  );
}

async function wasSameStory({ root, checkout }: CheckoutWorkspace, { commit }: Logged, plan: Plan, story: Story) {
  const { git } = checkout;
  const text = await git.ask(['show', `${commit}:${path.relative(git.dir, path.resolve(root, plan.file))}`]);
  const then = text ? await parsePlan(plan.file, Buffer.from(text)).catch(() => undefined) : undefined;
  const ids = newIds(outlinesOf(then), outlinesOf(plan));
  return then?.branchName === plan.branchName && ids.get(story.id) === story.id;
}

/** The checkout's files with the commit undone. */
async function without(checkout: Checkout, { commit }: Logged, id: string): Promise<string> {
  const { trees, git, isWork: only } = checkout;
  const head = await checkout.headTree();
  const parent = (await git.resolve(`${commit}^`)) ?? (await checkout.headTree({ tips: {} }));
  const reverted = await trees.merge({ base: commit, ours: head, theirs: parent, prefer: 'ours', only });
  if (reverted.conflicts.length > 0) {
    const next = `Revert it yourself with \`git revert ${commit.slice(0, 7)}\`, or add a story that mends it with \`ralph story add\`.`;
    throw unchanged(`Reverting ${id} conflicts with later commits, in ${listOf(reverted.conflicts)}.`, next);
  }
  const { tree, conflicts } = await trees.merge({
    base: head,
    ours: checkout.tree,
    theirs: reverted.tree,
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

/** Returns the new commit. */
export async function revertStory(
  { workspaces, planStore, settings }: Reverting,
  id: string,
  reason: string,
): Promise<string> {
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
  let commit: string;
  try {
    const logged = await commitOf(workspace, planFiles.plan, story);
    await checkout.moveTo(await without(checkout, logged, id));
    workspace.planFiles.write(reopened, rawOf(planFiles));
    const body = `This reverts commit ${logged.commit}.\n\n${printable(reason).trim().replace(/^/gm, '> ')}`;
    const message = `Revert "${logged.subject}"\n\n${body}\n\n${REJECTED_TRAILER}: ${oneLine(id)}\n`;
    const made = await workspace.commit({ message, job, signal, acceptsChange: async () => true });
    if (made.kind === 'refused')
      throw unchanged(`A commit hook refused the revert: ${made.output}\n`, 'Mend what it names, then try again.');
    if (made.kind !== 'landed') throw unchanged('The branch moved meanwhile.', 'Try again.');
    commit = made.commit;
  } catch (error) {
    const [head] = await ralphCommits(checkout.git, ['--no-walk', 'HEAD']);
    if (head?.rejected === id && head.commit !== checkout.open.refs.head?.commit) await uncommit(checkout, head.commit);
    await undoRecord(workspace, parsePlan, { story, before: planFiles, after: reopened });
    await workspace.takeOut();
    throw error;
  }
  await planStore.update(reopen, 'user', rawOf(reopened));
  await workspace.close();
  return commit;
}
