import type { Writable } from 'node:stream';
import type { AgentCall } from '../core/agent.ts';
import type { Confinement } from '../sys/supervise.ts';
import type { Json } from './json.ts';
import type { Transcript } from './transcript.ts';
import type { StopReason } from './watchdog.ts';

/** The user's settings for one engine. */
export interface EngineSetup {
  /** The executable. For the engine named `command`, a line of shell. */
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  sandbox?: Confinement;
}

/** What one call asks of a command line. */
interface Invocation {
  model?: string;
  resume?: string;
  /** The user's own arguments. */
  extra: string[];
}

export interface Ending {
  code: number | null;
  signal: string | null;
  /** Why Ralph ended the process, if it did. */
  stopped?: StopReason;
  /** The end of what it wrote to stderr since the model last did anything. */
  stderr: string;
}

/** Turns one process's output into calls on its transcript. Every part is optional. */
export interface Listener {
  /** An option that older builds reject. If this one does, it is started again without. */
  newerArgs?: string[];
  /** What to try once in their place, going by the words of the refusal. */
  insteadOfNewer?(refusal: string): string[];
  /** A line of stdout that is a JSON object. */
  event?(event: Json, line: string): void;
  /** Any other line of stdout. */
  line?(line: string): void;
  /** Takes stdout as it comes, in place of `event` and `line`. */
  stdout?(chunk: Buffer): void;
  stderrLine?(line: string): void;
  /** Takes over stdin, for an agent that is not simply handed its prompt there. */
  talk?(stdin: Writable): Promise<void>;
  /** For a CLI without an end event: asked once it has gone quiet. If it says yes, the process is ended. */
  seemsDone?(): boolean;
  /** The process is gone, and all its output has been read. */
  close?(ending: Ending): void;
}

type Environment = Record<string, string | undefined>;

/** For a CLI that would bill a key in the environment, although the user has a subscription. */
interface Subscription {
  keys: string[];
  /** Whether a variable or a file shows the login. */
  isStored(env: Environment): boolean;
  /** A command that tells, for a login that is kept elsewhere. */
  status?: { args: string[]; read(stdout: string): boolean };
  /** The variable that sends the CLI to another provider, who is owed the key and must not get the login. */
  otherProvider?(env: Environment): string | undefined;
}

/** The adapter for one agent CLI: a command line in, a transcript out. */
export interface Engine {
  name: string;
  /** Empty where the user has to name one. */
  executable: string;
  installHint: string;
  loginHint: string;
  /** What the CLI writes to, relative to HOME. A sandbox has to leave these writable. */
  stateDirs: string[];
  /** Whether the CLI reads AGENTS.md by itself in a project with these files. */
  readsAgentsFile(hasFile: (name: string) => boolean): boolean;
  /** The setup's `command` is a line of shell, and gets the prompt exactly as it is. */
  isShellLine?: boolean;
  /** It may say what a call has cost. */
  reportsCost?: boolean;
  subscription?: Subscription;
  args(invocation: Invocation): string[];
  listen(transcript: Transcript, call: AgentCall, setup: EngineSetup): Listener;
  /** A command that tells whether the CLI is logged in, without calling a model. Undefined is "cannot tell". */
  loginCheck?: { args: string[]; read(result: { code: number; stdout: string }): boolean | undefined };
}

/** `flags`, unless the user's own arguments settle the same matter with one of `rivals`. */
export const unlessGiven = (extra: string[], rivals: string[], flags: string[]): string[] =>
  extra.some((arg) => rivals.includes(arg.replace(/=.*/s, ''))) ? [] : flags;

export const option = (flag: string, value: string | undefined): string[] => (value ? [flag, value] : []);
