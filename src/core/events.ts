import type { Activity, Quota, Role, Usage } from './agent.ts';
import type { Amendment, AnyControl } from './control.ts';
import type { Gate, GateResult } from './gate.ts';
import type {
  AttemptOutcome,
  Baseline,
  Claim,
  Ending,
  FreshCloneOutcome,
  LandOutcome,
  Queued,
  QueueOutcome,
  ShelveOutcome,
} from './outcome.ts';
import type { Outline } from './plan.ts';
import type { Proof } from './proof.ts';
import type { Assignment, RunStart, Step } from './state.ts';

/** Raised only for a change that an older Ralph would misread. New event types and fields are not such a change. */
export const JOURNAL_VERSION = 2;

export type ShelveCause = 'attempts' | 'blocked' | 'withdrawn' | 'escalated';

export type EventBody =
  | ({ type: 'run-started' } & RunStart)
  | { type: 'plan-changed'; stories: Outline[]; by: 'user' | 'agent' }
  | ({ type: 'gates-surveyed' } & Baseline)
  | { type: 'attempt-started'; story: string; slot: number; iteration: number; attempt: number; engine: string }
  | { type: 'story-chosen'; story: string; insteadOf: string }
  | { type: 'step-started'; story: string; step: Step; worker?: string }
  | {
      type: 'agent-ended';
      story: string;
      role: Role;
      engine: string;
      ms: number;
      /** The engine did its job, whatever the agent made of it. */
      healthy: boolean;
      /** It finished, and did not say what that cost. */
      lacksCost?: true;
      usage: Usage;
      quota?: Quota;
      conversation?: string;
      log?: string;
    }
  /** `saved` says where the undone change is kept. */
  | { type: 'guard-acted'; story?: string; text: string; saved?: string }
  | { type: 'gate-started'; story?: string; gate: Gate; log?: string }
  | { type: 'gate-ended'; story?: string; result: GateResult }
  /** The gates are green, so the claim outlasts an interruption from here on. */
  | { type: 'proof-started'; story: string; claim: Claim }
  | { type: 'proof-ended'; story: string; proof: Proof }
  /** Its agent is asked for tests. That is an iteration, and no attempt. */
  | { type: 'sent-back'; story: string }
  | { type: 'review-ended'; story: string; verdict: 'pass' | 'fail' | 'none'; reason?: string }
  /** `stall` describes how an iteration that changed nothing ended. */
  | { type: 'attempt-ended'; story: string; outcome: AttemptOutcome; stall?: string }
  /** `isResumed`: the claim is an earlier agent's. */
  | { type: 'queue-joined'; story: string; outcome: Queued; assignment: Assignment; isResumed?: boolean }
  /** It is gated on the tip, with the work of the stories `behind` which it stands. */
  | { type: 'queue-check-started'; story: string; behind: string[] }
  | { type: 'queue-gates-ended'; story: string; isGreen: boolean }
  /** It stays in the queue. Otherwise its attempt has ended. */
  | { type: 'queue-check-ended'; story: string; outcome: QueueOutcome }
  /** Those behind it go first. */
  | { type: 'queue-overtaken'; story: string }
  | { type: 'land-ended'; story: string; outcome: LandOutcome }
  | { type: 'story-shelved'; story: string; cause: ShelveCause; reason: string; outcome: ShelveOutcome }
  | { type: 'fresh-clone-gated'; outcome: FreshCloneOutcome }
  | { type: 'control-received'; control: AnyControl }
  /** For the rejection that is under way. */
  | { type: 'commits-reverted'; commits: string[] }
  | { type: 'amendment-ended'; amendment: Amendment; refusal?: string }
  /** For an engine, or for the user's answer about a blocked story. */
  | { type: 'wait-started'; until: number; reason: string; isForUser?: boolean }
  | { type: 'run-paused' }
  /** `isRefusal` where it says that a request of the user's has failed. */
  | { type: 'notice'; level: 'info' | 'warning'; story?: string; text: string; isRefusal?: boolean }
  | ({ type: 'run-ended' } & Ending);

/** One line of the journal. `at` is in epoch milliseconds. Readers skip types that they do not know. */
export type RunEvent = EventBody & { at: number };

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

/** What an agent is doing. It is shown and logged, but nothing depends on it, so it stays out of the journal. */
export interface ActivityEvent {
  type: 'activity';
  at: number;
  story: string;
  role: Role;
  activity: Activity;
}

export type LiveEvent = RunEvent | ActivityEvent;

type Internal = 'options' | 'settings' | 'memory' | 'planKey' | 'held';

/** An event as programs get it. What a run keeps only for its own resumption is no part of the contract. */
export type PublicEvent = Exclude<LiveEvent, { type: 'run-started' }> | Omit<EventOf<'run-started'>, Internal>;

export function publicEvent(event: LiveEvent): PublicEvent {
  if (event.type !== 'run-started') return event;
  const { options, settings, memory, planKey, held, ...rest } = event;
  return rest;
}
