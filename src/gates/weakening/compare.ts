import { type Assertion, isAsGood, likeness, overlap } from './assertions.ts';
import type { Unit } from './outline.ts';

/** One way in which one test proves less. `what` completes "2 tests ..." or "2 assertions ...". */
export interface Loss {
  unit: Unit;
  noun: 'test' | 'assertion' | 'test case';
  what: string;
}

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
const RENAMED_ABOVE = 0.7;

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
      if (identity !== undefined) index.set(unit.kind + identity, [...(index.get(unit.kind + identity) ?? []), unit]);
    }
    for (const was of unpaired()) join(was, index.get(was.kind + identify(was))?.shift());
  }
  for (const was of unpaired()) {
    const score = (now: Unit) => Math.max(overlap(bodyOf(was), bodyOf(now)), overlap(keysOf(was), keysOf(now)) * 2);
    const scored = [...free].filter(({ kind }) => kind === was.kind).map((now) => ({ now, score: score(now) }));
    const [best] = scored.sort((a, b) => b.score - a.score);
    if (best && best.score >= RENAMED_ABOVE) join(was, best.now);
  }
  return pairs;
}

function take<T>(items: T[], matches: (item: T) => boolean): T | undefined {
  const at = items.findIndex(matches);
  return at < 0 ? undefined : items.splice(at, 1)[0];
}

const newSwitches = (was: Unit, now: Unit): string[] => {
  const old = [...was.switches];
  return [...new Set(now.switches.filter((what) => !take(old, (each) => each === what)))];
};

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

/** What the tests of `before` proved and those of `after` do not, wherever they have moved. */
export function compareUnits(before: Unit[], after: Unit[]): { losses: Loss[]; pairs: Map<Unit, Unit> } {
  const pairs = pair(before, after);
  const gained = new Map(after.map((unit) => [unit, [...unit.assertions]]));
  const gainedBy = (unit?: Unit) => (unit && gained.get(unit)) ?? [];
  const lost = new Map<Unit, Assertion[]>();
  for (const was of before) {
    const own = gainedBy(pairs.get(was));
    lost.set(
      was,
      was.assertions.filter(({ key, strength }) => !take(own, (each) => each.key === key) && strength > 0),
    );
  }

  const losses: Loss[] = [];
  for (const was of before) {
    const now = pairs.get(was);
    const names = new Set(now?.tokens);
    const isCalled = (unit: Unit) => unit.kind === 'helper' && names.has(unit.name);
    const hasMoved = ({ key, kind }: Assertion) =>
      after.some((home) => {
        const runs = was.kind !== 'test' || home.kind === 'test' || kind === 'case' || isCalled(home);
        // Several tests may come to share one helper.
        const there = isCalled(home) ? [...home.assertions] : gainedBy(home);
        return (
          runs &&
          there.some((each) => each.key === key) &&
          newSwitches(was, home).length === 0 &&
          take(there, (each) => each.key === key)
        );
      });
    const missing = (lost.get(was) ?? [])
      .filter((assertion) => !hasMoved(assertion))
      .filter((assertion) => !take(gainedBy(now), (each) => isAsGood(assertion, each, names)));

    const wasRunning = !was.switches.includes('skipped');
    if (!now && was.kind === 'test') {
      const wasMerged = was.assertions.length > 0 && missing.length === 0;
      if (!wasMerged) losses.push({ unit: was, noun: 'test', what: 'deleted' });
      continue;
    }
    if (!wasRunning && now?.switches.includes('skipped')) continue;
    for (const assertion of missing) losses.push({ unit: was, ...describe(assertion, gainedBy(now)) });
    if (now && (was.kind === 'test' || was.assertions.length > 0)) {
      for (const what of newSwitches(was, now)) losses.push({ unit: was, noun: 'test', what });
    }
  }
  return { losses, pairs };
}
