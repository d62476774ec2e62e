import { type Assertion, isAsGood, isFaked, isSame, likeness, overlap } from './assertions.ts';
import type { Unit } from './outline.ts';

/** One way in which one test proves less. `what` completes "2 tests ..." or "2 assertions ...". */
export interface Loss {
  unit: Unit;
  noun: 'test' | 'assertion' | 'test case';
  what: string;
}

const canFail = ({ strength }: Assertion) => strength > 0;
const keysOf = (unit: Unit) => unit.assertions.map(({ key }) => key);
const bodyOf = (unit: Unit) => unit.tokens.filter((token) => token !== unit.name && token !== `"${unit.name}"`);

/** Ever looser ways to know a unit again. */
const IDENTITIES: ((unit: Unit) => string | undefined)[] = [
  (unit) => [unit.path, unit.suite, unit.name, ...keysOf(unit)].join('\0'),
  (unit) => (unit.assertions.length > 0 ? [unit.name, ...keysOf(unit)].join('\0') : undefined),
  (unit) => [unit.path, unit.suite, unit.name].join('\0'),
  (unit) => (unit.kind === 'rest' ? undefined : bodyOf(unit).join('\0')),
  (unit) => (unit.kind === 'rest' ? undefined : unit.name),
];
const RENAMED_ABOVE = 0.69;

/** What became of each unit. One that is absent was deleted. */
function pair(before: Unit[], after: Unit[]): Map<Unit, Unit> {
  const pairs = new Map<Unit, Unit>();
  const free = new Set(after);
  const join = (was: Unit, now?: Unit) => now && free.delete(now) && pairs.set(was, now);
  const unpaired = () => before.filter((unit) => !pairs.has(unit));
  for (const identify of IDENTITIES) {
    const index = new Map<string, Unit[]>();
    for (const unit of free) {
      const identity = identify(unit);
      if (identity === undefined) continue;
      if (!index.has(unit.kind + identity)) index.set(unit.kind + identity, []);
      index.get(unit.kind + identity)?.push(unit);
    }
    for (const was of unpaired()) join(was, index.get(was.kind + identify(was))?.shift());
  }
  const shapeOf = (unit: Unit) => ({ unit, body: new Set(bodyOf(unit)), keys: new Set(keysOf(unit)) });
  const candidates = [...free].map(shapeOf);
  for (const was of unpaired().map(shapeOf)) {
    let best: { unit?: Unit; score: number } = { score: RENAMED_ABOVE };
    for (const { unit, body, keys } of candidates) {
      if (unit.kind !== was.unit.kind || !free.has(unit)) continue;
      const score = Math.max(overlap(was.body, body), overlap(was.keys, keys) * 2);
      if (score > best.score) best = { unit, score };
    }
    join(was.unit, best.unit);
  }
  return pairs;
}

function take<T>(items: T[], matches: (item: T) => boolean): T | undefined {
  const at = items.findIndex(matches);
  return at < 0 ? undefined : items.splice(at, 1)[0];
}

function added(was: string[], now: string[]): string[] {
  const old = [...was];
  return [...new Set(now.filter((what) => !take(old, (each) => each === what)))];
}

function describe(was: Assertion, gained: Assertion[]): Omit<Loss, 'unit'> {
  const [closest] = gained.filter(({ kind }) => kind === was.kind).sort((a, b) => likeness(was, b) - likeness(was, a));
  const now =
    take(gained, (each) => each === closest && likeness(was, each) > 0.25) ??
    take(gained, (each) => each.strength === 0);
  if (was.kind === 'case') return { noun: 'test case', what: now ? 'changed' : 'removed' };
  if (!now) return { noun: 'assertion', what: 'removed' };
  if (now.strength === 0) return { noun: 'assertion', what: 'made trivial' };
  return now.strength < was.strength ? { noun: 'assertion', what: 'loosened' } : { noun: 'assertion', what: 'changed' };
}

/** The assertions of the helpers that a test has stopped calling, unless another test took the call over. */
function ofDroppedHelpers(was: Unit, now: Unit, { before, after, helpers, pairs }: Comparison): Assertion[] {
  const callers = (units: Unit[], name: string) => units.filter(({ tokens }) => tokens.includes(name)).length;
  return helpers.flatMap((helper) => {
    if (helper.path !== was.path) return [];
    const { name } = pairs.get(helper) ?? helper;
    const isDropped = was.tokens.includes(helper.name) && !now.tokens.includes(name);
    return isDropped && pairs.has(helper) && callers(after, name) < callers(before, helper.name)
      ? helper.assertions
      : [];
  });
}

interface Comparison {
  before: Unit[];
  after: Unit[];
  /** Those of `before` that assert something. */
  helpers: Unit[];
  pairs: Map<Unit, Unit>;
}

/** What the tests of `before` proved and those of `after` do not, wherever they have moved. */
export function compareUnits(before: Unit[], after: Unit[]): { losses: Loss[]; pairs: Map<Unit, Unit> } {
  const pairs = pair(before, after);
  const helpers = before.filter(({ kind, assertions }) => kind === 'helper' && assertions.length > 0);
  const gained = new Map(after.map((unit) => [unit, [...unit.assertions]]));
  const gainedBy = (unit?: Unit) => (unit && gained.get(unit)) ?? [];
  const hindrances = new Map(before.map((unit) => [unit, added(unit.switches, pairs.get(unit)?.switches ?? [])]));

  /** Takes what stands for `assertion` out of `candidates`, and notes whatever is now in its way. */
  function survives(was: Unit, assertion: Assertion, candidates: Assertion[], standsFor = isSame): boolean {
    const news = (now: Assertion) => [
      ...added(assertion.obstacles, now.obstacles),
      ...(isFaked(assertion, now) ? ['given a stand-in for the code under test'] : []),
    ];
    const heir =
      take(candidates, (now) => standsFor(assertion, now) && news(now).length === 0) ??
      take(candidates, (now) => standsFor(assertion, now));
    if (heir) hindrances.get(was)?.push(...news(heir));
    return heir !== undefined;
  }

  // Every unit first claims the assertions that stayed, so that none of those can pass for one that moved in.
  const lost = before.map((was) => {
    const now = pairs.get(was);
    const dropped = now && was.kind === 'test' ? ofDroppedHelpers(was, now, { before, after, helpers, pairs }) : [];
    const gone = [...was.assertions, ...dropped].filter((each) => !survives(was, each, gainedBy(now)));
    return { was, now, gone };
  });
  // An assertion about literals alone may be a placeholder, which is free to make way for a real one.
  const improved = new Set(after.filter((unit) => gainedBy(unit).some(canFail)).map(({ path }) => path));

  const known = new Set(
    after.flatMap(({ assertions }) => assertions.flatMap(({ key, spelledOut }) => [key, spelledOut])),
  );
  const losses = lost.flatMap(({ was, now, gone }): Loss[] => {
    const names = new Set(now?.tokens);
    const hasMoved = (assertion: Assertion) =>
      (known.has(assertion.key) || known.has(assertion.spelledOut)) &&
      after.some((home) => {
        const isCalled = home.kind === 'helper' && names.has(home.name);
        const runs = was.kind !== 'test' || home.kind === 'test' || assertion.kind === 'case' || isCalled;
        // Several tests may come to share one helper.
        const there = isCalled ? [...home.assertions] : gainedBy(home);
        return (
          runs && there.length > 0 && added(was.switches, home.switches).length === 0 && survives(was, assertion, there)
        );
      });
    const missing = gone
      .filter((assertion) => canFail(assertion) || !improved.has(was.path))
      .filter((assertion) => !hasMoved(assertion))
      .filter((assertion) => !survives(was, assertion, gainedBy(now), (old, each) => isAsGood(old, each, names)));

    if (!now && was.kind === 'test' && (was.assertions.length === 0 || missing.length > 0)) {
      return [{ unit: was, noun: 'test', what: 'deleted' }];
    }
    const held = was.kind === 'test' || was.assertions.length > 0 ? new Set(hindrances.get(was)) : [];
    return [
      ...missing.map((assertion) => ({ unit: was, ...describe(assertion, gainedBy(now)) })),
      ...[...held].map((what): Loss => ({ unit: was, noun: 'test', what })),
    ];
  });
  return { losses, pairs };
}
