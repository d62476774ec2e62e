// Takes a story back: one new commit that reverts its work and reopens it.
import { storyNamed } from '../core/amend.ts';
import { sameStory } from '../core/carry-over.ts';
import { REJECTED_TRAILER, subjectOf } from '../core/commit-message.ts';
import { RalphError } from '../core/errors.ts';
import type { StoryJob } from '../core/job.ts';
import type { Ledger, Story } from '../core/plan.ts';
import { appendEntry, entryFor } from '../core/progress.ts';
import type { Settings } from '../core/settings.ts';
import { listOf, oneLine, printable, shellQuote } from '../core/text.ts';
import type { Checkout } from '../git/checkout.ts';
import { type Logged, ralphCommits } from '../git/log.ts';
import type { LocalWorkshop } from './run/workshop.ts';

const unchanged = (message: string, next: string) =>
  new RalphError('repository', `${message} Nothing was changed.`, { next });

/** The next plan reuses its ids, so a commit with the story's own subject goes first. */
async function commitOf({ git }: Checkout, story: Story): Promise<Logged> {
  const all = await ralphCommits(git, ['HEAD']);
  const end = all.findIndex(({ rejected }) => rejected === story.id);
  const standing = all.slice(0, end === -1 ? undefined : end);
  const withId = standing.filter((logged) => logged.story === story.id);
  const found =
    standing.find((logged) => logged.story && logged.subject === subjectOf(story)) ??
    (withId[0]?.run === standing.find(({ run }) => run)?.run ? withId[0] : undefined);
  if (found) return found;
  throw unchanged(
    `No commit on this branch is Ralph's for ${story.id}.`,
    `To reopen it without a revert: ralph story retry ${shellQuote(story.id)} "NOTE"`,
  );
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

/** Returns the new commit. */
export async function revertStory(
  shop: LocalWorkshop,
  settings: Settings,
  id: string,
  reason: string,
): Promise<string> {
  const ledger = await shop.books.read();
  const story = storyNamed(ledger.plan?.stories ?? [], id);
  const entry = entryFor({ id, title: 'rejected by the user, and reverted' }, reason, shop.now());
  const reopen = ({ plan, progress }: Ledger): Ledger => ({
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
    unapproved: [],
  };
  const workspace = shop.workspace(job.slot);
  const { checkout } = workspace;
  const { signal } = new AbortController();
  checkout.end();
  await workspace.open(job, signal);
  try {
    const logged = await commitOf(checkout, story);
    await checkout.moveTo(await without(checkout, logged, id));
    workspace.writeBooks(reopen(ledger));
    const body = `This reverts commit ${logged.commit}.\n\n${printable(reason).trim().replace(/^/gm, '> ')}`;
    const made = await workspace.commit(
      `Revert "${logged.subject}"\n\n${body}\n\n${REJECTED_TRAILER}: ${oneLine(id)}\n`,
      job,
      signal,
    );
    if (made.kind === 'refused')
      throw unchanged(`A commit hook refused the revert: ${made.output}\n`, 'Mend what it names, then try again.');
    if (!(await workspace.publish())) throw unchanged('The branch moved meanwhile.', 'Try again.');
    await shop.books.update(reopen, 'user');
    await workspace.close();
    return made.commit;
  } catch (error) {
    workspace.writeBooks(ledger);
    await workspace.takeOut();
    throw error;
  }
}
