// What the server and the page say to each other. Times are epoch milliseconds, by the server's clock.

import type { Standing } from '../app/steering/standing.ts';
import type { SteerOptions } from '../app/steering/steer.ts';
import type { Control } from '../core/control.ts';
import type { Identity } from '../core/identity.ts';
import type { Line } from '../core/line.ts';
import type { PlaceInQueue } from '../core/queue-words.ts';
import type { Settings } from '../core/settings.ts';
import type { Active } from '../core/state.ts';
import type { Status } from '../core/views.ts';

export interface Fault {
  message: string;
  next: string;
}

/** One row of the list. A project that cannot be read has a fault in place of its figures. */
export interface ProjectSummary extends Partial<Pick<Status, 'total' | 'done' | 'run'>> {
  name: string;
  root: string;
  phase?: Phase;
  /** How many things need the user. */
  needs?: number;
  fault?: Fault;
}

/** Where a project stands, in a word or two. */
export interface Phase {
  tone: 'good' | 'warning' | 'bad' | 'active' | 'quiet';
  word: string;
}

/** Something that goes no further without the user. */
export type Need = { reason: string; remedy?: string } & (
  | { kind: 'question' | 'blocked'; story: Identity; allowable: string[] }
  /** Open stories wait for it. */
  | { kind: 'skipped'; story: Identity }
  /** A request that had waited for a run. */
  | { kind: 'failed'; story?: Identity }
  | { kind: 'kept'; edit?: string; restore: string; discard: string }
  | { kind: 'plan' }
);

/** A run whose settings a new one can take over. */
export interface Resumable {
  source: Settings['source'];
  flags: string[];
}

/** All that the page shows of a project, bar its activity. */
export interface View extends Standing {
  now: number;
  status?: Status;
  fault?: Fault;
  agents: (Omit<Active, 'candidate' | 'claim' | 'entry'> & { queue?: PlaceInQueue })[];
  /** How many stories may run at once. */
  slots: number;
  /** The gates are running before the first story. */
  surveying: boolean;
  phase?: Phase;
  needs: Need[];
  resumable?: Resumable;
}

/** What there is to say about one event. */
export interface Entry {
  at: number;
  story?: string;
  lines: Line[];
}

/** How much activity the page is sent at first, and keeps. */
export const ENTRIES_KEPT = 200;

/** The boxes of the flowchart. */
export const STAGES = ['pick', 'agent', 'guard', 'gates', 'review', 'land', 'retry', 'shelve'] as const;
export type Stage = (typeof STAGES)[number];

/** The latest that a stage has done for one story. */
export interface StageOutput {
  story?: string;
  at: number;
  entries: (Line & { output?: string })[];
}

export type Request = (Control | { kind: 'start'; resume?: boolean } | { kind: 'discard'; edit: string }) &
  Omit<SteerOptions, 'prd'>;

export interface Reply {
  message: string;
  warnings: string[];
}

/** The stream never stays silent for longer than this. */
export const HEARTBEAT_MS = 4000;
