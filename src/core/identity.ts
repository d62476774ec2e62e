// The one rule for which story of a changed plan is which. Ids are reused, positions shift and titles get reworded.
import { groupBy } from './objects.ts';

/** As much of a story as it takes to know it again. */
export interface Identity {
  id: string;
  title: string;
  /** Of its description and criteria. Empty where they say nothing, and absent in older records. */
  digest?: string;
}

export const identityOf = ({ id, title, digest }: Identity): Identity => ({ id, title, digest });

/** Every story has these criteria, and they say nothing about this one. */
export const BOILERPLATE =
  /^(?:all )?(?:the )?(?:typecheck|type check|lint|tests?|build)(?:s|ing)? (?:pass(?:es)?|succeeds)\.?$/i;

/** FNV-1a, as the core has no `node:crypto`. */
export function digestOf({ description = '', criteria }: { description?: string; criteria: string[] }): string {
  const text = [description, ...criteria.filter((one) => !BOILERPLATE.test(one))].join('').replace(/\s+/g, '');
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return text && (hash >>> 0).toString(36);
}

/** `US-1a` is a part of `US-1`, and `US-10` is not. */
export const isPart = (id: string, whole: string): boolean =>
  id.startsWith(whole) && /^\D/.test(id.slice(whole.length));

/** A number is a position, or is renumbered like one. */
export const hasName = ({ id }: Identity): boolean => !/^\d+$/.test(id);
const textsDiffer = (a: Identity, b: Identity) => Boolean(a.digest && b.digest && a.digest !== b.digest);

/** The share of the shorter title's words that the other has too. */
function likeness(a: Identity, b: Identity): number {
  const wordsOf = ({ title }: Identity) => new Set(title.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  return [...ours].filter((word) => theirs.has(word)).length / Math.min(ours.size, theirs.size);
}

/** For each story of `before` that is still there, what it has become. The surest evidence is used first. */
export function pairStories<A extends Identity, B extends Identity>(
  before: readonly A[],
  after: readonly B[],
): Map<A, B> {
  const pairs = new Map<A, B>();
  /** Twins pair up in their order, and only where none has come or gone. */
  function pairBy(keyOf: (story: Identity) => string | undefined, fits: (old: A, now: B) => boolean = () => true) {
    const taken = new Set(pairs.values());
    const candidates = groupBy(after, (story) => (taken.has(story) ? undefined : keyOf(story)));
    for (const [key, olds] of groupBy(before, (story) => (pairs.has(story) ? undefined : keyOf(story)))) {
      const nows = candidates.get(key) ?? [];
      for (const [at, old] of olds.entries()) {
        const now = nows[at];
        if (now && nows.length === olds.length && fits(old, now)) pairs.set(old, now);
      }
    }
  }

  pairBy((story) => (hasName(story) ? `${story.id}\n${story.title}` : undefined));
  pairBy(({ title, digest = '' }) => `${title}\n${digest}`);
  pairBy(({ title }) => title);
  pairBy(({ id, title }) => `${id}\n${title}`);
  if (pairs.size === before.length) return pairs;

  const groups = [before, after].map((stories) => groupBy<Identity>(stories, ({ digest }) => digest || undefined));
  pairBy(({ digest = '' }) => (groups.every((side) => side.get(digest)?.length === 1) ? digest : undefined));
  if (before.length === 1 && after.length === 1) {
    pairBy(
      ({ id }) => id,
      (old, now) => likeness(old, now) === 1,
    );
  }
  // With less than half in common it is another plan, in which ids, places and a title alone say nothing.
  if (pairs.size * 2 < Math.min(before.length, after.length))
    return new Map([...pairs].filter(([old, now]) => !textsDiffer(old, now)));

  const places = new Map([...placesIn(before, [...pairs.keys()]), ...placesIn(after, [...pairs.values()])]);
  pairBy(
    (story) => (hasName(story) ? `id ${story.id}` : places.get(story)),
    (old, now) => likeness(old, now) >= 0.5 || (hasName(old) && !textsDiffer(old, now)),
  );
  return pairs;
}

/** For each story, the nearest of `paired` above it. */
function placesIn(stories: readonly Identity[], paired: readonly Identity[]): [Identity, string][] {
  const numbers = new Map(paired.map((story, at) => [story, at]));
  let above = -1;
  return stories.map((story) => {
    above = numbers.get(story) ?? above;
    return [story, `after ${above}`];
  });
}

/** By old id, the id now. */
export const newIds = (before: readonly Identity[], after: readonly Identity[]): Map<string, string> =>
  new Map([...pairStories(before, after)].map(([old, now]) => [old.id, now.id]));

/** For one story whose plan is not at hand. Without its neighbours, only its title can tell. */
export function sameStory<T extends Identity>(plan: { stories: readonly T[] } | undefined, { id, title }: Identity) {
  const namesakes = plan?.stories.filter((story) => story.title === title) ?? [];
  return namesakes.find((story) => story.id === id) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}
