import { isSubsequence, keepsAll, keepsSubject, strengthOf, termsOf } from './assertions.ts';
import type { Proof } from './proofs.ts';
import type { Source, Unit } from './source.ts';
import { isLiteral, isName } from './tokens.ts';
import { LOCAL } from './variables.ts';

/** One way in which the tests prove less. `what` completes "2 tests ..." or "2 assertions ...". */
export interface Loss {
  was: Proof;
  now?: Proof;
  noun: string;
  what: string;
}

/** Each proof is tried against this many others at most, which keeps the cost linear. */
const MAX_CANDIDATES = 20;

function cached<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const values = new WeakMap<K, V>();
  return (key) => values.get(key) ?? (values.set(key, compute(key)).get(key) as V);
}

const strength = cached((proof: Proof) => (proof.kind === 'assertion' ? strengthOf(proof.written) : 3));
const callsIn = cached(({ tokens }: Source) => new Set(tokens.filter((_, at) => tokens[at + 1] === '(')));
const wordsIn = cached(({ tokens }: Source) =>
  cached(({ statement: { from, to } }: Unit) => new Set(tokens.slice(from, to))),
);
const uses = ({ source, unit }: Proof, name = '') => wordsIn(source)(unit).has(name);

/** A name was renamed if the test no longer has it, and did not have the new one. */
const renames = (was: Proof, now: Proof) => (old: string, name: string) =>
  !uses(now, old) && !uses(was, name) && !callsIn(now.source).has(old);

function newObstacles(was: Proof, now: Proof): string[] {
  const old = [...was.obstacles];
  return now.obstacles.flatMap(({ what, tokens }) => {
    const isKept = (one: string[]) =>
      one.join() === tokens.join() ||
      (termsOf(one).length === termsOf(tokens).length && keepsAll(one, tokens, renames(was, now)));
    const at = old.findIndex((one) => one.what === what && isKept(one.tokens));
    return at >= 0 && old.splice(at, 1) ? [] : what;
  });
}

function isAsGood(was: Proof, now: Proof): boolean {
  if (was.kind !== 'statement' && (was.kind !== now.kind || strength(now) < strength(was))) return false;
  if (now.written.length > 4 * was.spelledOut.length + 200 || was.written.length > 4 * now.spelledOut.length + 200)
    return false;
  const keeps = strength(now) > strength(was) && strength(was) > 0 ? keepsSubject : keepsAll;
  const isSpelledOut = was.spelledOut !== was.tokens || now.spelledOut !== now.tokens;
  return (
    keeps(was.tokens, now.tokens, renames(was, now)) ||
    (isSpelledOut && keeps(was.spelledOut, now.spelledOut, renames(was, now)))
  );
}

/** How a proof that reads the same has come to be about something else. */
function newInputs(was: Proof, now: Proof): string[] {
  if (now.spelledOut === now.written) return [];
  const localsIn = ({ spelledOut }: Proof) => spelledOut.filter((_, at) => spelledOut[at + 1] === LOCAL);
  const [names, locals] = [new Set(was.spelledOut), new Set(localsIn(was))];
  const isFake = localsIn(now).some((name) => names.has(name) && !locals.has(name));
  if (isFake && was.source.path === now.source.path) return ['given a stand-in for imported code'];
  if (was.spelledOut.filter(isName).join() !== now.spelledOut.filter(isName).join()) return [];
  return isSubsequence(was.spelledOut.filter(isLiteral), now.spelledOut.filter(isLiteral))
    ? []
    : ['given other values'];
}

const placeOf = ({ source, unit, kind }: Proof) => `${source.path} ${unit.name} ${kind}`;
const spellingOf = ({ kind, spelledOut }: Proof) => `${kind === 'test case'} ${spelledOut.join('\0')}`;
const valuesOf = ({ tokens }: Proof) => tokens.filter(isLiteral).join('\0');

/** What became of each proof of `before`, wherever it has moved, and what was lost on the way. */
export function compare(before: Proof[], after: Proof[], sources: Source[]) {
  const [heirs, replacements] = [new Map<Proof, Proof>(), new Map<Proof, Proof>()];
  const tests = new Set(sources.flatMap((source) => [...source.tests]));
  const asserting = new Set(before.filter(({ kind }) => kind === 'assertion').map(({ unit }) => unit));
  let open = before.filter(
    ({ kind, unit }) => kind !== 'statement' || (/test|script/.test(unit.kind) && !asserting.has(unit)),
  );
  const free = new Set(after.toReversed());

  /** Gives each open proof the first free one that has the same key and that fits, if possible an unhindered one. */
  function match(keyOf: (proof: Proof) => string, fits = (_: Proof, _now: Proof) => true, into = heirs) {
    const groups = new Map<string, Proof[]>();
    for (const now of open.length > 0 ? free : []) {
      const key = keyOf(now);
      if (!groups.get(key)?.push(now)) groups.set(key, [now]);
    }
    open = open.filter((was) => {
      const group = groups.get(keyOf(was)) ?? [];
      const near = group.slice(-MAX_CANDIDATES);
      const isClear = (now: Proof) => fits(was, now) && newObstacles(was, now).length === 0;
      const now = near.findLast(isClear) ?? near.findLast((one) => fits(was, one));
      if (now) group.splice(group.lastIndexOf(now), 1);
      return !(now && into.set(was, now) && free.delete(now));
    });
  }

  // While a test is still there, only the very same assertion may leave it for another.
  const isGone = ({ unit }: Proof) => unit.kind === 'test' && !tests.has(unit.name);
  const mayMove = (was: Proof, now: Proof) =>
    was.unit.kind !== 'test' || isGone(was) || was.unit.name === now.unit.name;
  const movesWell = (was: Proof, now: Proof) => mayMove(was, now) && isAsGood(was, now);
  match((proof) => placeOf(proof) + spellingOf(proof));
  match(spellingOf);
  match((proof) => spellingOf({ ...proof, spelledOut: proof.tokens }), mayMove);
  match((proof) => placeOf(proof) + valuesOf(proof), isAsGood);
  match(placeOf, isAsGood);
  match(valuesOf, movesWell);
  match(({ kind }) => kind, movesWell);
  match(({ unit }) => unit.name, isAsGood);

  const others = open.length > 0 ? after : [];
  const successors = new Map(others.map((now) => [`${now.source.path} ${now.unit.name}`, now]));
  const shared = new Map(
    others.filter(({ unit }) => unit.kind === 'helper').map((now) => [spellingOf(now), now.unit.name]),
  );
  const improved = new Set(
    [...free].filter((now) => now.kind === 'assertion' && strength(now) > 0).map((now) => now.source.path),
  );
  const lost = open.filter((was) => {
    const [now, callee = ''] = [successors.get(`${was.source.path} ${was.unit.name}`), termsOf(was.written)[0]];
    // Several tests may come to share one helper. Where a helper is gone, its own assertions tell what was lost.
    if (now && uses(now, shared.get(spellingOf(was)))) return false;
    if (now && was.kind === 'assertion' && was.source.helpers.has(callee) && !callsIn(now.source).has(callee))
      return false;
    // An assertion about literals alone may be a placeholder, which is free to make way for a real one.
    return !(improved.has(was.source.path) && strength(was) === 0);
  });
  open = lost;
  match(placeOf, undefined, replacements);
  const losses = lost.map((was): Loss => {
    const now = replacements.get(was);
    if (!now) return isGone(was) ? { was, noun: 'test', what: 'deleted' } : { was, noun: was.kind, what: 'removed' };
    const what = strength(now) >= strength(was) ? 'changed' : strength(now) > 0 ? 'loosened' : 'made trivial';
    return { was, now, noun: was.kind, what };
  });
  for (const [was, now] of heirs) {
    const found = [...newObstacles(was, now), ...newInputs(was, now)];
    const isDeleted = isGone(was) && found.some((what) => what.endsWith('nothing calls'));
    for (const what of isDeleted ? ['deleted'] : found) losses.push({ was, now, noun: 'test', what });
  }
  return { losses, heirs };
}
