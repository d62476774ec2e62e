import type { NewStory } from '../core/plan.ts';
import { verifyKey } from './data/style.ts';
import { nextId } from './ids.ts';

export interface PlanDraft {
  project?: string;
  branchName?: string;
  description?: string;
  stories: NewStory[];
}

function withIds(stories: NewStory[]): NewStory[] {
  const ids = stories.flatMap(({ id }) => id || []);
  return stories.map((story) => {
    if (story.id) return story;
    const id = nextId(ids);
    ids.push(id);
    return { ...story, id };
  });
}

function renderJson({ project, branchName, description, stories }: PlanDraft): string {
  const userStories = stories.map(({ verify = [], ...story }) => ({
    id: story.id,
    title: story.title,
    description: story.description,
    acceptanceCriteria: story.criteria ?? [],
    priority: story.priority,
    dependsOn: story.dependsOn ?? [],
    [verifyKey(verify)]: verify,
    passes: false,
    notes: story.notes ?? '',
  }));
  return `${JSON.stringify({ project, branchName, description, userStories }, null, 2)}\n`;
}

/** The text of a new plan file. Stories without an id get `US-001` and so on. */
export function renderPlan(draft: PlanDraft, _format: 'json' | 'markdown'): string {
  return renderJson({ ...draft, stories: withIds(draft.stories) });
}
