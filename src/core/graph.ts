import { restingState, type StoryRecord } from './state.ts';

interface Node {
  id: string;
  dependsOn: readonly string[];
}

/** Dependencies before their dependants. Stories in or behind a cycle are left out. */
function inOrder<T extends Node>(stories: readonly T[]): T[] {
  const dependants = new Map(stories.map(({ id }) => [id, [] as T[]]));
  const unmet = new Map<T, number>();
  for (const story of stories) {
    const known = story.dependsOn.filter((id) => dependants.has(id));
    for (const id of known) dependants.get(id)?.push(story);
    unmet.set(story, known.length);
  }
  const order = stories.filter((story) => unmet.get(story) === 0);
  for (const story of order) {
    for (const dependant of dependants.get(story.id) ?? []) {
      unmet.set(dependant, (unmet.get(dependant) ?? 0) - 1);
      if (unmet.get(dependant) === 0) order.push(dependant);
    }
  }
  return order;
}

/** One cycle, as `[a, b, a]`. */
export function findCycle(stories: readonly Node[]): string[] | undefined {
  const stuck = new Map(stories.map((story) => [story.id, story]));
  for (const { id } of inOrder(stories)) stuck.delete(id);
  const path = new Set<string>();
  let [id] = stuck.keys();
  while (id !== undefined && !path.has(id)) {
    path.add(id);
    id = stuck.get(id)?.dependsOn.find((next) => stuck.has(next));
  }
  return id === undefined ? undefined : [...[...path].slice([...path].indexOf(id)), id];
}

/** For each story, the length of the longest chain that starts with it. */
function chainLengths(stories: readonly Node[]): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const { id, dependsOn } of inOrder(stories).reverse()) {
    const length = lengths.get(id) ?? 1;
    lengths.set(id, length);
    for (const earlier of dependsOn) lengths.set(earlier, Math.max(lengths.get(earlier) ?? 1, length + 1));
  }
  return lengths;
}

/** Where a plan marks its independent stories, only a run of those may go side by side. */
function mayRunTogether(ready: readonly StoryRecord[], open: readonly StoryRecord[]): readonly StoryRecord[] {
  const [first] = ready;
  if (!first || open.every((story) => story.independent === undefined)) return ready;
  const rest = open.slice(open.indexOf(first));
  const barrier = rest.findIndex((story) => !story.independent);
  const run = new Set(barrier === -1 ? rest : rest.slice(0, Math.max(barrier, 1)));
  return ready.filter((story) => run.has(story));
}

/** Open stories whose dependencies are done, in the order to start them. */
export function readyStories(stories: readonly StoryRecord[], { parallel }: { parallel: boolean }): StoryRecord[] {
  const done = new Set(stories.filter((story) => story.state === 'done').map((story) => story.id));
  const open = stories.filter((story) => restingState(story) === 'open');
  const ready = open.filter((story) => story.dependsOn.every((id) => done.has(id)));
  const rank = (story: StoryRecord) => story.priority ?? Number.MAX_SAFE_INTEGER;
  if (!parallel) return ready.sort((a, b) => rank(a) - rank(b));
  const chains = chainLengths(open);
  const chain = (story: StoryRecord) => chains.get(story.id) ?? 1;
  return mayRunTogether(ready, open).toSorted((a, b) => chain(b) - chain(a) || rank(a) - rank(b));
}

export const dependantsOf = <T extends Node>(stories: readonly T[], id: string): T[] =>
  stories.filter((story) => story.dependsOn.includes(id));
