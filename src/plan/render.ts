import type { NewStory, Story } from '../core/plan.ts';
import { verifyKey } from './commands.ts';
import { nextId } from './ids.ts';
import { writeLabel } from './markdown/label.ts';
import { PLAIN, writeProse, writeSection } from './markdown/write.ts';

export interface PlanDraft {
  project?: string;
  branchName?: string;
  description?: string;
  /** Commands that every story must pass. */
  gates?: string[];
  stories: (NewStory & Partial<Pick<Story, 'state'>>)[];
}

function withIds(stories: PlanDraft['stories']): PlanDraft['stories'] {
  const ids = stories.flatMap(({ id }) => id || []);
  return stories.map((story) => {
    if (story.id) return story;
    const id = nextId(ids);
    ids.push(id);
    return { ...story, id };
  });
}

function renderJson({ project, branchName, description, gates = [], stories }: PlanDraft): string {
  const userStories = stories.map(({ verify = [], ...story }) => ({
    id: story.id,
    title: story.title,
    description: story.description,
    acceptanceCriteria: story.criteria ?? [],
    priority: story.priority,
    dependsOn: story.dependsOn ?? [],
    [verifyKey(verify)]: verify,
    allow: story.allow,
    engine: story.engine,
    model: story.model,
    importedFrom: story.importedFrom,
    passes: story.state === 'done',
    skipped: story.state === 'skipped' || undefined,
    notes: story.notes ?? '',
  }));
  const qualityGates = gates.length > 0 ? gates : undefined;
  return `${JSON.stringify({ project, branchName, description, qualityGates, userStories }, null, 2)}\n`;
}

function renderMarkdown({ project, branchName, description, gates = [], stories }: PlanDraft): string {
  const name =
    project && /^\p{L}[\p{L}\d ,'-]*$/u.test(project) && !/\d|plan|prd|task|todo|stories/i.test(project)
      ? project
      : JSON.stringify(project);
  const paragraphs = [
    [`# ${project ? name : 'Plan'}`],
    branchName ? [`- branchName: ${/^[\w./-]+$/.test(branchName) ? branchName : JSON.stringify(branchName)}`] : [],
    writeProse(description, PLAIN),
    gates.length > 0 ? ['## Quality Gates', '', ...gates.map((command) => `- \`${command}\``)] : [],
    ['## Stories'],
    ...stories.map((story) =>
      writeSection(story, {
        level: 3,
        label: writeLabel(story, ['', ': ', '']),
        marker: story.state === 'skipped' ? '- status: skipped' : `- passes: ${story.state === 'done'}`,
        style: PLAIN,
      }),
    ),
  ];
  return `${paragraphs.flatMap((rows) => (rows.length > 0 ? rows.join('\n') : [])).join('\n\n')}\n`;
}

/** The text of a new plan file. Stories without an id get `US-001` and so on. */
export function renderPlan(draft: PlanDraft, format: 'json' | 'markdown'): string {
  const render = format === 'json' ? renderJson : renderMarkdown;
  return render({ ...draft, stories: withIds(draft.stories) });
}
