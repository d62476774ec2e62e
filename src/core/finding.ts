/** What a check has to say about a piece of work. Whatever shows findings does so without knowing their kinds. */
export interface Finding {
  /** For programs, such as `tests-weakened`. */
  kind: string;
  /** The attempt fails, a reviewer has to pass the work, or the work lands and the report says this. */
  consequence: 'fail' | 'review' | 'note';
  /** One plain sentence for the user, in lower case and without a full stop. */
  text: string;
  /** How far it raises the story's risk in the report. Default: medium. */
  risk?: 'high' | 'medium' | 'low';
  path?: string;
  /** The user can let the story change `path`, with `ralph story retry --allow`. */
  isAllowable?: boolean;
  lines?: [first: number, last: number];
  /** For the agent that hears of it: the next attempt after a `fail`, else the reviewer. */
  advice?: string;
  /** Where reviews are switched off, the attempt fails. Otherwise the work would land as unproven. */
  requiresReviewer?: boolean;
  /** Only a reviewer's FAIL stops the work. Without a verdict it lands, and is not unproven for that. */
  landsWithoutVerdict?: boolean;
  /** Each has a ref or a file as its `location`. */
  attachments?: { name: string; location: string }[];
}

export const ADDED_BY_AGENT: Finding = {
  kind: 'added-by-agent',
  consequence: 'note',
  text: 'an agent added this story to the plan',
};

export const withConsequence = <T extends Finding>(findings: readonly T[], wanted: Finding['consequence']): T[] =>
  findings.filter(({ consequence }) => consequence === wanted);

/** Those of `later` that `earlier` does not have. */
export const newFindings = (earlier: readonly Finding[], later: readonly Finding[]): Finding[] =>
  later.filter(({ kind, text }) => !earlier.some((other) => other.kind === kind && other.text === text));

export function describeFinding({ text, lines, attachments = [] }: Finding): string {
  const details = [lines && `line ${lines[0]}`, ...attachments.map(({ name, location }) => `${name}: ${location}`)];
  return details.some(Boolean) ? `${text} (${details.filter(Boolean).join('; ')})` : text;
}

export const adviceOf = (findings: readonly Finding[]): string =>
  [...new Set(findings.flatMap(({ advice }) => advice ?? []))].join('\n\n');
