// Runs the gates again on each story's commit, in a throwaway worktree. It needs nothing but the repository.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Config } from '../core/config.ts';
import { RalphError } from '../core/errors.ts';
import { type Gate, type GateResult, isGreen } from '../core/gate.ts';
import type { Context } from '../core/job.ts';
import type { RunOptions } from '../core/settings.ts';
import type { Git } from '../git/git.ts';
import { type Logged, ralphCommits } from '../git/log.ts';
import { tipOf } from '../git/refs.ts';
import type { Trunk } from '../git/trunk.ts';
import { numbered } from '../loop/desk.ts';
import { runGate } from '../loop/gates.ts';
import { readLatestRun } from '../store/journal.ts';
import { makePrivateDir } from '../sys/files.ts';
import { loadConfig } from './config/index.ts';
import { projectGates } from './gates.ts';
import { defaultPlanFile, readPlanFile } from './plans.ts';
import { fromRoot, gitOf, type Project } from './project.ts';
import { LocalBooks } from './run/books.ts';
import { settle } from './run/settings.ts';
import { createSite } from './run/site.ts';
import { createWorkshop, removeWorktrees } from './run/workshop.ts';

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
    throw new RalphError('usage', `Git does not know the range "${range}".`, { next: 'Give one such as main..HEAD.' });
  }
  const defaults = await git.lines([
    'for-each-ref',
    '--format=%(refname)',
    'refs/heads/main',
    'refs/heads/master',
    'refs/remotes/*/main',
    'refs/remotes/*/master',
  ]);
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
  { story }: Logged,
  options: RunOptions,
): Promise<Gate[]> {
  const theirs = await loadConfig(there.root);
  const config = theirs.file ? theirs : own;
  const planIn = async (project: Project) => {
    const file = options.prd ?? defaultPlanFile(project, config.defaults.prd);
    return file === undefined ? undefined : readPlanFile(project, file);
  };
  const plan = (await planIn(there).catch(() => undefined)) ?? (await planIn(here).catch(() => undefined));
  const checks = numbered('verify', plan?.stories.find(({ id }) => id === story)?.verify ?? []);
  return [...projectGates(there.root, config, plan, options.verifyCommand), ...checks];
}

export async function audit(project: Project, { range, signal, onCommit, ...flags }: AuditOptions): Promise<Audited[]> {
  const git = gitOf(project);
  if (!git)
    throw new RalphError('repository', 'There are no commits to audit outside git.', {
      next: 'Run the gates with: ralph check',
    });
  const last = readLatestRun(project.stateDir)?.state;
  const commits = await storyCommits(git, range, last?.branch);
  const config = await loadConfig(project.root);
  const scratch = { ...project, stateDir: fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-audit-')) };
  const { gateTimeout, sandbox } = flags;
  const { settings } = settle(project, config, {
    task: 'audit',
    worktree: true,
    autoCommit: true,
    gateTimeout,
    sandbox,
  });
  const job: Context = {
    run: 'audit',
    settings: { ...settings, allowRed: false },
    slot: 0,
    sequence: 0,
    gates: [],
    green: [],
    baselines: {},
  };
  let current = '';
  const tip = async () => (await tipOf(git, current)) ?? { commit: current, tree: '' };
  const trunk: Trunk = {
    tip,
    advance: async () => false,
    keep: async (ref) => ref,
    holdWork: async () => {},
    fetch: async () => {},
  };
  const audited: Audited[] = [];
  try {
    const site = createSite({ project: scratch, config, settings, run: job.run, emit() {} });
    makePrivateDir(path.dirname(site.logFile('audit')));
    const shop = await createWorkshop({
      project: scratch,
      site,
      options: {},
      books: new LocalBooks({ project, settings }),
      trunk,
    });
    const workspace = shop.workspace(0);
    for (const logged of commits) {
      const { commit, subject, story = '' } = logged;
      current = commit;
      await workspace.open({ ...job, story }, signal);
      const sameRun = last?.run === logged.run ? last?.options : undefined;
      const options = {
        prd: flags.prd === undefined ? sameRun?.prd : fromRoot(project, flags.prd),
        verifyCommand: flags.verifyCommand ?? last?.options.verifyCommand,
      };
      const there = { ...project, root: workspace.root };
      const listed = new Map(
        [...(logged.gates ?? '').matchAll(/(\S+)=(\w+)/g)].map(([, name = '', word]) => [name, word]),
      );
      // A commit vouches for the gates that it says were green. The flag's are asked for whatever it says.
      const isDue = ({ name, command }: Gate) =>
        !logged.gates ||
        flags.verifyCommand?.includes(command) ||
        (listed.get(name.replace(/\s+/g, '-')) ?? 'red') !== 'red';
      const due = (await gatesAt(there, project, config, logged, options)).filter(isDue);
      const gates: GateResult[] = [];
      for (const gate of due) gates.push({ ...(await runGate({ shop, job, signal }, gate)), log: undefined });
      if (signal.aborted) break;
      const unknown = [...listed].flatMap(([name, word]) =>
        word === 'red' || due.some((gate) => gate.name.replace(/\s+/g, '-') === name) ? [] : [name],
      );
      const result = {
        story,
        commit,
        subject,
        holds: gates.every(isGreen) && (gates.length > 0 || unknown.length === 0),
        gates,
        unknown,
      };
      audited.push(result);
      onCommit?.(result);
    }
    return audited;
  } finally {
    removeWorktrees(scratch);
    fs.rmSync(scratch.stateDir, { recursive: true, force: true });
  }
}
