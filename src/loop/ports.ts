// All that the loop knows of the world. Paths are relative to the project's root.
import type { AgentCall, AgentResult } from '../core/agent.ts';
import type { ActivityEvent, EventBody } from '../core/events.ts';
import type { FileEdit, Gate, GateFile, GateResult, TestReport, Weakening } from '../core/gate.ts';
import type { Context, StoryJob } from '../core/job.ts';
import type { Shelf } from '../core/outcome.ts';
import type { Ledger, Plan, PlanEdits } from '../core/plan.ts';

/** A story's changes so far. Plan, progress, what gates left behind and the user's own changes are no part of it. */
export interface Work {
  /** Names the exact content of the workspace. */
  tree: string;
  paths: string[];
  /** The workspace also holds uncommitted changes of the user's. */
  dirty: boolean;
}

/** Earlier work that does not fit the tip any more. Those files are as the tip has them. */
export interface Clash {
  paths: string[];
  diff: string;
  /** The ref that still has it. */
  saved: string;
}

/** Who has the workspace. It is on disk before they start, so that the next run can clean up after a kill. */
export interface Turn {
  role: 'implement' | 'review' | 'land';
  job: StoryJob;
}

export interface BookFiles {
  plan?: Uint8Array;
  progress?: string;
}

export interface GuardNote {
  text: string;
  saved?: string;
}

export type Committed =
  /** `whole` are files that also hold lines of the user's. `altered` says that a hook changed what was committed. */
  { kind: 'committed'; commit: string; whole: string[]; altered: boolean } | { kind: 'refused'; output: string };

/** The folder where one story is worked on: the user's checkout, or a worktree. */
export interface Workspace {
  readonly root: string;
  /** The top of the repository, where hooks run: `.`, or in a monorepo the likes of `../..`. */
  readonly top: string;
  /** Where the agent finds the plan and the progress. */
  readonly books: { plan?: string; progress?: string };
  /** As of the last call that could change it. */
  readonly work: Work;

  /** Starts on a story, or goes on with it. What changed since it was last put down is the user's. */
  open(job: Context & { story?: string; work?: string }, signal: AbortSignal): Promise<Clash | undefined>;
  /** Where the branch has moved and the work fits its tip, puts it there. Returns the way back. */
  tryTip(job: StoryJob, signal: AbortSignal): Promise<(() => Promise<void>) | undefined>;
  /** In a worktree, saves the work and returns the commit that holds it. In the checkout, the work just stays. */
  putDown(job: StoryJob): Promise<string | undefined>;
  /** Keeps the work under a ref, and takes it out of the tree. */
  shelve(job: StoryJob): Promise<Shelf | undefined>;
  /** The work has landed, or there was none. */
  close(job?: StoryJob): Promise<void>;

  read(path: string): string | undefined;
  list(dir: string): string[];
  /** The name under which a change to this file shows, whatever links and detours lead to it. */
  realPath(path: string): string;
  /** A changed file as it was before the story. */
  original(path: string): Promise<string | undefined>;
  /** Every file that there was before the story. */
  originalPaths(): Promise<string[]>;
  /** The files of the work that git ignores, but for those that gates have written since `gatedAt`. */
  stowaways(gatedAt: number): string[];
  /** The work as a patch, with the files in `first` first. */
  diff(first: readonly string[]): Promise<string>;
  readBooks(): BookFiles;
  writeBooks(ledger: Ledger): void;
  hooks(): Promise<string[]>;

  /** Notes who is about to start, and copies those of the `guarded` files that git does not see. */
  lend(turn: Turn, given: Ledger, guarded?: readonly string[]): Promise<void>;
  /** Undoes what the agent did to git. `unseen` are guarded files that changed out of git's sight. */
  reclaim(): Promise<{ notes: GuardNote[]; unseen: string[]; hooksMoved: boolean }>;
  /** Saves these files, then gives each its `text`, or else its original. Returns where they are saved. */
  undo(files: readonly { path: string; text?: string }[]): Promise<string>;
  /** Saves a version of a file that is about to be replaced, and returns where. */
  save(path: string, content: Uint8Array | string): string;
  /** Goes back to how things were when the turn began. Returns a note where that took anything away. */
  discard(unseen: readonly string[]): Promise<GuardNote | undefined>;
  /** The guards are through: whatever changes from here on is not the agent's. */
  endTurn(): Promise<void>;
  /** After gates: new files that they made never land, unless `wanted`. True where they changed any other file. */
  sweep(since: number, wanted: (path: string) => boolean): Promise<boolean>;

  commit(message: string, job: StoryJob, signal: AbortSignal): Promise<Committed>;
  uncommit(): Promise<void>;
  /** Makes the commit the branch's. False where the branch has moved meanwhile. */
  publish(): Promise<boolean>;
}

/** Ralph's own copy of the plan and the progress. */
export interface Books {
  /** With whatever the user has changed. Not to be called while an agent shares the files. */
  read(): Promise<Ledger>;
  /** Changes are made one at a time. With `by`, a change to the stories is journalled. */
  update(change: (ledger: Ledger) => Ledger, by?: 'user' | 'agent'): Promise<Ledger>;
}

/** The slots whose work is on its way from the gates to the branch. */
export interface Line {
  /** Waits a little where the story ahead is about to land. */
  join(slot: number, signal: AbortSignal): Promise<void>;
  passed(slot: number): void;
  leave(slot: number): void;
}

/** What can be told from files alone. */
export interface Inspector {
  parsePlan(file: string, bytes: Uint8Array): Promise<Plan>;
  readEdits(before: Plan, after: Uint8Array | undefined): Promise<PlanEdits>;
  traceGate(command: string, read: Workspace['read'], list: Workspace['list']): GateFile[];
  restoreGateFile(file: GateFile, before: string, after: string | undefined): string | undefined;
  isTestPath(path: string, globs: string[]): boolean;
  testsNamedBy(command: string, read: Workspace['read'], list: Workspace['list']): string[];
  findWeakenings(edits: FileEdit[], globs: string[], existing?: string[]): Promise<Weakening[]>;
  matches(path: string, globs: readonly string[]): boolean;
  detectGates(root: string): Gate[];
  readsAgentsFile(engine: string, root: string): boolean;
}

/** Everything that the effects use. */
export interface Workshop extends Inspector {
  workspace(slot: number): Workspace;
  books: Books;
  line: Line;
  /** What the user wrote for the agent: the prompt file as it is now, and as it was when the run started. */
  userPrompt(): { current?: string; approved?: string };
  template(name: string): string;
  runAgent(call: AgentCall, job: Context): Promise<AgentResult>;
  /** The result's `tests.report` is a key for `readReport`. */
  runGate(gate: Gate, job: Context, options: { log: string; signal: AbortSignal }): Promise<GateResult>;
  readReport(key: string): Promise<TestReport | undefined>;
  /** The tree on which each command last passed. */
  passes: Map<string, { tree: string; result: GateResult }>;
  /** Reverts a story's commit and reopens it. */
  reject(story: string, reason: string): Promise<void>;
  logFile(name: string): string;
  emit(event: EventBody): void;
  show(event: ActivityEvent): void;
  now(): number;
}
