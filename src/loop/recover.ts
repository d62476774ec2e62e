// Finishes the guarding that a killed run left undone. It starts no agent and runs no gate, and is safe to repeat.
import { sameBytes, sameStory } from '../core/carry-over.ts';
import type { Ledger, Plan, Story } from '../core/plan.ts';
import { listOf } from '../core/text.ts';
import { type Desk, storyOf, tell } from './desk.ts';
import { guardBooks } from './guard-books.ts';
import { guardFiles } from './guard-files.ts';
import type { BookFiles, Turn, Workshop } from './ports.ts';
import { discardEdits } from './review.ts';

export interface Abandoned extends Turn {
  given: Ledger;
  /** The plan as it was last seen while the run was alive. What changed after that is the user's. */
  seen?: Uint8Array;
}

export async function recoverTurn(shop: Workshop, { role, job, given, seen }: Abandoned): Promise<void> {
  const workspace = shop.workspace(job.slot);
  const story = storyOf(job, given);
  if (!story) return workspace.endTurn();
  const desk = { shop, workspace, job, story, ledger: given, signal: new AbortController().signal };
  const left = workspace.readBooks();
  // A landing's first step is to mark the story.
  const expected = role === 'land' && story.state === 'open' ? given.plan?.mark(story.id, 'done') : given.plan;
  const agents = job.settings.isolated ? left.plan : (seen ?? expected?.bytes);
  const users = given.plan && !sameBytes(left.plan, agents) ? await usersPlan(desk, given.plan, agents) : undefined;

  if (role === 'implement') return takeBack(desk, { ...left, plan: agents }, users);
  saveProgress(desk, left);
  desk.ledger = { ...given, plan: users ?? given.plan };
  if (role === 'review') return discardEdits(desk);
  workspace.writeBooks(desk.ledger);
  await workspace.endTurn();
}

async function takeBack(desk: Desk, agents: BookFiles, users: Plan | undefined): Promise<void> {
  const { shop, workspace, job } = desk;
  const { notes, unseen } = await workspace.reclaim();
  for (const note of notes) tell(desk, note);
  // Before the guards write the books, so that another kill cannot come between that and the user's edits.
  if (users) await shop.books.update(({ progress }) => ({ plan: users, progress }));
  await guardBooks(desk, [job.story], agents);
  await guardFiles(desk, unseen);
  workspace.writeBooks({ ...desk.ledger, plan: users ?? desk.ledger.plan });
  await workspace.endTurn();
}

/** The plan as the user has edited it since the kill. Undefined where their edits are on top of an agent's damage. */
async function usersPlan(desk: Desk, given: Plan, agents: Uint8Array | undefined): Promise<Plan | undefined> {
  const { shop, workspace, story } = desk;
  const left = workspace.readBooks().plan;
  if (!left) return undefined;
  const seen = await shop.readEdits(given, agents);
  const plan = seen.damage.length === 0 ? await shop.parsePlan(given.file, left).catch(() => undefined) : undefined;
  if (!plan) {
    tell(desk, { text: `put back ${given.file}`, saved: workspace.save(given.file, left) });
    return undefined;
  }
  const isDone = (one: Story) => sameStory(plan, one)?.state === 'done';
  const marked = given.stories.filter((one) => one.state !== 'done' && isDone(one)).map(({ id }) => id);
  const unseen = marked.filter((id) => !seen.marked.includes(id));
  // An agent can outlive its run. Where its own story was marked after the kill, any other mark may be its as well.
  const doubted = unseen.includes(story.id) ? unseen : [];
  if (doubted.length > 0) {
    const text = `reopened ${listOf(doubted)}, which the agent may have marked. If you did: ralph story done ID`;
    tell(desk, { text });
  }
  const claims = given.stories.filter((one) => isDone(one) && [...seen.marked, ...doubted].includes(one.id));
  return claims.reduce((result, one) => result.mark(sameStory(plan, one)?.id ?? one.id, 'open'), plan);
}

/** What a reviewer or an unfinished landing wrote there has to go, but some of it may be the user's. */
function saveProgress(desk: Desk, { progress }: BookFiles): void {
  const file = desk.workspace.books.progress;
  if (!file || !progress || progress === desk.ledger.progress) return;
  tell(desk, { text: `put back ${file}`, saved: desk.workspace.save(file, progress) });
}
