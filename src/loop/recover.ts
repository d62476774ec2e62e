// Finishes the guarding that a killed run left undone. It starts no agent and runs no gate.
import { sameBytes, sameStory } from '../core/carry-over.ts';
import type { Ledger, Plan } from '../core/plan.ts';
import { type Desk, storyOf, tell } from './desk.ts';
import { guardBooks } from './guard-books.ts';
import { guardFiles } from './guard-files.ts';
import type { Turn, Workshop } from './ports.ts';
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
  const agents = seen ?? given.plan?.bytes;

  if (role === 'land') {
    workspace.writeBooks(given);
  } else if (role === 'review') {
    await discardEdits(desk);
  } else {
    const { notes, unseen } = await workspace.reclaim();
    for (const note of notes) tell(desk, note);
    await guardBooks(desk, [job.story], { ...left, plan: job.settings.isolated ? left.plan : agents });
    await guardFiles(desk, unseen);
  }
  if (given.plan && !job.settings.isolated && !sameBytes(left.plan, agents)) {
    await keepUsersEdits(desk, given.plan, agents, left.plan);
  }
  await workspace.endTurn();
}

async function keepUsersEdits(desk: Desk, given: Plan, agents: Uint8Array | undefined, left: Uint8Array | undefined) {
  const { shop, workspace, story } = desk;
  const { marked, damage } = await shop.readEdits(given, agents);
  const users = left && damage.length === 0 ? await shop.parsePlan(given.file, left).catch(() => undefined) : undefined;
  let plan = users ?? desk.ledger.plan ?? given;
  // An agent can outlive its run, so a mark on its own story is only a claim, whenever it was made.
  for (const claimed of given.stories.filter(({ id }) => id === story.id || marked.includes(id))) {
    const own = sameStory(plan, claimed);
    if (own?.state === 'done') plan = plan.mark(own.id, 'open');
  }
  if (!users && left) tell(desk, { text: `put back ${given.file}`, saved: workspace.save(given.file, left) });
  const ledger = await shop.books.update(({ progress }) => ({ plan, progress }));
  workspace.writeBooks(ledger);
}
