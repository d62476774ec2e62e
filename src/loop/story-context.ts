import { type Grants, grantsOf } from '../core/grants.ts';
import { sameStory } from '../core/identity.ts';
import type { StoryJob } from '../core/job.ts';
import { type PlanFiles, rawOf, type Story } from '../core/plan.ts';
import type { Step } from '../core/state.ts';
import type { GuardNote, Services, Workspace } from './ports.ts';

/** One story, in the workspace where it is being worked on. */
export interface StoryContext<Job extends StoryJob = StoryJob> {
  services: Services;
  workspace: Workspace;
  job: Job;
  story: Story;
  planFiles: PlanFiles;
  signal: AbortSignal;
}

/** A task or a prompt is a story too. Undefined for one that has left the plan. */
export function storyOf({ story: id, title, settings }: StoryJob, { plan }: PlanFiles): Story | undefined {
  if (settings.source === 'plan')
    return (
      sameStory(plan, { id, title }) ?? plan?.stories.find((story) => story.id === id && story.idKind !== 'position')
    );
  const description = settings.text === title ? undefined : settings.text;
  return { id, title, description, idKind: 'position', criteria: [], dependsOn: [], verify: [], state: 'open' };
}

/** The plan files as they are now. A workspace that does not share them gets copies. */
export async function handOutPlanFiles({ planStore }: Services, workspace: Workspace): Promise<PlanFiles> {
  const planFiles = await planStore.read();
  workspace.planFiles.write(planFiles, rawOf(planFiles));
  return planFiles;
}

/** False for a bare loop, which only ends when its iterations are used up. */
export const hasGoal = ({ settings, gates }: StoryJob): boolean =>
  settings.source !== 'prompt' || settings.promise !== undefined || gates.length > 0;

export const grantsIn = ({ services, job, story }: Pick<StoryContext, 'services' | 'job' | 'story'>): Grants =>
  grantsOf(job, story, services.userPrompt().approved);

export const enter = ({ services, job }: Pick<StoryContext, 'services' | 'job'>, step: Step): void =>
  services.emit({ type: 'step-started', story: job.story, step });

export const tell = ({ services, job }: StoryContext, note: GuardNote): void =>
  services.emit({ type: 'guard-acted', story: job.story, ...note });
