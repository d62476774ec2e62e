// What the report says of one story, from the evidence of all its landings.
import { ADDED_BY_AGENT, describeFinding } from './finding.ts';
import { isGreen } from './gate.ts';
import { needVerdict } from './judge.ts';
import type { Landing } from './landings.ts';
import type { Evidence, Spent } from './outcome.ts';
import { type Criterion, describeProof, type Proof } from './proof.ts';
import { PROMPT_STORY } from './settings.ts';
import type { StoryRecord } from './state.ts';
import { listOf, plural } from './text.ts';

export interface ReportedStory extends StoryRecord {
  /** The file of its plan. */
  plan?: string;
  /** Oldest first. Default: the one that the journal knows. */
  landings?: Landing[];
  /** It is an earlier task, or its plan no longer has it. */
  isFormer?: boolean;
}

/** Something that the user should know, and that nothing has checked. */
export interface Caveat {
  by: 'agent' | 'reviewer';
  text: string;
}

export interface LandedStory {
  id: string;
  title: string;
  plan?: string;
  /** It is an earlier task, or its plan no longer has it, so no command can name it. */
  former: boolean;
  /** The base has all its commits already. */
  inBase: boolean;
  /** The latest of `commits`, which are oldest first. */
  commit?: string;
  commits: string[];
  risk: 'high' | 'medium' | 'low';
  /** What speaks for the work. */
  proof: string[];
  /** Absent where the proof was off. */
  shown?: Proof;
  criteria: Criterion[];
  /** What to look at. */
  flags: string[];
  caveats: Caveat[];
  /** What its agents and its reviewers said, oldest first. */
  summaries: string[];
  reviews: string[];
  /** Apart from the plan and the progress. Empty where it has no commit. */
  files: string[];
  attempts: number;
  costUsd?: number;
  /** The `ENGINE[:MODEL]` whose work landed last. */
  engine: string;
  /** Where several worked on one landing: each, in order, with what it cost. */
  steps: NonNullable<Spent['steps']>;
  worker?: string;
  /** Of its latest landing. */
  evidence: Evidence;
}

export function proofOf({ gates, review, proof }: Evidence): string[] {
  const green = gates.filter(isGreen);
  const shared = green.filter(({ ofStory }) => !ofStory);
  const names = shared.map(({ name, tests, ranNoTests }) =>
    tests || ranNoTests ? `${name} (${plural(tests?.passed ?? 0, 'test')})` : name,
  );
  return [
    proof && describeProof(proof),
    green.length > shared.length && 'story check passed',
    names.length > 0 && `gates passed: ${names.join(', ')}`,
    review && `review passed (${review.engine})`,
  ].filter((line) => typeof line === 'string');
}

const WEIGHTS = { unproven: 100, high: 50, medium: 10, low: 0 };

/** Each flag has a weight, and their sum orders the report. */
function weighedFlags(evidence: Evidence): [weight: number, text: string][] {
  const { gates, findings, review, dirty } = evidence;
  const named = (wanted: (gate: Evidence['gates'][number]) => unknown) =>
    listOf(gates.filter(wanted).map(({ name }) => name));
  const [red, flaky] = [named(({ tolerated }) => tolerated), named(({ status }) => status === 'flaky')];
  // The reasons for a review share one flag, but for grave ones that a reviewer has let through.
  const doubts = needVerdict(findings).filter(({ risk }) => !(review && risk === 'high'));
  const why = doubts.map(describeFinding).join('; ');
  const flags: ([number, string] | false)[] = [
    doubts.length > 0 && (review ? [WEIGHTS.medium, `review only: ${why}`] : [WEIGHTS.unproven, `unproven: ${why}`]),
    ...findings
      .filter((finding) => !doubts.includes(finding))
      .map((finding): [number, string] => [WEIGHTS[finding.risk ?? 'medium'], describeFinding(finding)]),
    red !== '' && [20, `still red: ${red}`],
    flaky !== '' && [10, `flaky: ${flaky}`],
    dirty && [10, 'the gates also saw your uncommitted files'],
  ];
  return flags.filter((flag) => flag !== false);
}

export const flagsOf = (evidence: Evidence): string[] => weighedFlags(evidence).map(([, text]) => text);

function riskOf(weight: number): LandedStory['risk'] {
  if (weight >= WEIGHTS.high) return 'high';
  return weight > 0 ? 'medium' : 'low';
}

const distinct = <T>(items: readonly T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

const caveatsOf = ({ caveats = [], review }: Evidence): Caveat[] => [
  ...caveats.map((text): Caveat => ({ by: 'agent', text })),
  ...(review?.caveats ?? []).map((text): Caveat => ({ by: 'reviewer', text })),
];

/** The latest criteria. One that an earlier landing has shown stays shown: its test still runs. */
function criteriaOf(landings: readonly Landing[]): Criterion[] {
  const shown = landings.flatMap(({ criteria }) => criteria.filter(({ state }) => state === 'shown'));
  const latest = landings.findLast(({ criteria }) => criteria.length > 0)?.criteria ?? [];
  return latest.map((criterion) => shown.findLast(({ text }) => text === criterion.text) ?? criterion);
}

const WEAKEST_FIRST: Proof['level'][] = ['none', 'partial', 'shown', 'exempt'];

/** A later commit that is well shown says nothing for an earlier one. */
function weakestProof(landings: readonly Landing[]): Proof | undefined {
  const proofs = landings.flatMap(({ evidence }) => evidence.proof ?? []);
  const [weakest] = WEAKEST_FIRST.flatMap((level) => proofs.findLast((proof) => proof.level === level) ?? []);
  const screenshots = proofs.findLast((proof) => proof.screenshots.length > 0)?.screenshots ?? [];
  const unnoticed = distinct(proofs.flatMap((proof) => proof.unnoticed));
  return weakest && { ...weakest, criteria: criteriaOf(landings), unnoticed, screenshots };
}

/** The higher the score, the sooner it should be read. Undefined for a story that has not landed. */
export function landedStory(story: ReportedStory, landings: readonly Landing[]) {
  const latest = landings.at(-1);
  if (!latest) return undefined;
  const all = landings.map(({ evidence }) => evidence);
  // Of a story that an earlier release has landed, only the journal knows that.
  const byAgent = story.source === 'agent' ? weighedFlags({ ...latest.evidence, findings: [ADDED_BY_AGENT] }) : [];
  const weighed = distinct([...all.flatMap(weighedFlags), ...byAgent]);
  if (story.state !== 'done' && story.id !== PROMPT_STORY)
    weighed.push([WEIGHTS.medium, 'this work is on the branch, but the story is open']);
  const weight = weighed.reduce((sum, [one]) => sum + one, 0);
  const costs = landings.flatMap(({ spent }) => spent?.costUsd ?? []);
  const commits = distinct(landings.flatMap(({ commit }) => commit ?? []));
  const shown = weakestProof(landings);
  const landed: LandedStory = {
    id: story.id,
    title: story.title,
    plan: story.plan,
    former: story.isFormer ?? false,
    inBase: landings.every(({ isInBase }) => isInBase),
    commit: commits.at(-1),
    commits,
    risk: riskOf(weight),
    proof: proofOf({ ...latest.evidence, proof: shown }),
    shown,
    criteria: criteriaOf(landings),
    flags: weighed.map(([, text]) => text),
    caveats: distinct(all.flatMap(caveatsOf)),
    summaries: distinct(all.flatMap(({ summary }) => summary || [])),
    reviews: distinct(all.flatMap(({ review }) => review?.summary || [])),
    files: distinct(landings.flatMap(({ files = [] }) => files)),
    attempts: landings.reduce((sum, { spent }) => sum + (spent?.attempts ?? 1), 0),
    // The journal also counts work that was rejected, and the commits work that was done elsewhere.
    costUsd:
      costs.length > 0
        ? Math.max(
            costs.reduce((a, b) => a + b),
            story.costUsd ?? 0,
          )
        : story.costUsd,
    engine: latest.evidence.engine,
    steps: landings.flatMap(({ spent: { steps = [] } = {} }) => (steps.length > 1 ? steps : [])),
    worker: latest.worker,
    evidence: latest.evidence,
  };
  // Among equals, caveats, less proof and more struggle go first.
  const score = weight + Math.min(landed.caveats.length, 4) - landed.proof.length + Math.min(landed.attempts, 5) / 10;
  return { landed, score };
}
