// What a check is given. Paths are relative to the project's root, which in a monorepo makes some start with `../`.
import type { App, Seen } from './browser.ts';
import type { Finding } from './finding.ts';
import type { Gate, GateResult, TestReport } from './gate.ts';
import type { Grants } from './grants.ts';
import type { StoryJob } from './job.ts';
import type { LeftOut } from './left-out.ts';
import type { Claim } from './outcome.ts';
import type { Plan, Story } from './plan.ts';
import type { Citation } from './proof.ts';

export interface Files {
  read(path: string): string | undefined;
  /** The names in a folder. */
  list(dir: string): string[];
}

/** One commit's files. What no commit holds, such as a hook or an ignored script, reads as it was at that time. */
export interface Version extends Files {
  commit: string;
  /** Every file of the commit. */
  paths(): Promise<string[]>;
}

/** What gates see in a workspace, and a fresh clone would not have. A folder ends with a slash. */
export interface LocalFiles {
  /** With the gate output. */
  ignored: string[];
  /** The user's own changes. */
  uncommitted: string[];
}

export interface CommitHooks {
  files: string[];
  /** Of the hooks in git's config. */
  commands: string[];
  /** The top of the repository, where they run: `.`, or the likes of `../..`. */
  top: string;
  /** The agent changed `core.hooksPath` or a hook in git's config, which has been put back. */
  wereMoved: boolean;
}

export interface Blob {
  oid: string;
  size: number;
}

/** What a commit of the work would add to the repository: so also the user's lines in a file that is `mixed`. */
export interface NewContent {
  /** `isMoved`: the same bytes were in a file that the work changes or deletes. */
  files: (Blob & { path: string; before?: Blob; isMoved: boolean })[];
  /** What it changes or deletes, as it was. */
  replaced: Blob[];
  /** Each with its bytes, as Latin-1. */
  read<T extends Blob>(blobs: readonly T[]): AsyncIterable<[T, string]>;
  /** What a push would send for these bytes, if they point to a file in Git LFS of at most `most` bytes. */
  inLfs(pointer: string, most: number): Promise<string | undefined>;
  /** Those of these lines of text that some file had already. */
  wasThere(texts: readonly string[]): Promise<Set<string>>;
}

/** A story's work so far, as one commit on a base. The plan, the progress and gate output are no part of it. */
export interface Snapshot {
  /** HEAD, with the user's uncommitted changes. */
  base: Version;
  work: Version;
  /** Names the exact content of `work`. */
  tree: string;
  /** The same, but for the plan and the progress, which each landing changes. */
  content(): string;
  /** The files that differ between the two commits. */
  paths: string[];
  /** Those, and the guarded files that have changed out of git's sight. */
  changed: ReadonlySet<string>;
  leftOut: LeftOut[];
  hooks: CommitHooks;
  /** Both commits hold uncommitted changes of the user's. */
  dirty: boolean;
  /** Files where the work cannot be told from those changes, so that a commit would hold both. */
  mixed: { path: string; isOverlooked: boolean; saved: string }[];
  /** The name under which a change to this file shows, whatever links lead to it. */
  realPath(path: string): string;
  /** The work as a patch, with the files in `first` first. */
  diff(first: readonly string[]): Promise<string>;
  newContent(): Promise<NewContent>;
  /** The files that differ from those of an earlier snapshot. */
  changedSince(earlier: Snapshot): Promise<string[]>;
}

export interface CheckInput extends Snapshot {
  job: StoryJob;
  story: Story;
  plan?: Plan;
  grants: Grants;
}

export interface GatedInput extends CheckInput {
  claim: Claim;
  /** The gates have let this very commit through. */
  gates: GateResult[];
  local: LocalFiles;
  /** Runs gates on a clean checkout of a commit, with these `local` files added. Returns the red ones. */
  redOn(commit: string, gates: readonly Gate[], local?: readonly string[]): Promise<GateResult[]>;
  /** A gate's JUnit report on this work, and its last one on accepted work. */
  reportsOf(result: GateResult): Promise<{ before: TestReport; after: TestReport } | undefined>;
}

/** A file to put back as the base has it, or with this `text`. */
export interface Repair {
  path: string;
  text?: string;
}

export type GuardFinding = Finding & { repair?: Repair };

/** A check that runs before the gates, also where the agent made no claim, and can have files put back. */
export type Guard = (input: CheckInput) => GuardFinding[] | Promise<GuardFinding[]>;

/** A check that runs once the gates are green. */
export type Check = (input: GatedInput) => Finding[] | Promise<Finding[]>;

/** The work in a folder of its own, where files may be changed freely. */
export interface WorkCopy {
  root: string;
  run(gate: Gate, options: { env: Record<string, string>; timeoutMs?: number }): Promise<GateResult>;
}

export interface ProofInput extends Pick<Snapshot, 'base' | 'work' | 'paths'> {
  testGlobs: string[];
  criteria: readonly string[];
  citations: readonly Citation[];
  seen?: Seen;
  /** No test is meant to fail without the work, so the old ones are its evidence. */
  isRefactoring: boolean;
  /** Those that are green on the work, or where none has been run, all. */
  gates: (Gate & Partial<Pick<GateResult, 'status'>>)[];
  /** How long a round of them takes. */
  roundMs?: number;
  /** The copy borrows the workspace's dependencies, unless it `isInstalled` by the setup. */
  withCopy<T>(commit: string, isInstalled: boolean, use: (copy: WorkCopy) => Promise<T>): Promise<T>;
  signal: AbortSignal;
  onProgress(text: string): void;
}

export interface BrowserInput extends Pick<ProofInput, 'base' | 'work' | 'paths' | 'withCopy'> {
  app: App;
  testGlobs: string[];
  /** The files of the checks that the agent cites, and of those that earlier stories have landed. */
  cited: readonly string[];
  landed: readonly string[];
  /** It looks, and keeps the screenshots, whatever has changed. */
  isAskedFor?: boolean;
  /** Where the screenshots go. */
  folder: string;
  signal: AbortSignal;
}
