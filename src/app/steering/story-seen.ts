// Which story a request means. A run makes a split when it can, so numbers move at a moment that the user cannot know.
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { storyNamed } from '../../core/amend.ts';
import { usageError } from '../../core/errors.ts';
import { type Identity, identityOf, sameStory } from '../../core/identity.ts';
import type { StoryRecord } from '../../core/state.ts';
import { writeState } from '../../plan-store/on-branch.ts';
import { quietly, readJson } from '../../sys/files.ts';
import type { Overview } from '../views/overview.ts';

const fileOf = ({ stateDir }: Project) => path.join(stateDir, 'plans/numbers-seen.json');

/** The stories as the user last had them, if a split that moves their numbers was asked of this run. */
function numbersSeen(project: Project, { alive, current, last }: Overview): Identity[] | undefined {
  const stored = alive && current ? readJson<{ run: string; stories: Identity[] }>(fileOf(project)) : undefined;
  return stored?.run === last?.run ? stored?.stories : undefined;
}

const store = (project: Project, { last, stories }: Overview) =>
  quietly(() => writeState(fileOf(project), { run: last?.run, stories: stories.map(identityOf) }));

export function expectRenumbering(project: Project, view: Overview): void {
  if (view.alive && !numbersSeen(project, view)) store(project, view);
}

export function noteStoriesShown(project: Project, view: Overview): void {
  const seen = numbersSeen(project, view);
  if (seen && JSON.stringify(seen) !== JSON.stringify(view.stories.map(identityOf))) store(project, view);
}

/** `title` is the story's, as the user saw it. */
export function storySeen(project: Project, view: Overview, id: string, title?: string): StoryRecord {
  if (title !== undefined) {
    const story = sameStory(view, { id, title });
    if (story) return story;
    throw usageError(`The plan has no story "${title}" any more.`, 'Nothing was changed. Look at the stories again.');
  }
  const story = storyNamed(view.stories, id);
  const was = numbersSeen(project, view)?.find((one) => one.id === story.id);
  if (!was || was.title === story.title) return story;
  throw usageError(
    `The stories have been renumbered: ${story.id} was "${was.title}", and is now "${story.title}".`,
    'Nothing was changed. See the new numbers with `ralph status`, then give the command again.',
  );
}
