// How far a story's own evidence shows that it works.
import type { Finding } from './finding.ts';
import { clip, listOf, oneLine, plural } from './text.ts';

/** A changed line that the evidence does not hold in place. */
export interface Gap {
  path: string;
  line: number;
  /** The break that no test noticed, or `NEVER_RAN`, or `UNTESTED`. */
  change: string;
  /** The line's text. */
  code: string;
}

export const NEVER_RAN = 'no test runs it';
export const UNTESTED = 'no test fails without it';

export interface Criterion {
  text: string;
  state: 'shown' | 'not-shown';
  /** The test, the command or the gate that shows it. */
  by?: string;
}

export interface Proof {
  level: 'shown' | 'exempt' | 'partial' | 'none';
  criteria: Criterion[];
  unnoticed: Gap[];
  screenshots: string[];
  /** Why it falls short, where the gaps and the criteria do not say. */
  doubt?: string;
  /** What was left untried, each as a phrase. */
  notTried: string[];
  /** The evidence could not be run, so asking for more would not help. */
  couldNotRun?: boolean;
  /** How many breaks the tests noticed. */
  noticed: number;
  ms: number;
}

/** What an agent names as showing a criterion, which is counted from 1. */
export interface Citation {
  criterion: number;
  text: string;
}

export const fallsShort = ({ level }: Proof): boolean => level === 'partial' || level === 'none';

export const placeOf = ({ path, line }: Gap): string => `${path}:${line}`;

/** Everything that is missing, one line each. */
export function shortcomingsOf({ level, doubt, unnoticed, criteria }: Proof): string[] {
  const unshown = level === 'none' ? [] : criteria.filter(({ state }) => state === 'not-shown');
  return [
    ...(doubt ? [doubt] : []),
    ...unnoticed.map((gap) => `${placeOf(gap)}: ${gap.change}`),
    ...unshown.map(({ text }) => `nothing shows "${clip(oneLine(text), 100)}"`),
  ];
}

/** One phrase for what speaks for the work. */
export function describeProof({ level, noticed, notTried, criteria }: Proof): string | undefined {
  if (level !== 'shown') return undefined;
  const facts = [noticed > 0 && `${plural(noticed, 'break')} noticed`, ...notTried].filter(Boolean);
  const where = criteria.some(({ by }) => by?.startsWith('browser:')) ? 'in a browser' : 'by its tests';
  return `shown ${where}${facts.length > 0 ? ` (${facts.join('; ')})` : ''}`;
}

const FOR_REVIEWER = 'Its tests do not show all of this work, so read these places yourself, and try them if you can:';
const FOR_AGENT =
  'Only work that its tests show may land. Add tests that fail without your change, run these lines, and fail when one of them is wrong. Cite a test for each criterion.';

export function findingsOn(proof: Proof, isRequired: boolean): Finding[] {
  if (!fallsShort(proof)) return [];
  const missing = shortcomingsOf(proof);
  const places = listOf(proof.unnoticed.map(placeOf), 5);
  const summary =
    proof.level === 'none'
      ? `${proof.doubt}${places && ` (${places})`}`
      : listOf([...missing, ...proof.notTried], 5, '; ');
  return [
    {
      kind: `proof-${proof.level}`,
      consequence: isRequired ? 'fail' : 'review',
      landsWithoutVerdict: true,
      risk: proof.level === 'none' ? 'high' : 'medium',
      text: `${proof.level === 'none' ? 'not shown' : 'partly shown'}: ${summary}`,
      path: proof.unnoticed[0]?.path,
      advice: [isRequired ? FOR_AGENT : FOR_REVIEWER, ...missing.slice(0, 40).map((line) => `- ${line}`)].join('\n'),
    },
  ];
}
