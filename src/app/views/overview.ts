// Where a project stands, put together from its plan, its last run and the requests that wait for the next.
import fs from 'node:fs';
import path from 'node:path';
import { fromRoot, type Project } from '../../config/project.ts';
import { answerBySaying, applyToStory } from '../../core/fold-controls.ts';
import { memoryOf, recall } from '../../core/memory.ts';
import type { Plan } from '../../core/plan.ts';
import { outlineOf } from '../../core/plan.ts';
import type { RunState, StoryRecord } from '../../core/state.ts';
import { planOfIssues } from '../../plan-store/choose.ts';
import { branchElsewhere, draftedBranch, withBranch } from '../../plan-store/on-branch.ts';
import { keyOf, locatePlan, noPlan, type PlanOption, readPlanFile } from '../../plan-store/plans.ts';
import { lettersFor, requestOf } from '../../store/inbox.ts';
import { readLatestRun } from '../../store/journal.ts';
import { readLock } from '../../store/lock.ts';

export interface Overview {
  /** The latest run, of whichever plan. */
  last?: RunState;
  alive: boolean;
  /** The stories are those of the latest run. */
  current: boolean;
  planKey: string;
  planFile?: string;
  /** Absent where the stories come from the journal. */
  plan?: Plan;
  /** The branch that has the stories' work, where it is not checked out. */
  elsewhere?: string;
  stories: StoryRecord[];
}

/** Without `prd` it is about the latest run's plan. `ofLastRun` also prefers that run's task or prompt to a plan. */
export async function overview(
  project: Project,
  { prd, ofLastRun }: PlanOption & { ofLastRun?: boolean } = {},
): Promise<Overview> {
  const last = readLatestRun(project.stateDir)?.state;
  const alive = last !== undefined && !last.ending && readLock(project.stateDir)?.run === last.run;
  const lastFile = last?.settings.planFile;
  const asked = prd === undefined ? undefined : fromRoot(project, prd);
  const fromJournal = (state: RunState): Overview => {
    const stories = withRequests(project, state.planKey, state.stories);
    return { last, alive, current: true, planKey: state.planKey, planFile: lastFile, stories };
  };
  // While an agent has the plan, or had it when its run was killed, the file says what the agent likes.
  const isUnsettled = alive || (last !== undefined && last.active.length > 0);
  const isAboutLast = (asked ?? lastFile) === lastFile;
  if (last && isAboutLast && (isUnsettled || (ofLastRun && !lastFile))) return fromJournal(last);

  const remembered = lastFile && fs.existsSync(path.resolve(project.root, lastFile)) ? lastFile : undefined;
  // A fix for a pull request does not take the user back from the issues' plan to their own.
  const ofIssues =
    last?.options.isOutside &&
    (await planOfIssues(project, (file) => readPlanFile(project, file).catch(() => undefined)));
  const planFile = asked ?? remembered ?? (ofIssues ? ofIssues.file : await locatePlan(project));
  if (planFile === undefined && last) return fromJournal(last);
  if (planFile === undefined) throw noPlan(project);

  const own = await readPlanFile(project, planFile);
  const elsewhere = await branchElsewhere(project, own, last);
  const branch = elsewhere ?? (await draftedBranch(project, planFile));
  const plan = (branch && (await withBranch(project, branch, { plan: own })).plan) || own;
  const planKey = keyOf(project, plan);
  const stories = storiesOf(project, plan, last);
  return { last, alive, current: last?.planKey === planKey, planKey, planFile, plan, elsewhere, stories };
}

/** A plan's stories, with what the runs up to `last` know of them. */
export function storiesOf(project: Project, plan: Plan, last: RunState | undefined): StoryRecord[] {
  const planKey = keyOf(project, plan);
  const known = memoryOf(last).plans.find(({ key }) => key === planKey)?.stories ?? [];
  return withRequests(project, planKey, recall(plan.stories.map(outlineOf), known));
}

/** The stories as they will be once a run has read its letters. */
function withRequests({ stateDir }: Project, planKey: string, stories: StoryRecord[]): StoryRecord[] {
  for (const letter of lettersFor(stateDir, planKey)) {
    const control = requestOf(letter, stories);
    if (control) answerBySaying(stories, control);
    const story = control && 'story' in control && stories.find(({ id }) => id === control.story);
    if (!story) continue;
    if (control.kind === 'done') story.state = 'done';
    applyToStory(story, control);
  }
  return stories;
}
