// The plan and the progress are Ralph's. It takes an agent's additions from them, and nothing else.
import { sameBytes, sameStory } from '../core/carry-over.ts';
import type { Plan, PlanEdits } from '../core/plan.ts';
import { absorbProgress } from '../core/progress.ts';
import { listOf } from '../core/text.ts';
import { type Desk, tell } from './desk.ts';
import type { BookFiles } from './ports.ts';

export interface BookEdits {
  /** Ids of the stories that the agent marked done. */
  marked: string[];
  wroteProgress: boolean;
}

const UNTOUCHED: PlanEdits = { marked: [], added: [], notes: {}, damage: [] };

function withAdditions(plan: Plan, given: Plan, { added, notes }: PlanEdits): Plan {
  let result = plan;
  for (const story of given.stories.filter(({ id }) => Object.hasOwn(notes, id))) {
    const own = sameStory(result, story);
    if (own) result = result.annotate(own.id, notes[story.id] ?? '');
  }
  for (const story of added) {
    // Another agent may have added the same story, or taken its id.
    if (plan.stories.some(({ title }) => title === story.title)) continue;
    const id = result.stories.some((other) => other.id === story.id) ? undefined : story.id;
    const dependsOn = story.dependsOn?.filter((other) => result.stories.some((known) => known.id === other));
    result = result.add({ ...story, id, dependsOn, verify: undefined });
  }
  return result;
}

/** `own` are the stories that the agent was free to mark. */
export async function guardBooks(desk: Desk, own: readonly string[], returned: BookFiles): Promise<BookEdits> {
  const { shop, workspace, ledger: given } = desk;
  const touched = given.plan && !sameBytes(given.plan.bytes, returned.plan) ? given.plan : undefined;
  const edits = touched ? await shop.readEdits(touched, returned.plan) : UNTOUCHED;
  const claimed = edits.marked.filter((id) => own.includes(id)).slice(0, 1);
  const harm = [
    ...edits.marked.filter((id) => !claimed.includes(id)).map((id) => `marked ${id} done`),
    ...edits.damage,
  ];
  if (touched && harm.length > 0) {
    const saved = returned.plan && workspace.save(touched.file, returned.plan);
    tell(desk, { text: `put back ${touched.file}: the agent ${listOf(harm, 4)}`, saved });
  }

  const { progress: progressFile } = workspace.books;
  const absorb = (master = '') => absorbProgress(master, given.progress ?? '', returned.progress ?? '');
  const { dropped, wroteEntry } = absorb(given.progress);
  if (dropped && progressFile) {
    const saved = returned.progress ? workspace.save(progressFile, returned.progress) : undefined;
    tell(desk, { text: `put back what the agent dropped from ${progressFile}`, saved });
  }

  if (touched || returned.progress !== given.progress) {
    desk.ledger = await shop.books.update(
      ({ plan, progress }) => ({
        plan: plan && touched ? withAdditions(plan, touched, edits) : plan,
        progress: returned.progress === undefined ? progress : absorb(progress).text,
      }),
      'agent',
    );
    workspace.writeBooks(desk.ledger);
  }
  return { marked: claimed, wroteProgress: wroteEntry };
}

/** Gates run the agent's code. What that does to the plan must not pass for the user's doing. */
export async function guardPlanFromGates(desk: Desk): Promise<void> {
  const { shop, workspace, ledger } = desk;
  const left = workspace.readBooks();
  if (!ledger.plan || sameBytes(ledger.plan.bytes, left.plan)) return;
  const { marked, added, damage } = await shop.readEdits(ledger.plan, left.plan);
  if (marked.length + added.length + damage.length === 0) return;
  const saved = left.plan && workspace.save(ledger.plan.file, left.plan);
  workspace.writeBooks({ plan: ledger.plan, progress: left.progress });
  tell(desk, { text: `put back ${ledger.plan.file}, which changed while the gates ran`, saved });
}
