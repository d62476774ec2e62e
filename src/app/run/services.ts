// Wires the loop's ports to real agents, gates and git.
import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import type { ActivityEvent } from '../../core/events.ts';
import type { RunOptions } from '../../core/settings.ts';
import { runAgent } from '../../engines/index.ts';
import { runGate } from '../../gates/index.ts';
import { Git } from '../../git/git.ts';
import { AGENT_MARK } from '../../git/reflog.ts';
import { branchRef } from '../../git/refs.ts';
import { openShadow } from '../../git/shadow.ts';
import type { PlanStore, Services } from '../../loop/ports.ts';
import { decodeText } from '../../plan/index.ts';
import { gitNameOf } from '../../plan-store/on-branch.ts';
import { readReport, storeReport } from '../../store/reports.ts';
import { readBytes } from '../../sys/files.ts';
import { type Place, type RunScope, slotDir, worktreeDir } from '../../workspace/run-scope.ts';
import { CheckoutWorkspace } from '../../workspace/workspace.ts';
import { LandingQueue } from '../../workspace/worktree/landing-queue.ts';
import { LocalRunBranch, type RunBranch } from '../../workspace/worktree/run-branch.ts';
import { WorktreeWorkspace } from '../../workspace/worktree/workspace.ts';
import { removeWorktree } from '../../workspace/worktree/worktrees.ts';
import { engineSetup } from '../engines.ts';
import { template } from '../prompts.ts';
import { revertStory } from '../steering/revert.ts';
import { inspector } from './inspector.ts';

export interface ServicesOptions {
  project: Project;
  scope: RunScope;
  options: RunOptions;
  planStore: PlanStore;
  /** Where commits go. */
  branch?: string;
  /** Default: that branch in this repository. */
  runBranch?: RunBranch;
  /** Where stories are not committed, the files that the user had changed at the start. */
  usersFiles?: ReadonlySet<string>;
  show?(event: ActivityEvent): void;
}

export interface LocalServices extends Services {
  workspace(slot: number): CheckoutWorkspace;
  /** The user's own checkout, also in a run that works in worktrees. */
  checkout(): CheckoutWorkspace;
  runBranch?: RunBranch;
}

export function readPrompt({ root }: Project, file: string | undefined): string | undefined {
  const bytes = file === undefined ? undefined : readBytes(path.resolve(root, file));
  return bytes && decodeText(bytes);
}

export async function createServices(given: ServicesOptions): Promise<LocalServices> {
  const { project, scope, options, planStore, branch, usersFiles, show = () => {} } = given;
  const { root, repo, stateDir } = project;
  const { settings, config } = scope;
  const { git, gitDir } = repo ? { git: new Git(repo.top), gitDir: repo.gitDir } : await openShadow(root, stateDir);
  const commonDir = repo?.commonDir ?? gitDir;
  const files = { plan: settings.planFile, progress: settings.progressFile };
  const onClash = (paths: string[]) =>
    scope.emit({
      type: 'notice',
      level: 'warning',
      text: `Your checkout keeps your own version of ${paths.join(', ')}, which a story has changed too. Compare with: git diff`,
    });
  const runBranch =
    given.runBranch ??
    (settings.isolated && branch
      ? new LocalRunBranch({ git, gitDir, commonDir, stateDir, branch, planPaths: scope.planPaths, onClash })
      : undefined);

  function inCheckout(name: string): CheckoutWorkspace {
    const leavesHistory = !repo || (settings.source === 'prompt' && !settings.autoCommit);
    const rules = { leavesHistory, usersFiles, branch: branch && !settings.isolated ? branchRef(branch) : undefined };
    return new CheckoutWorkspace(scope, { name, git, gitDir, commonDir, planPaths: files, rules });
  }

  function inWorktree(name: string, onto: RunBranch): CheckoutWorkspace {
    const dir = worktreeDir(scope, name);
    // A plan outside the repository gets a copy elsewhere. A link is not followed from a worktree: it may lead back here.
    const copyOf = (file?: string) => {
      if (file === undefined) return undefined;
      const known = gitNameOf(project, file);
      if (known === undefined) return path.join(slotDir(stateDir, name), path.basename(file));
      return path.relative(`/${scope.prefix}`, `/${known}`);
    };
    const place: Place = {
      name,
      git: new Git(dir),
      gitDir: path.join(commonDir, 'worktrees', path.basename(dir)),
      commonDir,
      planPaths: { plan: copyOf(files.plan), progress: copyOf(files.progress) },
      rules: { leavesHistory: false },
    };
    return new WorktreeWorkspace(scope, place, onto);
  }

  const opened = new Map<string, CheckoutWorkspace>();
  function named(name: string): CheckoutWorkspace {
    const workspace =
      opened.get(name) ?? (runBranch && name !== 'checkout' ? inWorktree(name, runBranch) : inCheckout(name));
    opened.set(name, workspace);
    return workspace;
  }
  const workspace = (slot: number) => named(runBranch ? String(slot + 1) : slot === 0 ? 'checkout' : 'aside');
  const approved = readPrompt(project, settings.promptFile);

  const services: LocalServices = {
    ...inspector,
    workspace,
    checkout: () => named('checkout'),
    runBranch,
    planStore,
    line: new LandingQueue(),
    userPrompt: () => ({ current: readPrompt(project, settings.promptFile) ?? approved, approved }),
    template,
    runAgent(call, { slot }) {
      const env = { ...call.env, ...scope.environment(slot), GIT_REFLOG_ACTION: AGENT_MARK };
      const sandbox = scope.confine('agent', workspace(slot).place, call.engine.name);
      return runAgent({ ...call, env }, { ...engineSetup(config, options, call.engine.name), sandbox });
    },
    async runGate(gate, { slot }, { log, signal }) {
      const { root: cwd, place, checkout } = workspace(slot);
      checkout.forget();
      const [env, sandbox] = [scope.environment(slot), scope.confine('gate', place)];
      const { result, report } = await runGate(gate, {
        cwd,
        env,
        timeoutMs: settings.gateTimeoutMs,
        logFile: log,
        sandbox,
        signal,
      });
      return report && result.tests
        ? { ...result, tests: { ...result.tests, report: storeReport(stateDir, report) } }
        : result;
    },
    readReport: async (key) => readReport(stateDir, key),
    passes: new Map(),
    async reject(story, reason) {
      await revertStory(services, settings, story, reason);
      opened.get('checkout')?.checkout.forget();
    },
    logFile: scope.logFile,
    emit: scope.emit,
    show,
    now: Date.now,
  };
  return services;
}

/** Their work is saved as commits by then. */
export function removeWorktrees({ stateDir, repo }: Project): void {
  const slots = path.dirname(slotDir(stateDir, '_'));
  for (const name of repo && fs.existsSync(slots) ? fs.readdirSync(slots).filter((one) => /^\d+$/.test(one)) : []) {
    if (repo) removeWorktree(repo.commonDir, worktreeDir({ stateDir, home: repo.top }, name));
    fs.rmSync(slotDir(stateDir, name), { recursive: true, force: true });
  }
}
