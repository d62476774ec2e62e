// The plan and the progress are Ralph's. It takes an agent's additions from them, and nothing else.
import { sameBytes } from '../core/carry-over.ts';
import { sameStory } from '../core/identity.ts';
import type { Plan, PlanEdits } from '../core/plan.ts';
import { absorbProgress } from '../core/progress.ts';
import { listOf } from '../core/text.ts';
import type { RawPlanFiles } from './ports.ts';
import { type StoryContext, tell } from './story-context.ts';

export interface PlanFileEdits {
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
    result = result.add({ ...story, id, dependsOn, verify: undefined, allow: undefined });
  }
  return result;
}

/** `own` are the stories that the agent was free to mark. */
export async function guardPlan(
  context: StoryContext,
  own: readonly string[],
  returned: RawPlanFiles,
): Promise<PlanFileEdits> {
  const { services, workspace, planFiles: given } = context;
  const touched = given.plan && !sameBytes(given.plan.bytes, returned.plan) ? given.plan : undefined;
  const edits = touched ? await services.readEdits(touched, returned.plan) : UNTOUCHED;
  const claimed = edits.marked.filter((id) => own.includes(id)).slice(0, 1);
  const harm = [
    ...edits.marked.filter((id) => !claimed.includes(id)).map((id) => `marked ${id} done`),
    ...edits.damage,
  ];
  if (touched && harm.length > 0) {
    const saved = returned.plan && workspace.guard.save(touched.file, returned.plan);
    tell(context, { text: `put back ${touched.file}: the agent ${listOf(harm, 4)}`, saved });
  }

  const { progress: progressFile } = workspace.planFiles.paths;
  const written = services.mask(returned.progress ?? '', given.progress);
  const absorb = (master = '') => absorbProgress(master, given.progress ?? '', written);
  const { dropped, wroteEntry } = absorb(given.progress);
  if (dropped && progressFile) {
    const saved = returned.progress ? workspace.guard.save(progressFile, returned.progress) : undefined;
    tell(context, { text: `put back what the agent dropped from ${progressFile}`, saved });
  }

  if (touched || returned.progress !== given.progress) {
    context.planFiles = await services.planStore.update(
      ({ plan, progress }) => ({
        plan: plan && touched ? withAdditions(plan, touched, edits) : plan,
        progress: returned.progress === undefined ? progress : absorb(progress).text,
      }),
      'agent',
    );
    workspace.planFiles.write(context.planFiles);
  }
  return { marked: claimed, wroteProgress: wroteEntry };
}

/** Gates run the agent's code. What that does to the plan must not pass for the user's doing. */
export async function guardPlanFromGates(context: StoryContext): Promise<void> {
  const { services, workspace, planFiles } = context;
  const left = workspace.planFiles.read();
  if (!planFiles.plan || sameBytes(planFiles.plan.bytes, left.plan)) return;
  const { marked, added, damage } = await services.readEdits(planFiles.plan, left.plan);
  if (marked.length + added.length + damage.length === 0) return;
  const saved = left.plan && workspace.guard.save(planFiles.plan.file, left.plan);
  workspace.planFiles.write({ plan: planFiles.plan, progress: left.progress });
  tell(context, { text: `put back ${planFiles.plan.file}, which changed while the gates ran`, saved });
}
