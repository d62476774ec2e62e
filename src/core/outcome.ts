import type { EngineFailure } from './agent.ts';
import type { Finding } from './finding.ts';
import type { Gate, GateResult } from './gate.ts';
import type { LeftOut } from './left-out.ts';
import type { Citation, Proof } from './proof.ts';

/** What an agent has to say to the user. Nothing has checked it. */
export interface Remarks {
  summary?: string;
  caveats?: string[];
}

/** What went into one landing of a story: all attempts since the one before, whichever run made them. */
export interface Spent {
  attempts: number;
  ms: number;
  costUsd?: number;
  /** Each `ENGINE[:MODEL]` that worked on it, in order, with what it cost. Reviews are not among them. */
  steps?: { engine: string; costUsd?: number }[];
}

/** What is known about a piece of work. */
export interface Evidence extends Remarks {
  gates: GateResult[];
  findings: Finding[];
  /** Absent where the proof is off. */
  proof?: Proof;
  /** The files of its own browser checks, which later stories have to keep passing. */
  browserChecks?: string[];
  /** The earlier stories' checks that it has passed. Absent where no browser looked. */
  earlierChecks?: string[];
  /** Present when a reviewer passed it. */
  review?: Remarks & { engine: string };
  /** The gates also saw the user's uncommitted files. */
  dirty: boolean;
  /** They saw uncommitted or ignored files that could matter, so a fresh clone may do worse. */
  local?: boolean;
  /** Names what they saw, unless that was `dirty`. */
  gatedOn?: string;
  /** The files that only the gates have changed, as a formatter does with those of a story ahead in the queue. */
  byGates?: string[];
  files: number;
  engine: string;
}

/** The agent's word that its story is finished. */
export interface Claim {
  /** Its final message. */
  summary: string;
  at: number;
  engine: string;
  wroteProgress: boolean;
  /** False for an iteration of a prompt that has more to do. */
  complete: boolean;
  /** It had a choice of stories, and did not say which it took. */
  unnamed?: boolean;
  remarks?: Remarks;
  citations?: Citation[];
  /** The agent says that no behaviour has changed. */
  isRefactoring?: boolean;
}

/** What the verification needs to know of the agent's turn. In a fleet, it may be made on another machine. */
export interface Handover {
  claim: Claim;
  /** For a send-back to continue. */
  conversation?: string;
  costUsd?: number;
  leftOut?: LeftOut[];
}

/** Verified work, ready to land. */
export interface Candidate {
  claim: Claim;
  evidence: Evidence;
  /** Names the files that the evidence is about. */
  content: string;
}

export interface Failure {
  cause: 'no-claim' | 'timeout' | 'crash' | 'guard' | 'gate' | 'review' | 'hook' | 'conflict';
  /** One line for the user. */
  reason: string;
  /** What else the next attempt needs, such as a gate's output. */
  detail?: string;
  /** The red gate, unless it is the story's own. */
  gate?: Gate;
  /** The files that it was refused for, and that the user can allow. */
  allowable?: string[];
}

/** `work` is a commit that holds the story's changes, where they do not simply stay in the checkout. */
type WithWork<T> = T & { work?: string };

export type AttemptOutcome = WithWork<
  | { kind: 'verified'; candidate: Candidate }
  | { kind: 'failed'; failure: Failure }
  | { kind: 'blocked'; reason: string }
  /** The engine could not serve. With a claim, only the review is still to do. */
  | { kind: 'deferred'; engine: string; failure: EngineFailure; claim?: Claim }
  | { kind: 'interrupted' }
>;

/** In a parallel run, the agent's claim goes to the landing queue to be verified. */
export type Queued = WithWork<{ kind: 'queued'; handover: Handover }>;

/** The work does not pass together with what is ahead of it, or has landed. With a claim, it only needs a review. */
export interface Returned {
  kind: 'returned';
  failure: Failure;
  claim?: Claim;
}

export type QueueOutcome = AttemptOutcome | WithWork<Returned>;

export type LandOutcome = WithWork<
  /** `gates` are those that detection finds after the landing. `hasChanged`: it holds other files than the candidate. */
  | { kind: 'landed'; commit?: string; complete: boolean; evidence: Evidence; gates?: Gate[]; hasChanged?: boolean }
  | Returned
  | { kind: 'failed'; failure: Failure }
  | { kind: 'interrupted' }
>;

/** The gates' results on accepted work. `gatedOn` names what they saw. */
export interface Baseline {
  /** Detected gates whose program is not installed. They have no result, and the run goes on without them. */
  leftOut?: Gate[];
  results: GateResult[];
  gatedOn?: string;
}

export interface Shelf {
  ref: string;
  files: string[];
}

export interface ShelveOutcome {
  /** Absent when there was no work to keep. */
  shelf?: Shelf;
  /** The gate that is red even without the story's work. */
  brokenGate?: GateResult;
}

export type FreshCloneOutcome =
  | { kind: 'green' }
  /** `files` are those that the gates saw, and a clone lacks. */
  | { kind: 'red'; result: GateResult; files: string[] }
  /** These gates need more than a clone has, and did before the stories. */
  | { kind: 'red-before'; gates: string[] };

export interface Ending {
  reason:
    | 'done'
    | 'blocked'
    | 'cap'
    | 'budget'
    | 'deadline'
    | 'stopped'
    | 'stalled'
    | 'red-gate'
    | 'engine'
    | 'interrupted'
    | 'error';
  exitCode: number;
  message: string;
  next?: string;
}
