// What the workspaces of one run share.

import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../core/config.ts';
import type { EventBody } from '../core/events.ts';
import type { TestReport } from '../core/gate.ts';
import type { Settings } from '../core/settings.ts';
import { slug } from '../core/text.ts';
import type { Git } from '../git/git.ts';
import { makePrivateDir, stateHome } from '../sys/files.ts';
import { sha256 } from '../sys/hash.ts';
import type { Confinement } from '../sys/supervise.ts';
import { Checkout, type CheckoutOptions } from './checkout.ts';
import type { GateOutput } from './gate-output.ts';

/** The outcome of each test, by a key that is small enough for the journal. */
export interface Reports {
  save(report: TestReport): Promise<string>;
  load(key: string): Promise<TestReport | undefined>;
}

export interface RunScope {
  settings: Settings;
  config: Config;
  stateDir: string;
  /** The user's checkout, which has the files to copy into worktrees. */
  home: string;
  /** The project's root, from the top of the repository. */
  prefix: string;
  /** The plan, the progress and new archives, from the top of the repository. */
  planPaths: string[];
  /** New archives that worktrees have to commit, from the top of the repository. */
  archived: string[];
  /** The plans of earlier runs. That one has uncommitted changes says nothing about this run's work. */
  knownPlans?: string[];
  gateOutput: GateOutput;
  reports: Reports;
  /** For agents, gates and hooks. */
  environment(slot: number): Record<string, string>;
  confine(purpose: 'agent' | 'gate' | 'commit', place: Place, engine?: string): Confinement | undefined;
  /** A path as the user would type it. */
  shown(file: string): string;
  logFile(name: string): string;
  emit(event: EventBody): void;
}

/** One checkout. */
export interface Place {
  /** `checkout` for the user's own. */
  name: string;
  git: Git;
  gitDir: string;
  commonDir: string;
  planPaths: { plan?: string; progress?: string };
  isUsersCheckout: boolean;
  rules: Pick<CheckoutOptions, 'leavesHistory' | 'branch' | 'usersFiles'>;
}

export const slotDir = (stateDir: string, name: string): string => path.join(stateDir, 'slots', name);

/** Not under `.git`, whose files test runners skip and agents may not edit, nor where tools would find the user's. */
export function worktreeDir({ stateDir, home }: Pick<RunScope, 'stateDir' | 'home'>, name: string): string {
  const hash = sha256(stateDir, 8);
  return path.join(
    fs.realpathSync(makePrivateDir(path.join(stateHome(), 'ralph-worktrees'))),
    `${slug(path.basename(home)) || 'project'}-${hash}-${name}`,
  );
}

export function openCheckout({ stateDir, planPaths, gateOutput }: RunScope, place: Place): Checkout {
  const { name, git, gitDir, commonDir, rules } = place;
  return new Checkout({ ...rules, git, gitDir, commonDir, dir: slotDir(stateDir, name), planPaths, gateOutput });
}
