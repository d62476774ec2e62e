// What the server and the page say to each other. Times are epoch milliseconds, by the server's clock.
import type { Control } from '../core/events.ts';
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
  blocked?: number;
  fault?: Fault;
}

/** The `view` message of the stream: all that the page shows of a project, bar its activity. */
export interface View {
  now: number;
  status?: Status;
  fault?: Fault;
  agents: Omit<Active, 'candidate'>[];
  /** How many stories may run at once. */
  slots: number;
  /** The gates are running before the first story. */
  surveying: boolean;
  /** What the user has told the agents. */
  notes: string[];
  /** There is an unfinished run whose settings a new one can take over. */
  resumable: boolean;
}

export interface Line {
  at: number;
  story?: string;
  tone: 'plain' | 'quiet' | 'good' | 'warning' | 'bad';
  /** Who speaks: Ralph, an agent, or an agent's tool. */
  voice: 'ralph' | 'agent' | 'tool';
  text: string;
}

/** How many lines of activity the page is sent at first, and keeps. */
export const LINES_KEPT = 200;

/** The boxes of the flowchart. */
export const STAGES = ['pick', 'agent', 'guard', 'gates', 'review', 'land', 'retry', 'shelve'] as const;
export type Stage = (typeof STAGES)[number];

/** The latest that a stage has done for one story. */
export interface StageOutput {
  story?: string;
  at: number;
  entries: { text: string; tone: Line['tone']; output?: string }[];
}

export type Request = Control | { kind: 'start'; resume?: boolean };

export interface Reply {
  message: string;
  warnings: string[];
}

/** The stream never stays silent for longer than this. */
export const HEARTBEAT_MS = 10_000;
