// Changes to the plan: made at once between runs, and queued for a run that has the plan.
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { amendPlan } from '../../core/amend.ts';
import { freeIdOf } from '../../core/carry-over.ts';
import { type Amendment, readdress } from '../../core/control.ts';
import { usageError } from '../../core/errors.ts';
import { hasName, newIds } from '../../core/identity.ts';
import { bequestOf } from '../../core/memory.ts';
import { outlinesOf, type Plan } from '../../core/plan.ts';
import { activeIn, type StoryRecord } from '../../core/state.ts';
import { saveDraft, withBranch } from '../../plan-store/on-branch.ts';
import { progressFileOf, readPlanFile } from '../../plan-store/plans.ts';
import { lettersFor, post, requestOf } from '../../store/inbox.ts';
import { writeAtomic } from '../../sys/files.ts';
import { readExact } from '../../sys/text.ts';
import { refuseWhileBusy } from '../planning/live-run.ts';
import type { Overview } from '../views/overview.ts';
import { letterAbout, nameOf, type Steered, send, told } from './send.ts';
import { standingRequests } from './standing.ts';
import { expectRenumbering } from './story-seen.ts';

type Change = Exclude<Amendment, { kind: 'apply' | 'reject' }>;

export function refuseWhileActive({ alive, last }: Overview, id: string): void {
  if (alive && last && activeIn(last, id))
    throw usageError(`An agent is working on ${id}.`, 'Wait for it with `ralph pause`, then try again.');
}

/** A run that is going has the plan, and one that was killed left it unchecked: a run then makes the change. */
export async function queue(project: Project, view: Overview, amendment: Amendment, what: string): Promise<Steered> {
  await send(project, letterAbout(view, amendment));
  return told(`${what} ${view.alive ? 'as soon as no agent has the plan' : 'when the next run starts'}.`);
}

export async function amend(project: Project, view: Overview, change: Change): Promise<Steered> {
  const { plan, planFile, stories } = view;
  if (!planFile) throw usageError('The latest run has no plan to change.', 'Name a plan with --prd FILE.');
  const story = stories.find(({ id }) => id === change.story);
  const later = story && change.kind === 'split' ? stories.slice(stories.indexOf(story) + 1) : [];
  const shifts = story && !hasName(story) && later.length > 0;
  const warnings = shifts ? ['That can renumber the stories after it. Take their numbers from: ralph status'] : [];
  // It must not overtake a change to the same story that a stopped run has left in the queue.
  const isBehind =
    story && standingRequests(project, view).amendments.some((one) => 'story' in one && one.story === story.id);
  if (!plan || isBehind) {
    if (shifts) expectRenumbering(project, view);
    const what = story && !hasName(story) ? `Story ${nameOf(story)}` : 'The plan';
    return { ...(await queue(project, view, change, `${what} will be changed`)), warnings };
  }

  const changed = amendPlan(plan, change);
  refuseWhileBusy(project);
  const isInFile = await store(project, view, change, { plan, changed });
  if (!isInFile && change.kind !== 'reopen' && change.kind !== 'done')
    warnings.push(`That is for the branch ${view.elsewhere}. ${plan.file} here stays as it is.`);
  if (change.kind === 'add' || !story) return told(`Added ${changed.stories.at(-1)?.id} to ${changed.file}.`, warnings);
  if (change.kind === 'split') {
    const parts = handOn(project, view, story, changed);
    return told(`Split ${nameOf(story)} into ${parts.length} stories.`, warnings);
  }
  if (change.kind === 'reopen' && story.skipped)
    post(project.stateDir, letterAbout(view, { kind: 'retry', story: story.id }));
  else if (story.refusal) post(project.stateDir, letterAbout(view, { kind: 'amended', story: story.id }));
  return told(change.kind === 'done' ? `Marked ${nameOf(story)} done, on your word.` : `Reopened ${nameOf(story)}.`);
}

/**
 * Where the plan's branch is not checked out, the checkout's file gets the change only if it means the same there.
 * Returns whether it did.
 */
async function store(
  project: Project,
  { elsewhere }: Overview,
  change: Change,
  { plan, changed }: Record<'plan' | 'changed', Plan>,
) {
  const write = (to: Plan, over: Plan) => {
    writeAtomic(path.resolve(project.root, plan.file), to.bytes, { over: over.bytes });
    return true;
  };
  if (!elsewhere) return write(changed, plan);
  const own = await readPlanFile(project, plan.file);
  const edited = editOfOwn(own, change, { plan, changed });
  const result = edited && (await withBranch(project, elsewhere, { plan: edited })).plan;
  if (edited && result && gistOf(result) === gistOf(changed)) return write(edited, own);

  const progressFile = progressFileOf(project, plan.file);
  const owns = { plan: own, progress: readExact(path.resolve(project.root, progressFile)) };
  const { progress } = await withBranch(project, elsewhere, owns, progressFile);
  await saveDraft(project, elsewhere, { plan: changed, progress }, owns);
  return false;
}

const gistOf = ({ stories }: Plan) =>
  JSON.stringify(stories.map(({ id, title, state, dependsOn }) => [id, title, state, dependsOn]));

/** Undefined where the checkout's plan lacks the story. */
function editOfOwn(own: Plan, change: Change, { plan, changed }: Record<'plan' | 'changed', Plan>): Plan | undefined {
  const same = readdress(change, newIds(outlinesOf(plan), outlinesOf(own)));
  if (same?.kind !== 'add') return same && amendPlan(own, same);
  // The branch may have taken the id that is next in the checkout.
  const added = changed.stories.at(-1);
  return own.add({ ...same.story, id: added && freeIdOf(added, own) });
}

/** What is known about a story that has been split goes to its parts, whose ids it returns. */
function handOn({ stateDir }: Project, view: Overview, whole: StoryRecord, changed: Plan): string[] {
  const { planKey, stories } = view;
  const earlier = lettersFor(stateDir, planKey).filter((letter) => {
    const request = requestOf(letter, stories);
    return request && 'story' in request && request.story === whole.id;
  });
  const [start, bequest, after] = [stories.indexOf(whole), bequestOf(whole), outlinesOf(changed)];
  const parts = after.slice(start, start + after.length - stories.length + 1).map(({ id }) => id);
  if (Object.values(bequest).some(Boolean))
    for (const story of parts)
      post(stateDir, letterAbout({ planKey, stories: after }, { kind: 'amended', story, bequest }));
  for (const { discard } of earlier) discard();
  return parts;
}
