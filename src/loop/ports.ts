// All that the loop knows of the world. Paths are relative to the project's root.
import type { AgentCall, AgentResult } from '../core/agent.ts';
import type { Obstacle, Seen } from '../core/browser.ts';
import type {
  BrowserInput,
  CheckInput,
  GatedInput,
  GuardFinding,
  LocalFiles,
  ProofInput,
  Repair,
  Snapshot,
  WorkCopy,
} from '../core/check.ts';
import type { ActivityEvent, EventBody } from '../core/events.ts';
import type { Finding } from '../core/finding.ts';
import type { Gate, GateFile, GateResult, TestReport } from '../core/gate.ts';
import type { Context, StoryJob } from '../core/job.ts';
import type { Shelf } from '../core/outcome.ts';
import type { Plan, PlanEdits, PlanFiles, RawPlanFiles, Story } from '../core/plan.ts';
import type { Proof } from '../core/proof.ts';

/** A job with or without a story. */
export interface OpenJob extends Context {
  story?: string;
  /** A commit that holds the story's changes so far. */
  work?: string;
  /** In the landing queue: the work that goes under it, and a commit in place of the branch's tip. */
  ahead?: string[];
  base?: string;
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
  /** What the user has allowed the story to change. */
  allow?: string[];
}

export interface AbandonedTurn extends Turn {
  given: PlanFiles;
  /** The plan as it was last seen while the run was alive. What changed after that is the user's. */
  seen?: Uint8Array;
}

export interface GuardNote {
  text: string;
  saved?: string;
}

/** The plan and the progress where the agent finds them. */
export interface WorkspacePlanFiles {
  readonly paths: { plan?: string; progress?: string };
  /** They are the user's own files, which the user may save at any moment, and not copies. */
  readonly areShared: boolean;
  read(): RawPlanFiles;
  /** Shared files that are no longer as `over` has them stay, and it throws `ChangedMeanwhile`. */
  write(planFiles: PlanFiles, over: RawPlanFiles): void;
}

/** Hands the workspace to an agent, takes it back, and undoes what may not stay. */
export interface AgentGuard {
  /** Notes who is about to start, and copies those of the `guarded` files that git does not see. */
  beforeAgent(turn: Turn, given: PlanFiles, guarded?: readonly string[]): Promise<void>;
  /** Undoes what the agent did to git, and after a review, all that changed. */
  restoreAfterAgent(): Promise<GuardNote[]>;
  /** Saves these files, then puts them back as `commit` has them, by default the base. Returns where they are saved. */
  putBack(files: readonly Repair[], commit?: string): Promise<string>;
  /** Saves a version of a file that is about to be replaced, and returns where. */
  save(path: string, content: Uint8Array | string): string;
  /** The same for an edit of the plan. One that may be the user's is kept until they decide, with `text` to say why. */
  keepEdit(base: Plan, edited: Uint8Array, text: string): string;
  /** Whatever changes from here on is not the agent's. */
  endTurn(): void;
}

/** A folder with one commit's files in it. */
export interface Tree {
  root: string;
  /** Where the setup has just been run on it. */
  setup?: GateResult;
  /** The result's `tests.report` is a key for `Services.readReport`. A second try, after `retryOf`, runs alone. */
  runGate(
    gate: Gate,
    log: string,
    options?: Partial<Parameters<WorkCopy['run']>[1]> & { retryOf?: GateResult },
  ): Promise<GateResult>;
  /** The gate has passed beside another run of itself, and has never been seen to clash. */
  bearsCompany(gate: Gate): boolean;
}

export interface TreeOptions {
  job: OpenJob;
  signal: AbortSignal;
  /** Picks the files that belong to the work although a gate has made them. */
  isWanted?(path: string): boolean;
  /** Asks for a clean checkout, with only these of the workspace's local files added. */
  local?: readonly string[];
  /** The setup does not run: the workspace's own dependencies and build output are brought in with `local`. */
  borrows?: boolean;
}

export interface CommitRequest {
  message: string;
  job: StoryJob;
  signal: AbortSignal;
  /** Asked where a hook has changed the work, which a snapshot then shows. Otherwise the commit is taken back. */
  acceptsChange(): Promise<boolean>;
}

export type Committed =
  | { kind: 'landed'; commit: string }
  | { kind: 'refused'; output: string }
  | { kind: 'taken-back' }
  /** The branch has moved meanwhile. */
  | { kind: 'overtaken' };

/** The folder where one story is worked on: the user's checkout, or a worktree. */
export interface Workspace {
  readonly root: string;
  readonly planFiles: WorkspacePlanFiles;
  readonly guard: AgentGuard;
  /** Starts on a story, or goes on with it. What changed since it was last put down is the user's. */
  open(job: OpenJob, signal: AbortSignal): Promise<Clash | undefined>;
  /** The work as of the last call that could change it. */
  snapshot(): Promise<Snapshot>;
  /**
   * Runs commands on any commit's files. The commit of the latest snapshot is used where it is, and what the commands
   * change in it is in the next snapshot. Any other gets a spare worktree, so no kill can leave its files here.
   */
  withTree<T>(commit: string, options: TreeOptions, use: (tree: Tree) => Promise<T>): Promise<T>;
  localFiles(): Promise<LocalFiles>;
  /** The latest subjects that people have given their commits. */
  recentSubjects(): Promise<string[]>;
  /** After a refused commit: what the hooks that judge messages have against this one, if anything. */
  refusalOfMessage(request: Omit<CommitRequest, 'acceptsChange'>): Promise<string | undefined>;
  /** Commits the work and the plan files, and moves the branch there. */
  commit(request: CommitRequest): Promise<Committed>;
  /** In a worktree, saves the work and returns the commit that holds it. In the checkout, the work just stays. */
  putDown(job: StoryJob): Promise<string | undefined>;
  /** Keeps the work under a ref, and takes it out of the tree. */
  shelve(job: StoryJob): Promise<Shelf | undefined>;
  /** The work has landed, or there was none. */
  close(job?: StoryJob): Promise<void>;
}

/** Ralph's own copy of the plan and the progress. */
export interface PlanStore {
  /** With whatever the user has changed. Not to be called while an agent shares the files. */
  read(): Promise<PlanFiles>;
  /**
   * Changes are made one at a time, to the files as they are now. With `by`, a change to the stories is journalled.
   * `left` is what a workspace has. Where it shares the files, the change is to Ralph's copy, and is written over that.
   */
  update(change: (planFiles: PlanFiles) => PlanFiles, by?: 'user' | 'agent', left?: RawPlanFiles): Promise<PlanFiles>;
}

export interface GateFileList {
  files: GateFile[];
  /** Those that the story may change, and those that it may change if a reviewer agrees. */
  allowed: string[];
  named: string[];
}

export interface Checks {
  runGuards(input: CheckInput): Promise<GuardFinding[]>;
  runChecks(input: GatedInput): Promise<Finding[]>;
  lostTests(input: Pick<GatedInput, 'gates' | 'reportsOf'>): Promise<Finding[]>;
  prove(input: ProofInput): Promise<Proof>;
  checkInBrowser(input: BrowserInput): Promise<Seen>;
  tryApp(input: Pick<BrowserInput, 'app' | 'withCopy'>, commit: string): Promise<Obstacle | undefined>;
  listGateFiles(input: Pick<CheckInput, 'base' | 'hooks' | 'realPath' | 'job' | 'grants'>): GateFileList;
}

/** Everything that the effects use. */
export interface Services {
  workspace(slot: number): Workspace;
  planStore: PlanStore;
  /** They are loaded when they are first needed. */
  checks(): Promise<Checks>;
  parsePlan(file: string, bytes: Uint8Array, list?: string): Promise<Plan>;
  readEdits(before: Plan, after: Uint8Array | undefined): Promise<PlanEdits>;
  /** The commit at the tip of the run's branch, and that of any other revision. */
  branchTip(): Promise<string | undefined>;
  resolve(revision: string): Promise<string | undefined>;
  detectGates(root: string): Gate[];
  matches(path: string, globs: readonly string[]): boolean;
  /** A short name for a long text. */
  digest(text: string): string;
  readsAgentsFile(engine: string, root: string): boolean;
  /** What the user wrote for the agent: the prompt file as it is now, and as it was when the run started. */
  userPrompt(): { current?: string; approved?: string };
  template(name: string): string;
  ralphCommand(): string;
  /** Replaces secrets with their names, but for those that `earlier` has. */
  mask(text: string, earlier?: string): string;
  runAgent(call: AgentCall, job: Context): Promise<AgentResult>;
  readReport(key: string): Promise<TestReport | undefined>;
  /** The tree on which each command last passed. */
  passes: Map<string, { tree: string; result: GateResult }>;
  /** A diff of the user's uncommitted changes to the documents that the story names. */
  editsToDocuments(story: Story): Promise<string | undefined>;
  /** Reverts a story's commits and reopens it. */
  reject(story: string, reason: string): Promise<void>;
  /** Merges an edit that was kept aside into the plan's file. */
  applyEdit(name: string): Promise<void>;
  /** The files of the browser checks that have landed in this commit's history. */
  browserChecksIn(commit: string): Promise<string[]>;
  logFile(name: string): string;
  screenshotFolder(name: string): string;
  emit(event: EventBody): void;
  show(event: ActivityEvent): void;
  now(): number;
}
