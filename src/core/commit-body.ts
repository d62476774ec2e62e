// What a story's commit says beyond its trailers, so that a clone can rebuild the report. `commit-record.ts` reads it.
import { type Field, writeField } from './commit-fields.ts';
import { formatDuration } from './duration.ts';
import { describeFinding, type Finding } from './finding.ts';
import { needVerdict } from './judge.ts';
import type { Evidence, Spent } from './outcome.ts';
import type { Story } from './plan.ts';
import { type Criterion, type Proof, placeOf } from './proof.ts';
import { clip, plural } from './text.ts';

const MOST_OF_A_KIND = 100;
const LONGEST_TEXT = 2000;

export const LABELS = {
  summary: 'Summary',
  caveat: 'Caveat',
  reviewersCaveat: "Reviewer's caveat",
  finding: 'Finding',
  unnoticed: 'Unnoticed',
  code: 'Code',
  shown: 'Shown',
  by: 'By',
  notShown: 'Not shown',
  doubt: 'Doubt',
  notTried: 'Not tried',
  noticed: 'Breaks noticed',
  reviewer: 'Reviewer',
  review: 'Review',
  story: 'Story',
  plan: 'Plan',
  spent: 'Took',
  step: 'Agent',
} as const;

export interface BodyFacts {
  planFile?: string;
  spent?: Spent;
  width?: number;
  /** Only which story it is, and nothing that an agent wrote. */
  isBrief?: boolean;
  /** Secrets have to go before a line break or an escape hides them. */
  mask(text: string): string;
}

type Entry = [label: string, text: string | false | undefined];

/** Attachments stay out: they are files and refs of this machine. */
function findingEntry(finding: Finding): Entry {
  const facts = [finding.kind, `${finding.risk ?? 'medium'} risk`, ...needVerdict([finding]).map(() => 'for review')];
  return [`${LABELS.finding} (${facts.join(', ')})`, describeFinding({ ...finding, attachments: [] })];
}

function findingEntries(findings: readonly Finding[]): Entry[] {
  const gravest = findings.toSorted((a, b) => Number(b.risk === 'high') - Number(a.risk === 'high'));
  const more = findings.length - MOST_OF_A_KIND;
  const rest: Finding = { kind: 'more', consequence: 'note', text: plural(more, 'more finding') };
  return (more > 0 ? [...gravest.slice(0, MOST_OF_A_KIND), rest] : findings).map(findingEntry);
}

const gapEntries = ({ unnoticed }: Proof): Entry[] =>
  unnoticed.slice(0, MOST_OF_A_KIND).flatMap((gap): Entry[] => [
    [LABELS.unnoticed, `${placeOf(gap)}: ${gap.change}`],
    [LABELS.code, gap.code],
  ]);

const criterionEntries = ({ text, state, by }: Criterion): Entry[] => [
  [state === 'shown' ? LABELS.shown : LABELS.notShown, text],
  [LABELS.by, by],
];

const proofEntries = ({ doubt, notTried, noticed }: Proof): Entry[] => [
  [LABELS.doubt, doubt],
  ...notTried.map((text): Entry => [LABELS.notTried, text]),
  [LABELS.noticed, noticed > 0 && String(noticed)],
];

const withCost = (facts: string[], costUsd?: number) =>
  [...facts, ...(costUsd === undefined ? [] : [`$${costUsd.toFixed(4).replace(/0{1,2}$/, '')}`])].join(', ');

/** Where one agent did it all, the trailer names it. */
const spentEntries = ({ attempts, ms, costUsd, steps = [] }: Spent): Entry[] => [
  [LABELS.spent, withCost([plural(attempts, 'attempt'), formatDuration(ms)], costUsd)],
  ...(steps.length > 1 ? steps : []).map((step): Entry => [LABELS.step, withCost([step.engine], step.costUsd)]),
];

export function commitBody(story: Story, evidence: Evidence, facts: BodyFacts): string {
  const { planFile, spent, mask, width, isBrief } = facts;
  const { summary, caveats = [], findings, proof, review } = evidence;
  const criteria = proof?.criteria ?? story.criteria.map((text): Criterion => ({ text, state: 'not-shown' }));
  const paragraphs: Entry[][] = [
    [[LABELS.summary, summary]],
    [
      ...caveats.map((text): Entry => [LABELS.caveat, text]),
      ...(review?.caveats ?? []).map((text): Entry => [LABELS.reviewersCaveat, text]),
      ...findingEntries(findings),
    ],
    proof ? gapEntries(proof) : [],
    [...criteria.flatMap(criterionEntries), ...(proof ? proofEntries(proof) : [])],
    [
      [LABELS.reviewer, review?.engine],
      [LABELS.review, review?.summary],
    ],
    [[LABELS.story, story.title], [LABELS.plan, planFile], ...(spent ? spentEntries(spent) : [])],
  ];
  const fieldOf = ([label, text]: Entry): Field[] => (text ? [[label, clip(mask(text), LONGEST_TEXT)]] : []);
  return paragraphs
    .slice(isBrief ? -1 : 0)
    .map((entries) =>
      entries
        .flatMap(fieldOf)
        .map((field) => writeField(field, width))
        .join('\n'),
    )
    .filter(Boolean)
    .join('\n\n');
}
