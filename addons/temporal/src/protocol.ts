import type {
  ActivityEvent,
  Amendment,
  AnyControl,
  AttemptEnd,
  AttemptJob,
  Baseline,
  Candidate,
  Context,
  EventBody,
  FreshCloneOutcome,
  Gate,
  Identity,
  LandOutcome,
  Outline,
  QueueJob,
  QueueOutcome,
  RunEvent,
  RunState,
  ShelveOutcome,
  StoryJob,
} from '../../../src/addon.ts';

// What the starting machine, the workflow and the workers say to each other. Diffs and logs are no part of it.

export const WORKFLOW = 'ralphRun';
export const SIGNALS = { control: 'control', interrupt: 'interrupt', news: 'news' } as const;
/** The memo that holds the latest page of the journal. The earlier ones are in the history. */
export const JOURNAL_MEMO = 'journal';

export const workflowId = (run: string): string => `ralph-${run}`;

/** All but attempts go here, so that finished work never waits for an agent to make room. */
export const landerQueue = (queue: string): string => `${queue}-lander`;

/** Where a run's work is. */
export interface RunAddress {
  remote: string;
  run: string;
  branch: string;
}

/** What one execution of the workflow starts from, and hands to the next. */
export interface Carried {
  where: RunAddress;
  heartbeatMs: number;
  state: RunState;
  /** The events that are not in the remote yet. */
  journal: Page;
  /** The commit that landed last, or where the branch started. */
  since: string;
  /** Tasks given out, and plan changes taken in. */
  tasks: number;
  changes: number;
  /** The latest requests, since the starting machine sends one again until it has seen its effect. */
  letters: string[];
}

/** `letter` names the request that an event records. */
export type Entry = RunEvent & { letter?: string };

/** A stretch of the journal, after its first `from` events. */
export interface Page {
  from: number;
  events: Entry[];
}

/** Numbered from 1, in the order in which the remote took them. */
export interface PlanChange {
  number: number;
  stories: Outline[];
  by: 'user' | 'agent';
}

/** One try at an effect. */
export interface Task extends RunAddress, Pick<Carried, 'since' | 'changes'> {
  serial: number;
  /** The serial of the first try. */
  first: number;
  /** It is only to find out what an earlier try did. */
  isCancelled: boolean;
}

/** What a task has to tell. It may arrive twice. */
export interface News {
  /** Absent for news from the starting machine. */
  task?: number;
  from: number;
  events: EventBody[];
  changes: PlanChange[];
}

/** `news` is what had not been delivered yet. */
export interface Done<Result> {
  result: Result;
  news: News;
}

/** A heartbeat carries what the agent did last. Heartbeats stay out of the workflow's history. */
export interface Pulse {
  task: number;
  /** How many lines there have been in all. */
  count: number;
  lines: ActivityEvent[];
}

export interface Request {
  letter?: string;
  control: AnyControl;
}

export interface Activities {
  baselineGates(task: Task, context: Context, known: Baseline | null): Promise<Done<Baseline>>;
  attempt(task: Task, job: AttemptJob): Promise<Done<AttemptEnd>>;
  checkInQueue(task: Task, job: QueueJob): Promise<Done<QueueOutcome>>;
  land(task: Task, job: StoryJob, candidate: Candidate): Promise<Done<LandOutcome>>;
  shelve(task: Task, job: StoryJob, suspect: Gate | null): Promise<Done<ShelveOutcome>>;
  gateFreshClone(task: Task, context: Context, since: string): Promise<Done<FreshCloneOutcome>>;
  amend(task: Task, amendment: Amendment, seen: Identity[] | null): Promise<Done<string | undefined>>;
  archive(where: RunAddress, page: Page): Promise<void>;
}

const PAGE_CHARACTERS = 400_000;

export const endOf = ({ from, events }: Page): number => from + events.length;

/** As much from event `from` on as fits in one payload. */
export function pageOf(journal: Page, from: number): Page {
  const start = Math.max(from, journal.from);
  const events: Entry[] = [];
  let size = 0;
  for (const event of journal.events.slice(start - journal.from)) {
    size += JSON.stringify(event).length;
    if (size > PAGE_CHARACTERS && events.length > 0) break;
    events.push(event);
  }
  return { from: start, events };
}

/** Without what only views and later runs need. The starting machine has that, and a payload is small. */
export function forTravel(state: RunState): RunState {
  const stories = state.stories.map((story) =>
    story.landed?.evidence.gates.some(({ tolerated }) => tolerated) ? story : { ...story, landed: undefined },
  );
  return { ...state, stories, otherPlans: [] };
}
