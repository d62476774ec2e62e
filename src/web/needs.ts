// What goes no further without the user, each with its reason. "Needs you" is said only where this finds something.
import { refusalsOf } from '../app/steering/standing.ts';
import { keptAside } from '../app/views/kept-aside.ts';
import { type Overview, overview } from '../app/views/overview.ts';
import type { Project } from '../config/project.ts';
import { dependantsOf, findCycle } from '../core/graph.ts';
import { identityOf } from '../core/identity.ts';
import { activeIn, restingState, type StoryRecord } from '../core/state.ts';
import { listOf } from '../core/text.ts';
import type { Need } from './api.ts';
import { reasonAlone, remedyApart } from './words.ts';

export async function needsOf(project: Project, view: Overview): Promise<Need[]> {
  const { last, alive, current, stories } = view;
  // Beside a plan, a task's question would go unseen.
  const isAfterTask = !current && last?.settings.source !== 'plan' && last?.ending?.reason === 'blocked';
  const tasks = isAfterTask ? (await overview(project, { ofLastRun: true })).stories : [];
  const resting = stories.filter(({ id }) => !(last && alive && activeIn(last, id)));
  const cycle = findCycle(stories.filter((story) => restingState(story) === 'open'));
  return [
    ...[...tasks, ...resting].flatMap(blocked),
    ...(cycle ? [cyclic(cycle)] : []),
    ...stories.flatMap((story) => awaited(story, stories)),
    ...refusalsOf(view).map((text): Need => {
      const story = stories.find(({ refusal }) => refusal === text);
      return { kind: 'failed', story: story && identityOf(story), ...remedyApart(text) };
    }),
    ...keptAside(project).map(({ text, edit, restore, discard }): Need => {
      return { kind: 'kept', reason: text, edit, restore, discard };
    }),
  ];
}

function blocked(story: StoryRecord): Need[] {
  if (restingState(story) !== 'blocked') return [];
  const { question, failure, allow = [] } = story;
  const reason = question ?? reasonAlone(story.blocked ?? '');
  return [
    {
      kind: question ? 'question' : 'blocked',
      story: identityOf(story),
      reason: reason || 'The agent stopped, and gave no reason.',
      allowable: failure?.allowable?.filter((path) => !allow.includes(path) && !allow.includes(`./${path}`)) ?? [],
    },
  ];
}

const cyclic = (cycle: string[]): Need => ({
  kind: 'plan',
  reason: `These stories wait for each other: ${cycle.join(' → ')}.`,
  remedy: 'Take one of those dependencies out of the plan.',
});

function awaited(story: StoryRecord, stories: StoryRecord[]): Need[] {
  if (restingState(story) !== 'skipped') return [];
  const waiting = dependantsOf(stories, story.id).filter((other) => restingState(other) === 'open');
  if (waiting.length === 0) return [];
  const names = listOf(
    waiting.map(({ id, title }) => `${id} (${title})`),
    3,
  );
  return [{ kind: 'skipped', story: identityOf(story), reason: `${names} cannot start without it.` }];
}
