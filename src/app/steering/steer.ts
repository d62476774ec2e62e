// The one control channel. A request goes to the run that is going; without one, it takes effect at once or waits.

import path from 'node:path';
import { fromRoot, type Project } from '../../config/project.ts';
import { refuseNamesakes } from '../../core/amend.ts';
import type { Amendment, Control } from '../../core/control.ts';
import { goOn, resumeCommand } from '../../core/endings.ts';
import { usageError } from '../../core/errors.ts';
import { dependantsOf } from '../../core/graph.ts';
import { checkText } from '../../core/limits.ts';
import { PROMPT_STORY, TASK_STORY } from '../../core/settings.ts';
import { type StoryRecord, usesCheckout } from '../../core/state.ts';
import { listOf, shellQuote } from '../../core/text.ts';
import { adoptDraft } from '../../plan-store/adopt-draft.ts';
import { type PlanOption, readPlanFile } from '../../plan-store/plans.ts';
import { stopFollower } from '../../store/follower.ts';
import { post } from '../../store/inbox.ts';
import { readLatestRun } from '../../store/journal.ts';
import { acquireLock, readLock } from '../../store/lock.ts';
import { endOrphans } from '../../sys/survivors.ts';
import { editing } from '../edit-lock.ts';
import { type Overview, overview } from '../views/overview.ts';
import { amend, queue, refuseWhileActive } from './amend.ts';
import { applyKeptEdit, keptEditNamed } from './apply-edit.ts';
import { addNote, removeNote } from './notes.ts';
import { once } from './once.ts';
import { letterAbout, nameOf, type Steered, send, told } from './send.ts';
import { standingRequests, stateToCome } from './standing.ts';
import { storySeen } from './story-seen.ts';

export interface SteerOptions extends PlanOption {
  /** Requests with the same id are carried out once. */
  requestId?: string;
  /** The story's title, as the user saw it. The request is for that story, whichever id it has by now. */
  title?: string;
}

export function steer(
  project: Project,
  control: Control,
  { requestId, ...option }: SteerOptions = {},
): Promise<Steered> {
  return once(project, requestId, { ...control, ...option }, async () => {
    if (control.kind === 'pause' || control.kind === 'continue' || control.kind === 'stop')
      return steerRun(project, control);
    checkText('text', 'The request', JSON.stringify(control));
    return editing(project, () =>
      control.kind === 'apply' ? applyEdit(project, control) : steerStories(project, control, option),
    );
  });
}

async function steerStories(
  project: Project,
  control: Exclude<Control, { kind: 'pause' | 'continue' | 'stop' | 'apply' }>,
  { prd, title }: SteerOptions,
): Promise<Steered> {
  const ofLastRun = !('story' in control) || control.story === TASK_STORY || control.story === PROMPT_STORY;
  const view = await overview(project, { prd, ofLastRun });
  if (control.kind === 'say') return addNote(project, view, control.text);
  if (control.kind === 'unsay') return removeNote(project, view, control.text);
  if (view.plan && !view.elsewhere && !readLock(project.stateDir)) await adoptDraft(project, view.plan.file);
  if (control.kind === 'add') {
    const dependsOn = control.story.dependsOn?.map((id) => storySeen(project, view, id).id);
    return amend(project, view, { ...control, story: { ...control.story, dependsOn } });
  }

  const story = storySeen(project, view, control.story, title);
  const { id } = story;
  const state = stateToCome(story, standingRequests(project, view));
  if (state === 'done' && (control.kind === 'skip' || control.kind === 'split'))
    throw usageError(
      `${nameOf(story)} is already done.`,
      `To take it back: ralph story reject ${shellQuote(id)} "REASON"`,
    );
  const reopenAndSend = async (request: Control) => {
    if (state !== 'open') await amend(project, view, { kind: 'reopen', story: id });
    await send(project, letterAbout(view, request));
  };
  const when = view.alive ? '' : ' by the next run';
  switch (control.kind) {
    case 'skip': {
      const waiting = dependantsOf(view.stories, id).filter((other) => other.state !== 'done');
      await send(project, letterAbout(view, { kind: 'skip', story: id }));
      return told(
        `Skipped ${nameOf(story)}.`,
        waiting.length > 0 ? [`These cannot start without it: ${idsOf(waiting)}.`] : [],
      );
    }
    case 'retry': {
      const allow = control.allow?.flatMap((file) => patternsFor(project, file));
      await reopenAndSend({
        kind: 'retry',
        story: id,
        note: control.note?.trim() || undefined,
        allow,
        source: control.source,
      });
      const unlocked = allow?.length ? ` It may change ${listOf(allow)}.` : '';
      return told(`${nameOf(story)} will be tried again${when}.${unlocked}`);
    }
    case 'fix':
      requireLanded(view, story, { kind: 'fix', text: control.text, state });
      await reopenAndSend({ ...control, story: id });
      return told(`${nameOf(story)} will be mended${when}, in a new commit.`);
    case 'reject':
      requireLanded(view, story, { kind: 'reject', text: control.reason, state });
      return reject(project, view, story, control.reason);
    case 'done':
      if (state === 'done' && !story.refusal) return told(`${nameOf(story)} is already done.`);
      return amend(project, view, { kind: 'done', story: id });
    case 'reopen':
      if (state === 'open' && !story.skipped) return told(`${nameOf(story)} is open already.`);
      return amend(project, view, { kind: 'reopen', story: id });
    case 'split':
      refuseWhileActive(view, id);
      refuseNamesakes(view.stories, story, control.parts);
      return amend(project, view, withAllowed(control, story));
  }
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

async function steerRun(
  project: Project,
  control: Control & { kind: 'pause' | 'continue' | 'stop' },
): Promise<Steered> {
  if (control.kind === 'stop' && stopFollower(project.stateDir) && !readLock(project.stateDir))
    return told('Ralph stops following the pull request.');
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

async function applyEdit(project: Project, control: Amendment & { kind: 'apply' }): Promise<Steered> {
  const { file } = keptEditNamed(project, control.edit);
  const view = await overview(project, { prd: path.resolve(project.root, file) });
  // Beside a run in worktrees, the file is the user's to edit.
  if (!view.plan && view.last && usesCheckout(view.last))
    return queue(project, view, control, 'The edit will be applied');
  await applyKeptEdit(project, control.edit);
  return told(`Applied the edit to ${file}.`);
}

/** A story that has been reopened still has its commits. */
function requireLanded(
  { planFile, last }: Overview,
  story: StoryRecord,
  { kind, text, state }: { kind: 'fix' | 'reject'; text: string; state: StoryRecord['state'] },
): void {
  const id = shellQuote(story.id);
  if (state !== 'done' && !story.hasLanded) {
    throw usageError(
      `${nameOf(story)} is not done, so there is nothing to ${kind}.`,
      `To advise it: ralph story retry ${id} "NOTE"`,
    );
  }
  if (!planFile) {
    const commit = kind === 'reject' && story.landed?.commit?.slice(0, 7);
    const undo = commit ? `Take it back on ${last?.branch} with \`git revert ${commit}\`, or have` : 'Have';
    throw usageError('The latest run has no plan to reopen it in.', `${undo} it changed: ralph run --resume "REASON"`);
  }
  if (text.trim() === '') {
    const what = kind === 'fix' ? 'request' : 'reason';
    throw usageError(
      `The ${what} is empty.`,
      `Tell the next agent what to do differently: ralph story ${kind} ${id} "${what.toUpperCase()}"`,
    );
  }
}

async function reject(project: Project, view: Overview, story: StoryRecord, reason: string): Promise<Steered> {
  const { id } = story;
  refuseWhileActive(view, id);
  const builtOn = dependantsOf(view.stories, id).filter(({ state }) => state === 'done');
  const warnings = builtOn.length > 0 ? [`These were built on it, and stay as they are: ${idsOf(builtOn)}.`] : [];
  if (!view.plan) {
    const what = `${nameOf(story)} will be reverted`;
    return { ...(await queue(project, view, { kind: 'reject', story: id, reason }, what)), warnings };
  }
  const { rejectBetweenRuns } = await import('./reject.ts');
  const { commit, reverted } = await exclusively(project, () => rejectBetweenRuns(project, view, id, reason));
  post(project.stateDir, letterAbout(view, { kind: 'reverted', story: id, reason, commits: reverted }));
  const again = view.current && view.last ? resumeCommand(view.last) : 'ralph run';
  const what = reverted.length > 1 ? `the ${reverted.length} commits of ${nameOf(story)}` : nameOf(story);
  return told(`Reverted ${what} in ${commit.slice(0, 7)}, and reopened it. Try again with: ${again}`, warnings);
}

/** Fails beside a run of another plan. */
async function exclusively<T>({ stateDir }: Project, change: () => Promise<T>): Promise<T> {
  const lock = acquireLock(stateDir, { run: 'of `ralph story`' });
  return change().finally(lock.release);
}
