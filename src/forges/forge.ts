// What Ralph needs of a forge. Each forge is one file that implements this.
import { RalphError } from '../core/errors.ts';

export interface Issue {
  number: number;
  url: string;
  title: string;
  body: string;
  /** Absent where no account of this forge wrote it, as after a migration. */
  author?: string;
  isOpen: boolean;
  isPull: boolean;
  /** Times are epoch milliseconds. */
  updatedAt: number;
}

/** A place in the diff, and the conversation about it. */
export interface Thread {
  id: string;
  path: string;
  line?: number;
  hunk: string;
  isResolved?: boolean;
  /** What the forge needs to post a reply there. */
  address: Record<string, unknown>;
}

export interface Comment {
  /** Unique among all kinds of comment. */
  id: string;
  url: string;
  author?: string;
  body: string;
  at: number;
  /** It is the text of a review that approves. */
  isApproval?: boolean;
  thread?: Thread;
  /** For a comment on a line, the `id` of its review's text. */
  review?: string;
}

/** A branch, and the repository that has it, as `owner/name`. */
export interface Head {
  repo: string;
  branch: string;
}

export interface Pull {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  title: string;
  isDraft: boolean;
  body: string;
  base: string;
  commit: string;
}

export interface NewPull {
  head: Head;
  base: string;
  title: string;
  body: string;
  /** No story is left to do. */
  isFinished: boolean;
}

export interface Check {
  name: string;
  state: 'passed' | 'failed' | 'other';
  summary: string;
  url?: string;
  /** Undefined where Ralph cannot get at it. */
  log(): Promise<string | undefined>;
}

export interface Forge {
  /** `owner/name`: the repository that has the issues, and gets the pull requests. */
  readonly repo: string;
  /** For git, where the user's own login does not work. */
  readonly token?: string;
  repository(name?: string): Promise<{ defaultBranch: string; parent?: string }>;
  /** Throws where the login may not write these. */
  requireAccess(to: 'issues' | 'pulls'): Promise<void>;
  /** Whether that account has write access, or is the one that Ralph is logged in as. Undefined where the forge does not tell. */
  isMaintainer(login: string | undefined): Promise<boolean | undefined>;
  /** What makes it tell. */
  readonly accessAdvice: string;

  issue(number: number): Promise<Issue | undefined>;
  /** The open ones. */
  issuesLabelled(label: string): Promise<Issue[]>;
  /** Who gave the label last, and whether the title or the text may have changed since. */
  labelling(issue: Issue, label: string): Promise<{ by?: string; mayHaveChanged: boolean }>;
  /** The issues of this repository that the forge itself lists as blocking it. */
  blockers(issue: Issue): Promise<number[]>;
  /** Of an issue, or of a pull request's conversation. */
  comments(number: number): Promise<Comment[]>;
  comment(number: number, body: string, thread?: Thread): Promise<void>;

  /** The latest. */
  findPull(head: Head, state: 'open' | 'closed'): Promise<Pull | undefined>;
  createPull(pull: NewPull): Promise<Pull>;
  pull(number: number): Promise<Pull>;
  /** `writtenAt` is the author's time, which a rebase keeps. */
  commitsOf(number: number): Promise<{ message: string; writtenAt: number }[]>;
  edit(number: number, changes: { title?: string; body?: string }): Promise<void>;
  /** The title that it gets there. */
  titleFor(pull: Pick<NewPull, 'title' | 'isFinished'>): string;
  /** The texts of submitted reviews, and their comments on lines. */
  reviews(number: number): Promise<Comment[]>;
  checks(commit: string): Promise<Check[]>;
}

/** Trouble that passes by itself. */
export class Outage extends RalphError {
  /** How long the forge has asked to be left alone. */
  readonly waitMs?: number;

  constructor(message: string, waitMs?: number) {
    super('failed', message, { next: 'Nothing is lost. Try again once it answers.' });
    this.waitMs = waitMs;
  }
}
