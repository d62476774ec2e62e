import type { Outline } from './plan.ts';
import type { Memory, RunState, StoryMemory, StoryRecord } from './state.ts';

const PLANS_REMEMBERED = 10;

export const NO_MEMORY: Memory = { plans: [], engines: [], green: [], baselines: {} };

function memoryOfStory(story: StoryRecord): StoryMemory {
  const { id, title, skipped, source, allow, blocked, failure, advice, work, claim, shelf, landed, costUsd } = story;
  return { id, title, skipped, source, allow, blocked, failure, advice, work, claim, shelf, landed, costUsd };
}

/** What a run hands to the next one, however it ended. */
export function memoryOf(state: RunState | undefined): Memory {
  if (!state) return NO_MEMORY;
  const finished = state.ending?.reason === 'done';
  const plan = {
    key: state.planKey,
    stories: state.settings.source === 'plan' || !finished ? state.stories.map(memoryOfStory) : [],
    notes: finished ? [] : state.notes,
    amendments: state.amendments,
    unconfirmedSince: state.unconfirmedSince,
  };
  return {
    plans: [plan, ...state.otherPlans].slice(0, PLANS_REMEMBERED),
    // A limit outlasts a restart. Anything else the user may have mended since.
    engines: state.engines.map(({ engine, failure, until, quota }) =>
      failure?.resetsAt ? { engine, strikes: 0, failure, until, quota } : { engine, strikes: 0, quota },
    ),
    green: state.green,
    baselines: state.baselines,
  };
}

/**
 * Joins a plan's stories with what is known about them. Ids are reused and positions shift, so the title decides.
 * With `renames`, an id whose old title has left the plan is still the same story.
 */
export function recall(outlines: readonly Outline[], known: readonly StoryMemory[], renames = false): StoryRecord[] {
  const key = ({ id, title }: Pick<Outline, 'id' | 'title'>) => `${id}\n${title}`;
  const present = new Set(outlines.map(key));
  const titles = new Set(outlines.map(({ title }) => title));
  const displaced = known.filter((story) => !present.has(key(story)));
  const same = new Map(known.map((story) => [key(story), story]));
  const moved = new Map(displaced.map((story) => [story.title, story]));
  const renamed = new Map(displaced.filter(({ title }) => renames && !titles.has(title)).map((s) => [s.id, s]));
  return outlines.map((outline) => {
    const memory = same.get(key(outline)) ?? moved.get(outline.title) ?? renamed.get(outline.id);
    const record: StoryRecord = { attempts: 0, ...memory, ...outline };
    if (record.state !== 'done') record.landed = undefined;
    return record;
  });
}
