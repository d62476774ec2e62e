import type { Plan, Story } from './plan.ts';

/** The same story in another version of its plan. Ids are reused and positions shift, so the title decides. */
export function sameStory(plan: Plan | undefined, { id, title }: Pick<Story, 'id' | 'title'>): Story | undefined {
  const namesakes = plan?.stories.filter((story) => story.title === title) ?? [];
  return namesakes.find((story) => story.id === id) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

export const sameBytes = (a: Uint8Array | undefined, b: Uint8Array | undefined): boolean =>
  a === b || (a !== undefined && a.length === b?.length && a.every((byte, i) => byte === b[i]));

/** The user may have reworded a title, but an id that now names other work says nothing. */
function reworded(plan: Plan, { id, criteria }: Story): Story | undefined {
  const namesake = plan.stories.find((story) => story.id === id);
  return criteria.length > 0 && namesake?.criteria.join() === criteria.join() ? namesake : undefined;
}

function withStory(plan: Plan, { id, idKind, title, description, criteria, priority }: Story): Plan {
  const keepsId = idKind !== 'position' && !plan.stories.some((story) => story.id === id);
  return plan.add({ id: keepsId ? id : undefined, title, description, criteria, priority });
}

/** The user's plan, with what was finished and added in the run's copy since both were `base`. */
export function carryOver(users: Plan, runs: Plan, base: Plan | undefined): Plan {
  if (sameBytes(users.bytes, base?.bytes)) return runs;
  if (users.branchName !== runs.branchName) return users;
  const added = runs.stories.filter((story) => base && !sameStory(base, story) && !sameStory(users, story));
  const plan = added.reduce(withStory, users);
  const finished = runs.stories.flatMap((story) => {
    const earlier = sameStory(base, story);
    const own = sameStory(plan, story) ?? (earlier && reworded(plan, story));
    return own?.state === 'open' && story.state === 'done' && earlier?.state !== 'done' ? own.id : [];
  });
  return plan.mark([...new Set(finished)], 'done');
}
