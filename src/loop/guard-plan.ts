// The plan and the progress are Ralph's. It takes an agent's additions from them, and nothing else.
import { sameBytes } from '../core/carry-over.ts';
import { untilWritten } from '../core/changed-meanwhile.ts';
import { sameStory } from '../core/identity.ts';
import { type Plan, type PlanEdits, type RawPlanFiles, rawOf } from '../core/plan.ts';
import { absorbProgress } from '../core/progress.ts';
import { listOf } from '../core/text.ts';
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
    result = result.add({
      ...story,
      id,
      dependsOn,
      verify: undefined,
      allow: undefined,
      engine: undefined,
      model: undefined,
      importedFrom: undefined,
    });
  }
  return result;
}

/** Without the ticks of a task list, which agents set as they go. */
const wordsIn = (bytes: Uint8Array): string[] =>
  new TextDecoder()
    .decode(bytes)
    .replace(/\[[xX]\]/g, '')
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether `edited` says something beside its stories, such as in a heading or a comment, that `taken` does not. */
function saysMore(edited: Uint8Array, taken: Plan, { marked, added, notes }: PlanEdits): boolean {
  const [words, known] = [wordsIn(edited), wordsIn(taken.bytes)];
  if (marked.length + added.length + Object.keys(notes).length === 0)
    return words.sort().join() !== known.sort().join();
  const done = taken.mark(marked, 'done');
  const vocabulary = new Set([...known, ...wordsIn(done.bytes), ...wordsIn(done.mark(marked, 'open').bytes)]);
  return (
    added.some(({ verify, allow }) => verify?.length || allow?.length) || words.some((word) => !vocabulary.has(word))
  );
}

/** Keeps an edit of `base` that is about to be undone, and says so. */
export function putAside(
  context: StoryContext,
  base: Plan,
  edited: Uint8Array | undefined,
  during?: string,
  harm: string[] = [],
): void {
  const what = harm.length > 0 ? listOf(harm, 4) : 'changed more than Ralph takes from an agent';
  const when = during ?? `the agent's work on ${context.job.story}`;
  const why = `${base.file} was edited during ${when}. That may have been an agent, so Ralph undid it: it ${what}.`;
  const saved = edited && context.workspace.guard.keepEdit(base, edited, why);
  tell(context, {
    text: during ? `put back ${base.file}, which changed during ${during}` : `put back ${base.file}: the agent ${what}`,
    saved,
  });
}

interface Occasion {
  /** The stories that the agent was free to mark. */
  own?: readonly string[];
  /** Default: the agent's turn. */
  during?: string;
  /** Default: the files as they are. */
  returned?: RawPlanFiles;
}

export const guardPlan = (context: StoryContext, occasion: Occasion): Promise<PlanFileEdits> =>
  untilWritten(() => takeAdditions(context, context.workspace.planFiles.read(), occasion));

async function takeAdditions(
  context: StoryContext,
  left: RawPlanFiles,
  { own = [], during, returned = left }: Occasion,
): Promise<PlanFileEdits> {
  const { services, workspace, planFiles: given } = context;
  const touched = given.plan && !sameBytes(given.plan.bytes, returned.plan) ? given.plan : undefined;
  const edits = touched ? await services.readEdits(touched, returned.plan) : UNTOUCHED;
  const claimed = edits.marked.filter((id) => own.includes(id)).slice(0, 1);
  const harm = harmIn(edits, claimed);
  if (touched) {
    const edited = await withoutClaim(context, touched, returned.plan, claimed);
    const losesMore = () => edited && saysMore(edited, withAdditions(touched, touched, edits), edits);
    if (harm.length > 0 || (workspace.planFiles.areShared && losesMore()))
      putAside(context, touched, edited, during, harm);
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
      left,
    );
    workspace.planFiles.write(context.planFiles, rawOf(context.planFiles));
  }
  return { marked: claimed, wroteProgress: wroteEntry };
}

const harmIn = ({ marked, damage }: PlanEdits, claimed: readonly string[] = []) => [
  ...marked.filter((id) => !claimed.includes(id)).map((id) => `marked ${id} done`),
  ...damage,
];

/** Applying a kept edit must not make the agent's claim the user's word. */
async function withoutClaim({ services }: StoryContext, given: Plan, bytes: Uint8Array | undefined, [id]: string[]) {
  const story = given.stories.find((one) => one.id === id);
  const plan = story && bytes && (await services.parsePlan(given.file, bytes, given.list));
  const twin = story && sameStory(plan, story);
  return plan && twin?.state === 'done' ? plan.mark(twin.id, 'open').bytes : bytes;
}

/** Puts the plan back as `context` has it, if the edits to it are `suspect`. */
function putBackIf(context: StoryContext, during: string, isSuspect: (edits: PlanEdits) => boolean): Promise<void> {
  const { services, workspace } = context;
  const { plan } = context.planFiles;
  return untilWritten(async () => {
    const left = workspace.planFiles.read();
    if (!plan || sameBytes(plan.bytes, left.plan)) return;
    const edits = await services.readEdits(plan, left.plan);
    if (!isSuspect(edits)) return;
    putAside(context, plan, left.plan, during, harmIn(edits));
    workspace.planFiles.write({ plan, progress: left.progress }, left);
  });
}

const changesStories = ({ marked, added, damage }: PlanEdits) => marked.length + added.length + damage.length > 0;

/** Gates run the agent's code. What that does to the plan must not pass for the user's doing. */
export async function guardPlanFromGates(context: StoryContext): Promise<void> {
  const { planFiles } = context.workspace;
  if (!planFiles.areShared) return putBackIf(context, 'the gates', changesStories);
  const { plan } = context.planFiles;
  if (plan && changesStories(await context.services.readEdits(plan, planFiles.read().plan)))
    await guardPlan(context, { during: 'the gates' });
}

const dropsWork = ({ marked, damage }: PlanEdits) =>
  marked.length > 0 || damage.some((what) => /^(deleted|skipped|left the file)/.test(what));

/** An edit during a commit stands, unless it takes a story off the list: a hook may run the agent's code too. */
export const guardPlanFromHooks = (context: StoryContext): Promise<void> =>
  putBackIf(context, 'the commit', context.workspace.planFiles.areShared ? dropsWork : changesStories);
