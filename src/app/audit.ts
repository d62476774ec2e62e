// Runs the gates again on each story's commit, in a throwaway worktree. It needs nothing but the repository.

import path from 'node:path';
import { loadConfig } from '../config/index.ts';
import { fromRoot, gitOf, type Project } from '../config/project.ts';
import { greenGatesIn, trailerName } from '../core/commit-message.ts';
import { hasTitle } from '../core/commit-subject.ts';
import type { Config } from '../core/config.ts';
import { RalphError, usageError } from '../core/errors.ts';
import { type Gate, type GateResult, isGreen } from '../core/gate.ts';
import { verifyGates } from '../core/grants.ts';
import type { Story } from '../core/plan.ts';
import type { RunOptions } from '../core/settings.ts';
import type { Git } from '../git/git.ts';
import { type Logged, ralphCommits } from '../git/log.ts';
import { defaultBranches } from '../git/refs.ts';
import { runGate } from '../loop/gates.ts';
import { defaultPlanFile, readPlanFile } from '../plan-store/plans.ts';
import { readLatestRun } from '../store/journal.ts';
import { makePrivateDir } from '../sys/files.ts';
import { openWorkspaces } from '../workspace/index.ts';
import { withTemporaryState } from '../workspace/worktree/temporary.ts';
import { projectGates } from './gates.ts';
import { createScope } from './run/scope.ts';
import { settle } from './run/settings.ts';

export interface Audited {
  story: string;
  commit: string;
  subject: string;
  holds: boolean;
  gates: GateResult[];
  /** Gates that the commit lists, and whose commands are not known here. */
  unknown: string[];
}

export interface AuditOptions extends Pick<RunOptions, 'prd' | 'verifyCommand' | 'gateTimeout' | 'sandbox'> {
  /** Default: the commits that the default branch does not have, else all. */
  range?: string;
  /** In place of a range. They need not be stories'. */
  commits?: Logged[];
  signal: AbortSignal;
  onCommit?(audited: Audited): void;
}

/** Oldest first. */
async function storyCommits(git: Git, range: string | undefined, runBranch: string | undefined): Promise<Logged[]> {
  const within = async (...revisions: string[]) =>
    (await ralphCommits(git, ['--reverse', ...revisions])).filter(({ story }) => story);
  if (range !== undefined) {
    if (!range.startsWith('-') && (await git.ask(['rev-list', '--max-count=1', range, '--'])) !== undefined)
      return within(range);
    throw usageError(`Git does not know the range "${range}".`, 'Give one such as main..HEAD.');
  }
  const defaults = await defaultBranches(git);
  for (const tip of ['HEAD', ...(runBranch ? [runBranch] : [])]) {
    const unmerged = (await git.resolve(tip)) ? await within(tip, '--not', ...defaults) : [];
    if (unmerged.length > 0) return unmerged;
  }
  return (await git.resolve('HEAD')) ? within('HEAD') : [];
}

/** The gates as that commit has them. What it lacks, such as an ignored plan, comes from the checkout. */
async function gatesAt(
  there: Project,
  here: Project,
  own: Config,
  { story, subject }: Logged,
  options: RunOptions,
): Promise<Gate[]> {
  const theirs = await loadConfig(there.root).catch(() => own);
  const config = theirs.file ? theirs : own;
  const planIn = async (project: Project) => {
    const file = options.prd ?? (await defaultPlanFile(project, config.defaults.prd));
    return file === undefined ? undefined : readPlanFile(project, file);
  };
  const committed = await planIn(there).catch(() => undefined);
  const plan = committed ?? (await planIn(here).catch(() => undefined));
  // The checkout may have the next plan by now, which reuses the ids.
  const isIt = (one: Story) => one.id === story && (committed !== undefined || hasTitle(subject, one));
  const shared = projectGates(there.root, config, plan, options.verifyCommand);
  return [...shared, ...verifyGates(plan?.stories.find(isIt)?.verify ?? [], shared)];
}

/** A commit answers for the gates that it says were green, and for all where it does not say. */
function dueGates(known: readonly Gate[], logged: Logged, asked: readonly string[] = []) {
  const green = logged.gates === undefined ? known.map(trailerName) : greenGatesIn(logged.gates);
  return {
    due: known.filter((gate) => green.includes(trailerName(gate)) || asked.includes(gate.command)),
    unknown: green.filter((name) => !known.some((gate) => trailerName(gate) === name)),
  };
}

export async function audit(project: Project, options: AuditOptions): Promise<Audited[]> {
  const { range, signal, onCommit } = options;
  const git = gitOf(project);
  if (!git)
    throw new RalphError('repository', 'There are no commits to audit outside git.', {
      next: 'Run the gates with: ralph check',
    });
  const last = readLatestRun(project.stateDir)?.state;
  const commits = options.commits ?? (await storyCommits(git, range, last?.branch));
  const config = await loadConfig(project.root);
  const flagsOf = ({ run }: Logged): RunOptions => {
    const runsPlan = last?.run === run ? last?.options.prd : undefined;
    return {
      prd: options.prd === undefined ? runsPlan : fromRoot(project, options.prd),
      verifyCommand: options.verifyCommand ?? last?.options.verifyCommand,
    };
  };

  const { gateTimeout, sandbox } = options;
  const { settings } = await settle(project, config, { task: 'audit', gateTimeout, sandbox });
  return withTemporaryState(project, async (scratch) => {
    const scope = createScope({ project: scratch, config, settings, run: 'audit', emit() {} });
    makePrivateDir(path.dirname(scope.logFile('audit')));
    const workspace = (await openWorkspaces(scratch, scope, {})).checkout();
    const services = { emit: scope.emit, logFile: scope.logFile, readReport: scope.reports.load };
    const audited: Audited[] = [];
    for (const logged of commits) {
      const { commit, subject, story = '' } = logged;
      const job = { run: 'audit', story, settings, slot: 0, sequence: 0, gates: [], green: [], baselines: {} };
      const result = await workspace.withTree(commit, { job, signal }, async (folder) => {
        const known = await gatesAt({ ...project, root: folder.root }, project, config, logged, flagsOf(logged));
        const { due, unknown } = dueGates(known, logged, options.verifyCommand);
        const gates: GateResult[] = [];
        for (const gate of due)
          gates.push({ ...(await runGate({ services, job, folder, signal }, gate)), log: undefined });
        const isUnchecked = gates.length === 0 && unknown.length > 0;
        return { story, commit, subject, holds: gates.every(isGreen) && !isUnchecked, gates, unknown };
      });
      if (signal.aborted) break;
      audited.push(result);
      onCommit?.(result);
    }
    return audited;
  });
}
