import { digestOf, isPart, newIds } from './identity.ts';
import { groupBy } from './objects.ts';
import { fullDescription, type NewStory, outlinesOf, type Plan, type Story } from './plan.ts';

export const sameBytes = (a: Uint8Array | undefined, b: Uint8Array | undefined): boolean =>
  a === b || (a !== undefined && a.length === b?.length && a.every((byte, i) => byte === b[i]));

const idsBetween = (before: Plan | undefined, after: Plan | undefined) => newIds(outlinesOf(before), outlinesOf(after));

/** All that a story says, bar what has a meaning only in its own plan. */
function wordingOf(story: Story): NewStory {
  const { id, idKind, dependsOn, independent, state, extra, ...wording } = story;
  return { ...wording, description: fullDescription(story) };
}

/** The story's own id, where `plan` can still take it. */
export const freeIdOf = ({ id, idKind }: Story, plan: Plan) =>
  idKind !== 'position' && !plan.stories.some((story) => story.id === id) ? id : undefined;

/** Each story of `base` that `runs` has split, with its parts: the new stories that stand in its place. */
function splitsIn(runs: Plan, base: Plan): [whole: Story, parts: Story[]][] {
  const inRuns = idsBetween(base, runs);
  const [wholes, parts] = [byGap(base, inRuns), byGap(runs, new Map([...inRuns.values()].map((id) => [id, id])))];
  return [...wholes].flatMap(([gap, gone]) => {
    const come = parts.get(gap) ?? [];
    if (come.length < gone.length * 2) return [];
    const named = gone.map(({ id, title }) =>
      come.findIndex((part) => isPart(part.id, id) || part.description?.includes(`of "${title}"`)),
    );
    // Without names to go by, only the order matters.
    const areInOrder = named.every((start, at) => start > (named[at - 1] ?? -1));
    const starts = gone.map((_, at) => (areInOrder && at > 0 ? named[at] : at * 2));
    return gone.map((whole, at): [Story, Story[]] => [whole, come.slice(starts[at], starts[at + 1])]);
  });
}

/** The stories that `kept` lacks, by what it has for the nearest story above. */
function byGap({ stories }: Plan, kept: ReadonlyMap<string, string>): Map<string, Story[]> {
  let above = '';
  return groupBy(stories, ({ id }) => {
    above = kept.get(id) ?? above;
    return kept.has(id) ? undefined : `after ${above}`;
  });
}

/** A story that the user has reworded since stays as they have it. */
function withSplitsOf(users: Plan, runs: Plan, base: Plan): Plan {
  const inUsers = idsBetween(base, users);
  const due = splitsIn(runs, base).flatMap(([whole, parts]) => {
    const at = users.stories.findIndex(({ id }) => id === inUsers.get(whole.id));
    const own = users.stories[at];
    return own && digestOf(own) === digestOf(whole) ? { at, parts } : [];
  });
  // From the end, so that the places of those still to do stay as they are.
  return due
    .sort((a, b) => b.at - a.at)
    .reduce((plan, { at, parts }) => {
      const whole = plan.stories[at]?.id ?? '';
      const bare = parts.map((part) => ({ ...wordingOf(part), id: freeIdOf(part, plan) }));
      const placed = plan.split(whole, bare).stories.slice(at);
      const ids = new Map(parts.map(({ id }, offset) => [id, placed[offset]?.id]));
      const dependenciesOf = (offset: number) => parts[offset]?.dependsOn.flatMap((id) => ids.get(id) ?? []);
      return plan.split(
        whole,
        bare.map((part, offset) => ({ ...part, dependsOn: dependenciesOf(offset) })),
      );
    }, users);
}

/** The user's plan, with what was finished and added in the run's copy since both were `base`. */
export function carryOver(users: Plan, runs: Plan, base: Plan | undefined): Plan {
  if (sameBytes(users.bytes, base?.bytes)) return runs;
  return users.branchName === runs.branchName ? withProgressOf(users, runs, base) : users;
}

/** `users`, with the stories that `runs` has finished, reopened, split or added since `base`, and no other change. */
export function withProgressOf(users: Plan, runs: Plan, base: Plan | undefined): Plan {
  let plan = base ? withSplitsOf(users, runs, base) : users;
  const [inBase, inUsers] = [idsBetween(runs, base), idsBetween(runs, plan)];
  for (const story of runs.stories.filter(({ id }) => base && !inBase.has(id) && !inUsers.has(id))) {
    const dependsOn = story.dependsOn.flatMap((id) => inUsers.get(id) ?? []);
    plan = plan.add({ ...wordingOf(story), id: freeIdOf(story, plan), dependsOn });
    inUsers.set(story.id, plan.stories.at(-1)?.id ?? story.id);
  }
  const stateIn = (of: Plan | undefined, id: string | undefined) => of?.stories.find((one) => one.id === id)?.state;
  const moved = (from: Story['state'], to: Story['state']) =>
    runs.stories
      .filter(({ id, state }) => state === to && (stateIn(base, inBase.get(id)) === 'done') === (from === 'done'))
      .flatMap(({ id }) => inUsers.get(id) ?? [])
      .filter((id) => stateIn(plan, id) === from);
  return plan.mark(moved('open', 'done'), 'done').mark(moved('done', 'open'), 'open');
}
