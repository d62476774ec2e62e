import type { Plan, Story } from './plan.ts';

/** The same story in another version of its plan. Ids are reused and positions shift, so the title decides. */
export function sameStory(plan: Plan | undefined, { id, title }: Pick<Story, 'id' | 'title'>): Story | undefined {
  const namesakes = plan?.stories.filter((story) => story.title === title) ?? [];
  return namesakes.find((story) => story.id === id) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

export const sameBytes = (a: Uint8Array | undefined, b: Uint8Array | undefined): boolean =>
  a === b || (a !== undefined && a.length === b?.length && a.every((byte, i) => byte === b[i]));

/** The user's plan, with what was finished and added in the run's copy since both were `base`. */
export function carryOver(users: Plan, runs: Plan, base: Plan | undefined): Plan {
  if (sameBytes(users.bytes, base?.bytes)) return runs;
  if (users.branchName !== runs.branchName) return users;
  let plan = users;
  for (const story of runs.stories) {
    const earlier = sameStory(base, story);
    const byId = plan.stories.find(({ id }) => id === story.id);
    // The user may have reworded a title, but an id that now names other work says nothing.
    const reworded =
      earlier && byId?.criteria.length && byId.criteria.join() === story.criteria.join() ? byId : undefined;
    let own = sameStory(plan, story) ?? reworded;
    if (!own && base && !earlier) {
      const { title, description, criteria, priority } = story;
      plan = plan.add({
        id: byId || story.idKind === 'position' ? undefined : story.id,
        title,
        description,
        criteria,
        priority,
      });
      own = sameStory(plan, story);
    }
    if (own?.state === 'open' && story.state === 'done' && earlier?.state !== 'done') plan = plan.mark(own.id, 'done');
  }
  return plan;
}
