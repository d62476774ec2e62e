// The one control channel. A request goes to the run that is going; without one, it takes effect at once or waits.

import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fromRoot, type Project } from '../../config/project.ts';
import { amendPlan, storyNamed } from '../../core/amend.ts';
import type { Amendment, Control } from '../../core/control.ts';
import { goOn, resumeCommand } from '../../core/endings.ts';
import { usageError } from '../../core/errors.ts';
import { rejection } from '../../core/fold-controls.ts';
import { dependantsOf } from '../../core/graph.ts';
import { identityOf, sameStory } from '../../core/identity.ts';
import { checkText } from '../../core/limits.ts';
import type { Plan } from '../../core/plan.ts';
import { PROMPT_STORY, TASK_STORY } from '../../core/settings.ts';
import { activeIn, type StoryRecord, usesCheckout } from '../../core/state.ts';
import { listOf, shellQuote } from '../../core/text.ts';
import { saveDraft, withBranch } from '../../plan-store/on-branch.ts';
import { type PlanOption, progressFileOf, readPlanFile } from '../../plan-store/plans.ts';
import { type Letter, post } from '../../store/inbox.ts';
import { readLatestRun } from '../../store/journal.ts';
import { acquireLock, readLock } from '../../store/lock.ts';
import { writeAtomic } from '../../sys/files.ts';
import { endOrphans } from '../../sys/survivors.ts';
import { editing } from '../edit-lock.ts';
import { refuseWhileBusy } from '../planning/live-run.ts';
import { type Overview, overview } from '../views/overview.ts';
import { applyKeptEdit, keptEditNamed } from './apply-edit.ts';

const PICK_UP_MS = 2000;

export interface Steered {
  message: string;
  warnings: string[];
}

const told = (message: string, warnings: string[] = []): Steered => ({ message, warnings });

export async function steer(project: Project, control: Control, option: PlanOption = {}): Promise<Steered> {
  if (control.kind === 'pause' || control.kind === 'continue' || control.kind === 'stop')
    return steerRun(project, control);
  checkText('text', 'The request', JSON.stringify(control));
  return editing(project, () =>
    control.kind === 'apply' ? applyEdit(project, control) : steerStories(project, control, option),
  );
}

async function steerStories(
  project: Project,
  control: Exclude<Control, { kind: 'pause' | 'continue' | 'stop' | 'apply' }>,
  option: PlanOption,
): Promise<Steered> {
  const ofLastRun = control.kind === 'say' || control.story === TASK_STORY || control.story === PROMPT_STORY;
  const view = await overview(project, { ...option, ofLastRun });
  if (control.kind === 'say') {
    if (control.text.trim() === '') throw usageError('The note is empty.', 'Give its text: ralph say "TEXT"');
    // After a task or a loop, the next run may well be of something else.
    await send(project, { control, planKey: view.alive || view.planFile ? view.planKey : undefined });
    return told(view.alive ? 'Noted. Every later prompt of this run carries it.' : 'Noted for the next run.');
  }
  if (control.kind === 'add') {
    const dependsOn = control.story.dependsOn?.map((id) => storyNamed(view.stories, id).id);
    return amend(project, view, { ...control, story: { ...control.story, dependsOn } });
  }

  const story = storyNamed(view.stories, control.story);
  const { id } = story;
  const done = story.state === 'done';
  const waiting = dependantsOf(view.stories, id).filter(({ state }) => state !== 'done');
  switch (control.kind) {
    case 'skip':
      if (done)
        throw usageError(`${id} is already done.`, `To take it back: ralph story reject ${shellQuote(id)} "REASON"`);
      await send(project, letterAbout(view, { ...control, story: id }));
      return told(`Skipped ${id}.`, waiting.length > 0 ? [`These cannot start without it: ${idsOf(waiting)}.`] : []);
    case 'retry': {
      const allow = control.allow?.flatMap((file) => patternsFor(project, file));
      if (story.state !== 'open') await amend(project, view, { kind: 'reopen', story: id });
      await send(project, letterAbout(view, { ...control, story: id, allow }));
      const unlocked = allow?.length ? ` It may change ${listOf(allow)}.` : '';
      return told(`${id} will be tried again${view.alive ? '' : ' by the next run'}.${unlocked}`);
    }
    case 'done':
      return done ? told(`${id} is already done.`) : amend(project, view, { ...control, story: id });
    case 'reject':
      return reject(project, view, story, control.reason);
    default:
      refuseWhileActive(view, id);
      return amend(project, view, control.kind === 'split' ? withAllowed(control, story) : { ...control, story: id });
  }
}

export function refuseWhileActive({ alive, last }: Overview, id: string): void {
  if (alive && last && activeIn(last, id))
    throw usageError(`An agent is working on ${id}.`, 'Wait for it with `ralph pause`, then try again.');
}

/** A bare name would match in every folder. Checks know a hook outside a worktree by its absolute path. */
function patternsFor(project: Project, file: string): string[] {
  const name = fromRoot(project, file);
  const pattern = name.includes('/') ? name : `./${name === '.' ? '**' : name}`;
  return path.isAbsolute(file) ? [pattern, file] : [pattern];
}

/** What `retry --allow` gave the whole is not in the plan, so the parts would not inherit it. */
const withAllowed = (
  { parts }: Amendment & { kind: 'split' },
  { id, allow = [] }: StoryRecord,
): Amendment & { kind: 'split' } => ({
  kind: 'split',
  story: id,
  parts: parts.map((part) => ({ ...part, allow: [...allow, ...(part.allow ?? [])] })),
});

const idsOf = (stories: StoryRecord[]) => listOf(stories.map(({ id }) => id));

const letterAbout = ({ planKey, stories }: Overview, control: Control): Letter => ({
  control,
  planKey,
  seen: stories.map(identityOf),
});

/** Waits a moment for a run to take the letter, so that the next command sees its effect. */
async function send({ stateDir }: Project, letter: Letter): Promise<void> {
  const isWaiting = post(stateDir, letter);
  const patience = performance.now() + PICK_UP_MS;
  while (isWaiting() && readLock(stateDir) && performance.now() < patience) await sleep(20);
}

async function steerRun(
  project: Project,
  control: Control & { kind: 'pause' | 'continue' | 'stop' },
): Promise<Steered> {
  // In this order: a run that had started, and holds no lock a moment later, is not alive.
  const [state, holder] = [readLatestRun(project.stateDir)?.state, readLock(project.stateDir)];
  if (control.kind === 'stop' && !holder && state && !state.ending && (await endOrphans(state.run)) > 0)
    return told(`The run had been killed. Ended what it left running. ${goOn(state)}`);
  if (!holder)
    throw usageError('No run is going on here.', 'Start one with `ralph run`, or see the last with `ralph report`.');
  const { planFile } = state?.settings ?? {};
  // A plan that was broken during the pause would end the run.
  if (control.kind === 'continue' && state?.pause === 'paused' && planFile) await readPlanFile(project, planFile);
  await send(project, { control, run: holder.run });
  const busy = (state?.active.length ?? 0) > 0;
  if (control.kind === 'pause')
    return told(`${busy ? 'Pausing after the current iteration' : 'Paused'}. Go on with: ralph continue`);
  if (control.kind === 'continue') return told('Going on.');
  return told(control.now || !busy ? 'Stopping. The work so far is kept.' : 'Stopping after the current iteration.');
}

/** A run that is going has the plan, and one that was killed left it unchecked: a run then makes the change. */
async function queue(project: Project, view: Overview, amendment: Amendment, what: string): Promise<Steered> {
  await send(project, letterAbout(view, amendment));
  return told(`${what} ${view.alive ? 'as soon as no agent has the plan' : 'when the next run starts'}.`);
}

async function amend(
  project: Project,
  view: Overview,
  amendment: Exclude<Amendment, { kind: 'apply' }>,
): Promise<Steered> {
  const { plan, planFile, elsewhere } = view;
  if (!planFile) throw usageError('The latest run has no plan to change.', 'Name a plan with --prd FILE.');
  if (!plan) return queue(project, view, amendment, 'The plan will be changed');

  const changed = amendPlan(plan, amendment);
  refuseWhileBusy(project);
  const own = elsewhere ? await readPlanFile(project, planFile) : plan;
  const story = plan.stories.find(({ id }) => id === amendment.story);
  const twin = story && sameStory(own, story);
  if (!elsewhere || !story || (twin?.id === story.id && twin.state === story.state)) {
    writeAtomic(path.resolve(project.root, planFile), (elsewhere ? amendPlan(own, amendment) : changed).bytes, {
      over: own.bytes,
    });
  } else {
    const { progress } = await withBranch(project, elsewhere, {}, progressFileOf(project, planFile));
    await saveDraft(project, elsewhere, { plan: changed, progress });
  }
  return told(outcomeOf(amendment, plan, changed));
}

async function applyEdit(project: Project, control: Amendment & { kind: 'apply' }): Promise<Steered> {
  const { file } = keptEditNamed(project, control.edit);
  const view = await overview(project, { prd: path.resolve(project.root, file) });
  // Beside a run in worktrees, the file is the user's to edit.
  if (!view.plan && view.last && usesCheckout(view.last))
    return queue(project, view, control, 'The edit will be applied');
  await applyKeptEdit(project, control.edit);
  return told(`Applied the edit to ${file}.`);
}

function outcomeOf(amendment: Exclude<Amendment, { kind: 'apply' }>, before: Plan, after: Plan): string {
  const added = listOf(after.stories.filter((story) => sameStory(before, story)?.id !== story.id).map(({ id }) => id));
  if (amendment.kind === 'add') return `Added ${added} to ${after.file}.`;
  if (amendment.kind === 'split') return `Split ${amendment.story} into ${amendment.parts.length} stories.`;
  return amendment.kind === 'done' ? `Marked ${amendment.story} done, on your word.` : `Reopened ${amendment.story}.`;
}

async function reject(project: Project, view: Overview, story: StoryRecord, reason: string): Promise<Steered> {
  const { id } = story;
  if (story.state !== 'done') {
    throw usageError(
      `${id} is not done, so there is nothing to reject.`,
      `To advise it: ralph story retry ${shellQuote(id)} "NOTE"`,
    );
  }
  if (!view.planFile) {
    const commit = story.landed?.commit?.slice(0, 7);
    const undo = commit ? `Take it back on ${view.last?.branch} with \`git revert ${commit}\`, or have` : 'Have';
    throw usageError('The latest run has no plan to reopen it in.', `${undo} it changed: ralph run --resume "REASON"`);
  }
  if (reason.trim() === '')
    throw usageError(
      'The reason is empty.',
      `Tell the next agent what to do differently: ralph story reject ${shellQuote(id)} "REASON"`,
    );
  const builtOn = dependantsOf(view.stories, id).filter(({ state }) => state === 'done');
  const warnings = builtOn.length > 0 ? [`These were built on it, and stay as they are: ${idsOf(builtOn)}.`] : [];
  if (!view.plan) {
    const { message } = await queue(project, view, { kind: 'reject', story: id, reason }, `${id} will be reverted`);
    return told(message, warnings);
  }
  const { rejectBetweenRuns } = await import('./reject.ts');
  const commit = await exclusively(project, () => rejectBetweenRuns(project, view, id, reason));
  post(project.stateDir, letterAbout(view, { kind: 'retry', story: id, note: rejection(reason) }));
  const again = view.current && view.last ? resumeCommand(view.last) : 'ralph run';
  return told(`Reverted ${id} in ${commit.slice(0, 7)}, and reopened it. Try again with: ${again}`, warnings);
}

/** Fails beside a run of another plan. */
async function exclusively<T>({ stateDir }: Project, change: () => Promise<T>): Promise<T> {
  const lock = acquireLock(stateDir, { run: 'of `ralph story`' });
  return change().finally(lock.release);
}
