import type { Project } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import type { LiveEvent } from '../../core/events.ts';
import { pairStories } from '../../core/identity.ts';
import type { RunState } from '../../core/state.ts';
import { listOf, oneLine } from '../../core/text.ts';
import { readEvents, readRun } from '../../store/journal.ts';
import { recordedRuns } from './follow.ts';
import { overview } from './overview.ts';

export interface StoryLog {
  id: string;
  /** The runs that have something to say about it, oldest first, each with the id that it had there. */
  runs: Map<string, string>;
}

const storyIdIn = (about: object) => ('story' in about && typeof about.story === 'string' ? about.story : undefined);

/** The story that an event is about. */
export function subjectOf(event: LiveEvent): string | undefined {
  if (event.type === 'control-received') return storyIdIn(event.control);
  if (event.type === 'amendment-ended') return storyIdIn(event.amendment);
  return storyIdIn(event);
}

/** Ids mean nothing outside their plan, so this means the plan's story, else that of the latest run that knows the id. */
export async function findStoryLog(project: Project, typed: string): Promise<StoryLog> {
  const { stateDir } = project;
  const states = recordedRuns(project).flatMap((run) => readRun(stateDir, run)?.state ?? []);
  const storyOf = ({ stories }: Pick<RunState, 'stories'>) =>
    stories.find(({ id }) => id === typed) ?? stories.find(({ id }) => id.toLowerCase() === typed.toLowerCase());
  // A plan that cannot be read is no reason to withhold a log.
  const current = await overview(project).catch(() => undefined);
  const latest = [...states, ...(current ? [current] : [])].findLast(storyOf);
  const story = latest && storyOf(latest);
  if (!story) {
    const ids = states.at(-1)?.stories.map(({ id }) => id) ?? [];
    throw usageError(
      `No run has had a story ${oneLine(typed)}. The latest had: ${listOf(ids, 20)}.`,
      'Name one of those, or see the whole run with: ralph logs',
    );
  }

  const runs = new Map<string, string>();
  for (const { run, planKey, stories } of states) {
    const id = planKey === latest.planKey ? pairStories(latest.stories, stories).get(story)?.id : undefined;
    if (id !== undefined && readEvents(stateDir, run).events.some((event) => subjectOf(event) === id))
      runs.set(run, id);
  }
  return { id: story.id, runs };
}
