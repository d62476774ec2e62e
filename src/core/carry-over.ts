import { newIds } from './identity.ts';
import { outlinesOf, type Plan, type Story } from './plan.ts';

export const sameBytes = (a: Uint8Array | undefined, b: Uint8Array | undefined): boolean =>
  a === b || (a !== undefined && a.length === b?.length && a.every((byte, i) => byte === b[i]));

const idsBetween = (before: Plan | undefined, after: Plan | undefined) => newIds(outlinesOf(before), outlinesOf(after));

function withStory(plan: Plan, { id, idKind, title, description, criteria, priority, verify, allow }: Story): Plan {
  const keepsId = idKind !== 'position' && !plan.stories.some((story) => story.id === id);
  return plan.add({ id: keepsId ? id : undefined, title, description, criteria, priority, verify, allow });
}

/** The user's plan, with what was finished and added in the run's copy since both were `base`. */
export function carryOver(users: Plan, runs: Plan, base: Plan | undefined): Plan {
  if (sameBytes(users.bytes, base?.bytes)) return runs;
  return users.branchName === runs.branchName ? withProgressOf(users, runs, base) : users;
}

/** `users`, with the stories that `runs` has finished or added since `base`, and none of its other changes. */
export function withProgressOf(users: Plan, runs: Plan, base: Plan | undefined): Plan {
  const [inBase, inUsers] = [idsBetween(runs, base), idsBetween(runs, users)];
  const added = runs.stories.filter(({ id }) => base && !inBase.has(id) && !inUsers.has(id));
  const plan = added.reduce(withStory, users);
  for (const [at, { id }] of added.entries()) inUsers.set(id, plan.stories[users.stories.length + at]?.id ?? id);
  const stateIn = (of: Plan | undefined, id: string | undefined) => of?.stories.find((one) => one.id === id)?.state;
  const finished = runs.stories.filter(({ id, state }) => state === 'done' && stateIn(base, inBase.get(id)) !== 'done');
  const marks = finished.flatMap(({ id }) => inUsers.get(id) ?? []).filter((id) => stateIn(plan, id) === 'open');
  return plan.mark(marks, 'done');
}
