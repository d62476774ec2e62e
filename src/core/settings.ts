import type { EngineChoice } from './agent.ts';
import type { App } from './browser.ts';

/** What the user asked for: the flags of `ralph run` and `ralph loop`. Durations are milliseconds. */
export interface RunOptions {
  /** One ad-hoc story, in place of the plan. */
  task?: string;
  /** The task is not the user's own text, so it unlocks nothing. Where it needs no change, it ends as blocked. */
  isOutside?: boolean;
  /** Take the stories from these issues, and from the open ones with these labels. */
  issue?: number[];
  label?: string[];
  /** Repeat a prompt, as `ralph loop` does. With `prd`, the prompt is extra instructions for every story. */
  loop?: boolean;
  prompt?: string;
  completionPromise?: string;
  prd?: string;
  progress?: string;
  promptFile?: string;
  engine?: string;
  engineCommand?: string;
  model?: string;
  /** `ENGINE[:MODEL]`, in order of preference. */
  fallback?: string[];
  /** `ENGINE[:MODEL]` for a story's second attempt, its third, and so on. */
  escalate?: string[];
  verifyCommand?: string[];
  maxIterations?: number;
  maxAttempts?: number;
  branch?: string;
  autoCommit?: boolean;
  resume?: boolean;
  pick?: 'priority' | 'agent';
  review?: 'auto' | 'always' | 'never';
  proof?: 'auto' | 'require' | 'off';
  allowRed?: boolean;
  timeout?: number;
  idleTimeout?: number;
  gateTimeout?: number;
  /** US dollars. */
  maxCost?: number;
  maxTime?: number;
  /** A local time of day, such as `07:00`. */
  until?: string;
  /** The share of each quota window to leave unused, from 0 to 1. */
  reserve?: number;
  worktree?: boolean;
  parallel?: number;
  sandbox?: boolean;
  /** The address of a Temporal server, whose workers then do the work. It needs the add-on. */
  temporal?: string;
  /** The git remote that those workers share. */
  remote?: string;
}

/** The options, the config and the defaults, settled. Paths are relative to the project's root. */
export interface Settings {
  /** Where the work comes from. A task is a plan of one story; a prompt is one story that is never shelved. */
  source: 'plan' | 'task' | 'prompt';
  /** The task, or the prompt given on the command line. */
  text?: string;
  planFile?: string;
  progressFile?: string;
  promptFile?: string;
  configFile?: string;
  /** Without a plan: what the agent says when it has finished. */
  promise?: string;
  /** The first choice, then the fallbacks. */
  engines: EngineChoice[];
  reviewer?: EngineChoice;
  /** The steps above the first choice. */
  ladder?: EngineChoice[];
  lastAttemptEngine?: EngineChoice;
  /** Tells one command line for the agent from another. The line itself may hold a key. */
  engineCommandDigest?: string;
  /** The engines that a story may name. */
  engineNames?: readonly string[];
  /** A conversation for the first iteration to continue. */
  conversation?: string;
  /** Absent: every story may use all its attempts. */
  maxIterations?: number;
  maxAttempts: number;
  autoCommit: boolean;
  pick: 'priority' | 'agent';
  review: 'auto' | 'always' | 'never';
  /** Absent in format 1, which had none. */
  proof?: RunOptions['proof'];
  allowRed: boolean;
  timeoutMs: number;
  idleTimeoutMs: number;
  gateTimeoutMs: number;
  maxCostUsd?: number;
  /** Epoch milliseconds. */
  deadline?: number;
  reserve?: number;
  /** How many stories run at once. */
  slots: number;
  /** How many gates run at once on one machine. Absent: any number. */
  parallelGates?: number;
  /** Agents work in worktrees, not in the user's checkout. */
  isolated: boolean;
  sandbox: boolean;
  /** Gates come from detection, so a story can bring new ones. */
  detectGates: boolean;
  rules: string[];
  neverTouch: string[];
  commitTemplate?: string;
  testGlobs: string[];
  app?: App;
}

/** The id of the one story of a run that repeats a prompt. */
export const PROMPT_STORY = 'loop';
export const TASK_STORY = 'task';
