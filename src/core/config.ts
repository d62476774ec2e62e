import type { App } from './browser.ts';
import type { Gate } from './gate.ts';
import type { RunOptions } from './settings.ts';

/** In order of preference. */
export const CONFIG_FILES = ['.ralph/config.yaml', '.ralph/config.yml', '.vaibhav/config.yaml'] as const;

interface EngineConfig {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
}

export type NotifyOn = 'finish' | 'block' | 'limit' | 'failure';

/** Where to send notifications. Exactly one of `ntfy`, `webhook` and `command` is set. */
export interface NotifyTarget {
  ntfy?: string;
  webhook?: string;
  command?: string;
  /** The shape of a webhook's JSON. Default: guessed from its address. */
  format?: 'json' | 'slack' | 'discord';
  on?: NotifyOn[];
}

/** The project's config over the user's, checked and in one spelling. */
export interface Config {
  /** The project's own config file, relative to its root. */
  file?: string;
  name?: string;
  /** Defaults for flags. Paths are relative to the project's root. */
  defaults: RunOptions;
  /** In the order they run. Absent where the config names none, so that they are detected. */
  gates?: Gate[];
  /** Standing instructions, advice about files included. */
  rules: string[];
  neverTouch: string[];
  testGlobs: string[];
  commitTemplate?: string;
  app?: App;
  engines: Record<string, EngineConfig>;
  /** `ENGINE[:MODEL]` */
  reviewer?: string;
  /** `ENGINE[:MODEL]` for a story's last attempt. */
  lastAttemptEngine?: string;
  parallelGates?: number;
  /** What a fresh worktree needs: a command, and ignored files to copy in. */
  setup?: string;
  copy: string[];
  sandbox: { writable: string[]; hidden: string[] };
  notify: NotifyTarget[];
  /** Default: told from the remote. */
  forge?: 'github' | 'gitea';
  /** From the user's config only. */
  host?: string;
  /** Keys that were ignored, and the like. */
  warnings: string[];
}
