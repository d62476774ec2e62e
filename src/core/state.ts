import type { EngineChoice, EngineFailure, Quota } from './agent.ts';
import type { Amendment } from './control.ts';
import type { Gate } from './gate.ts';
import type { Identity } from './identity.ts';

import type { Message, TextSource } from './messages.ts';
import type {
  Baseline,
  Candidate,
  Claim,
  Ending,
  Evidence,
  Failure,
  FreshCloneOutcome,
  Handover,
  Returned,
  Shelf,
  Spent,
} from './outcome.ts';

import type { Outline } from './plan.ts';
import type { RunOptions, Settings } from './settings.ts';

/** What is known about a story beyond its plan, and outlives a run. */
export interface StoryMemory extends Identity {
  skipped?: boolean;
  /** Who wrote it, where that was not the user. */
  source?: Exclude<TextSource, 'user'>;
  /** Gate files that the user has allowed it to change, beside those that the plan allows. */
  allow?: string[];
  /** Why it was blocked last. */
  blocked?: string;
  /** How often the engine broke off in the middle of it. */
  setbacks?: number;
  /** Why its last attempt failed. */
  failure?: Failure;
  /** What its last agent asked, until that is answered. */
  question?: string;
  /** Oldest first. */
  messages?: Message[];
  /** The branch has work of it, also where it has been reopened since. */
  hasLanded?: boolean;
  /** Why a queued request about it failed, until the user makes another. */
  refusal?: string;
  /** A commit that holds its unfinished work, from a worktree. */
  work?: string;
  /** A claim whose review is still to do. */
  claim?: Claim;
  /** It has been asked once for tests. */
  sentBack?: boolean;
  shelf?: Shelf;
  landed?: { commit?: string; evidence: Evidence; at: number; attempts: number; worker?: string };
  costUsd?: number;
  /** Since it last landed. */
  spent?: Spent;
}

export interface StoryRecord extends Outline, StoryMemory {
  /** In this run. */
  attempts: number;
  /** The step of the ladder that it has just moved to, until its earlier work is put away. */
  stepReached?: string;
  /** It has had its one free return from the lander. */
  returned?: boolean;
  /** Its latest commit in this run, also once it has been reopened. */
  lastCommit?: string;
  /** The user asked for it to be marked done, and that is still to do. */
  withdrawn?: boolean;
}

export interface EngineHealth {
  engine: string;
  /** Failures in a row. */
  strikes: number;
  /** When the first of them happened. */
  since?: number;
  /** How many of the latest were crashes. */
  crashes?: number;
  failure?: EngineFailure;
  /** Not to be called before then. */
  until?: number;
  /** Not to be called again in this run. */
  unusable?: boolean;
  quota?: Quota & { at: number };
}

export interface PlanMemory {
  key: string;
  stories: StoryMemory[];
  notes: string[];
  amendments: Amendment[];
  refusals?: string[];
  unconfirmedSince?: string;
  skippedGates?: string[];
}

/** What one run hands to the next. */
export interface Memory {
  /** The most recently used plan comes first. */
  plans: PlanMemory[];
  engines: EngineHealth[];
  green: string[];
  baselines: Record<string, string>;
  lastGated?: Baseline;
}

export interface RunStart {
  version: number;
  run: string;
  project: string;
  /** Absent where the run makes no commits. */
  branch?: string;
  /** Ids mean nothing outside their plan, so what is remembered about stories is filed under this. */
  planKey: string;
  options: RunOptions;
  settings: Settings;
  /** Why this engine, such as "the first one installed". */
  engineReason?: string;
  gates: Gate[];
  stories: Outline[];
  /** The story whose unfinished work is in the checkout. */
  held?: string;
  memory: Memory;
}

export type Step = 'prepare' | 'agent' | 'guard' | 'gates' | 'proof' | 'review' | 'queue' | 'land' | 'shelve';

/** What an attempt was started with, and its review and its send-back still need. */
export interface Assignment {
  sequence: number;
  iteration: number;
  attempt: number;
  engine: EngineChoice;
  reviewer: EngineChoice;
  /** Absent where it may not be sent back for tests. Otherwise, what is left of the budget. */
  sendBack?: { costUsd?: number };
}

/** A story in the landing queue of a parallel run. */
export interface QueueEntry {
  assignment: Assignment;
  handover: Omit<Handover, 'claim'>;
  /** It is not gated until those ahead have landed, as it is measured against their test reports. */
  mustBeFirst?: boolean;
  /** The unlanded work that it is, or was last, gated on top of. Absent where it has to be gated anew. */
  ahead?: string[];
  /** How those gates ended. */
  gates?: 'green' | 'red';
  /** Nobody builds on it or waits for it: it is red, back with its agent, or slow to be reviewed. */
  isAside?: boolean;
  /** It goes back to an agent with this, if all that is `ahead` lands. */
  returned?: Returned;
  /** When it last passed. */
  passedAt?: number;
}

/** A story that occupies a slot. */
export interface Active {
  story: string;
  /** The id that its running effect knows it by, where the plan has since given it another. */
  startedAs?: string;
  slot: number;
  step: Step;
  /** When the attempt started. */
  since: number;
  iteration: number;
  attempt: number;
  engine: string;
  /** The gate that is running. */
  gate?: string;
  worker?: string;
  /** Present while its evidence is tested. */
  claim?: Claim;
  /** Present once it is verified. */
  candidate?: Candidate;
  /** The stories that have one are in the queue's order. */
  entry?: QueueEntry;
}

/** Everything that the journal says about a run. Plain data, so it can be stored and sent. */
export interface RunState
  extends Pick<RunStart, 'run' | 'project' | 'branch' | 'planKey' | 'options' | 'settings' | 'held'> {
  startedAt: number;
  /** The time of the latest event. */
  updatedAt: number;
  stories: StoryRecord[];
  active: Active[];

  gates: Gate[];
  hasBaseline: boolean;
  /** Commands of the gates that have passed on accepted work. */
  green: string[];
  /** The latest accepted test report of each gate, by the gate's name. */
  baselines: Record<string, string>;
  /** On the latest accepted work. The same files need not be gated again. */
  lastGated?: Baseline;
  /** Commands of the gates that a landed story has skipped, until they have passed since. */
  skippedGates?: string[];
  /** Detected, but their program is not installed. */
  leftOutGates?: Gate[];
  /** They have all been run since the last landing. */
  isTipGated?: boolean;
  /** Why gates were red at the start. */
  redAtStart?: Failure;
  /** The last commit before those whose gates saw local files, until the branch has passed in a fresh clone. */
  unconfirmedSince?: string;
  /** How the branch did there, unless a story has landed since. */
  freshClone?: FreshCloneOutcome;

  iterations: number;
  /** The default cap on iterations. */
  allowance: number;
  /** Agents started, whether or not they counted. */
  sequence: number;
  /** `unpriced` counts the calls whose engine reported no cost. */
  usage: { costUsd: number; inputTokens: number; outputTokens: number; calls: number; unpriced: number };
  /** It has finished a call without saying what that cost. */
  engineWithoutCost?: string;
  engines: EngineHealth[];
  conversation?: { engine: string; id: string };
  /** Stories in a row that used up their attempts. */
  exhausted: number;
  stall?: { ending: string; count: number };
  brokenGate?: { gate: Gate; story: string };

  notes: string[];
  amendments: Amendment[];
  /** Why queued requests failed that are about no story of the plan. */
  refusals?: string[];
  pause?: 'requested' | 'paused';
  stop?: 'requested' | 'now';
  wait?: { until: number; reason: string };
  ending?: Ending;
  otherPlans: PlanMemory[];
}

export type StoryState = 'open' | 'running' | 'done' | 'blocked' | 'skipped';

export const storyIn = (state: RunState, id: string): StoryRecord | undefined =>
  state.stories.find((story) => story.id === id);

export const activeIn = (state: RunState, id: string | undefined): Active | undefined =>
  state.active.find((active) => active.story === id);

/** The slot whose effect was given this id. */
export const activeStartedAs = (state: RunState, id: string | undefined): Active | undefined =>
  state.active.find(({ story, startedAs = story }) => startedAs === id);

/** An effect that still goes by this id could not be told from a new one. */
export const isIdInUse = (state: RunState, id: string): boolean =>
  state.active.some(({ startedAs }) => startedAs === id);

/** A story's state, leaving aside whether an agent is on it. */
export function restingState(story: StoryRecord): Exclude<StoryState, 'running'> {
  if (story.state !== 'open') return story.state;
  if (story.skipped) return 'skipped';
  return story.blocked === undefined ? 'open' : 'blocked';
}

/** Open, and not about to be marked done on the user's word. */
export const isWanted = (story: StoryRecord): boolean => restingState(story) === 'open' && !story.withdrawn;

export const countOpen = (stories: readonly StoryRecord[]): number =>
  stories.filter((story) => restingState(story) === 'open').length;

/** Agents work in the user's checkout, and so on the user's own plan file. */
export const usesCheckout = ({ settings }: Pick<RunStart, 'settings'>): boolean => !settings.isolated;

export const agentHasPlan = (state: RunState): boolean => usesCheckout(state) && state.active.length > 0;

/** Frees the story's slot. */
export function release(state: RunState, story: string): void {
  state.active = state.active.filter((active) => active.story !== story);
}

export const storyState = (state: RunState, story: StoryRecord): StoryState =>
  activeIn(state, story.id) ? 'running' : restingState(story);
