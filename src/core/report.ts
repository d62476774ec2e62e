import { describeFinding } from './finding.ts';
import { isGreen } from './gate.ts';
import { needVerdict } from './judge.ts';
import type { Evidence } from './outcome.ts';
import { describeProof, type Proof } from './proof.ts';
import { restingState, type StoryRecord } from './state.ts';
import { listOf, plural } from './text.ts';
import type { RunStatus } from './views.ts';

export interface Concern {
  id: string;
  title: string;
  state: 'blocked' | 'open';
  reason: string;
  /** Brings its shelved work back into the tree. */
  restore?: string;
}

/** A version of the user's files that Ralph has set aside. */
export interface KeptAside {
  text: string;
  /** The folder that has it. */
  saved: string;
  /** Commands: one brings it back, and one lets it go. */
  restore: string;
  discard: string;
}

export interface LandedStory {
  id: string;
  title: string;
  commit?: string;
  risk: 'high' | 'medium' | 'low';
  /** What speaks for the work. */
  proof: string[];
  /** Absent where the proof was off. */
  shown?: Proof;
  /** What to look at. */
  flags: string[];
  attempts: number;
  costUsd?: number;
  worker?: string;
  evidence: Evidence;
}

/** What `ralph report --json` prints. It covers the whole plan, whichever run did each story. */
export interface Report {
  project: string;
  branch: string | null;
  total: number;
  done: number;
  run: RunStatus | null;
  /** What needs the user. */
  concerns: Concern[];
  /** Why requests failed that had waited for a run, each with its remedy. */
  failedRequests: string[];
  keptAside: KeptAside[];
  /** The riskiest first. */
  landed: LandedStory[];
  /** Ids of the stories that are marked done, with no evidence on record. */
  unverified: string[];
  skipped: string[];
  open: string[];
}

export const restoreCommand = (ref: string): string => `git cherry-pick -n ${ref}`;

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

function landedStories(stories: readonly StoryRecord[]): LandedStory[] {
  const scored = stories.flatMap(({ id, title, landed, costUsd }) => {
    if (!landed) return [];
    const { evidence, commit, attempts, worker } = landed;
    const weight = weighedFlags(evidence).reduce((sum, [one]) => sum + one, 0);
    const risk = riskOf(weight);
    const [proof, flags] = [proofOf(evidence), flagsOf(evidence)];
    const story: LandedStory = {
      id,
      title,
      commit,
      risk,
      proof,
      shown: evidence.proof,
      flags,
      attempts,
      costUsd,
      worker,
      evidence,
    };
    // Among equals, less proof and more struggle go first.
    return [{ story, score: weight - proof.length + Math.min(attempts, 5) / 10 }];
  });
  return scored.sort((a, b) => b.score - a.score).map(({ story }) => story);
}

function concernOf(story: StoryRecord): Concern[] {
  const { id, title, blocked, shelf, failure } = story;
  const state = restingState(story);
  const restore = shelf && restoreCommand(shelf.ref);
  if (state === 'blocked') return [{ id, title, state, reason: blocked ?? '', restore }];
  return state === 'open' && shelf
    ? [{ id, title, state, reason: failure?.reason ?? 'it is not finished', restore }]
    : [];
}

export function reportOn(
  stories: readonly StoryRecord[],
): Omit<Report, 'project' | 'branch' | 'run' | 'keptAside' | 'failedRequests'> {
  const inState = (wanted: string) => stories.filter((story) => restingState(story) === wanted);
  const ids = (some: StoryRecord[]) => some.map(({ id }) => id);
  return {
    total: stories.length,
    done: inState('done').length,
    concerns: stories.flatMap(concernOf),
    landed: landedStories(stories),
    unverified: ids(inState('done').filter(({ landed }) => !landed)),
    skipped: ids(inState('skipped')),
    open: ids(inState('open')),
  };
}
