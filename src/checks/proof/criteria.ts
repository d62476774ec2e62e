// What stands behind each of a story's criteria.
import { asksForBrowser, citedCheck, type Seen } from '../../core/browser.ts';
import type { Gate } from '../../core/gate.ts';
import type { Citation, Criterion } from '../../core/proof.ts';

const KINDS = {
  typecheck: /type[- ]?check\w*|types|tsc|mypy|pyright/,
  lint: /\w*lint\w*|clippy|ruff/,
  test: /tests?(?: suite)?|specs?|pytest/,
  build: /builds?|compiles?/,
};
const FILLER =
  /\b(?:all|the|and|existing|still|must|should|pass(?:es|ing)?|succeeds?|(?:is|are) (?:green|clean)|exits? (?:with )?0|with(?:out| no) (?:errors|warnings)|successfully|cleanly|(?:npm|pnpm|yarn|cargo|go|make)(?: run)?|unit|code|project|checks?|gates?)\b/g;

/** The gates that a criterion only restates, as in "Typecheck passes". Empty where the project lacks one of them. */
function restatedGates(text: string, gates: readonly Gate[]): Gate[] | undefined {
  const quoted = gates.filter(({ command }) => text.includes(command));
  let rest = quoted.reduce((left, { command }) => left.replace(command, ' '), text).toLowerCase();
  const named = Object.entries(KINDS).flatMap(([name, words]) => {
    const without = rest.replace(new RegExp(`\\b(?:${words.source})\\b`, 'g'), ' ');
    const isNamed = without !== rest;
    rest = without;
    const isIt = (gate: Gate) =>
      gate.name === name || new RegExp(`\\b(?:${words.source})\\b`).test(`${gate.name} ${gate.command}`);
    return isNamed ? [gates.find(isIt)] : [];
  });
  if (quoted.length + named.length === 0 || /[\p{L}\d]/u.test(rest.replace(FILLER, ''))) return undefined;
  return named.includes(undefined) ? [] : [...quoted, ...named.filter((gate) => gate !== undefined)];
}

/** The name in `test: NAME`. */
export const citedTest = ({ text }: Citation): string | undefined => /^tests?:\s*(.+)$/is.exec(text)?.[1];

export interface Showing {
  /** The green ones. */
  gates: readonly Gate[];
  citations: readonly Citation[];
  /** The `verify` commands that fail without the work. */
  verified: readonly Gate[];
  /** Whether a test of this name has run and passed. */
  hasPassed(name: string): boolean;
  seen?: Seen;
  /** The evidence as a whole, where there is any. */
  whole?: string;
}

export function judgeCriteria(
  texts: readonly string[],
  { gates, citations, verified, hasPassed, seen, whole }: Showing,
): Criterion[] {
  const restated = texts.map((text) => restatedGates(text, gates));
  const isAlone = texts.filter((text, index) => !restated[index] && !asksForBrowser(text)).length === 1;
  const looked = seen?.evidence.length ? `browser: ${seen.evidence.join(', ')}` : undefined;

  function shownBy(citation: Citation): string | undefined {
    const [test, check] = [citedTest(citation), citedCheck(citation)];
    if (check) return seen?.passed.includes(check) ? `browser: ${check}` : undefined;
    if (test) return hasPassed(test) || test.split(/[;,] /).every(hasPassed) ? `test: ${test}` : undefined;
    const [isVerify, command = ''] = /^verify\b[:\s`]*(.*?)`?$/is.exec(citation.text) ?? [];
    const gate = isVerify ? verified.find((one) => one.command.includes(command)) : undefined;
    return gate && `verify: ${gate.command}`;
  }

  return texts.map((text, index): Criterion => {
    const own = citations.filter(({ criterion }) => criterion === index + 1);
    const cited = (whole ?? looked) && own.map(shownBy).find(Boolean);
    const byGates = restated[index]?.map(({ name }) => name).join(', ');
    // A citation that is false is not made good by the lack of rivals.
    const needsNone = isAlone && !own.some((one) => citedTest(one) ?? citedCheck(one));
    const byEvidence = asksForBrowser(text) ? looked : (cited ?? (needsNone ? (whole ?? looked) : undefined));
    const by = restated[index] ? byGates && `gate: ${byGates}` : byEvidence;
    return by ? { text, state: 'shown', by } : { text, state: 'not-shown' };
  });
}
