/** A mapping of names to values, as in JSON: neither null nor a list. */
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Without the keys whose value is undefined, so that it can be spread over defaults. */
export const withoutGaps = <T extends object>(object: T): T =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;

/** Node 20 has no `Map.groupBy`. Items without a key are left out. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Among equals, the first. */
export const commonest = <Word extends string>(words: readonly Word[]): Word | undefined =>
  [...groupBy(words, String).values()].sort((a, b) => b.length - a.length)[0]?.[0];
