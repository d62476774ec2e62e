// Wires the loop's ports to real agents, gates and git.
import fs from 'node:fs';
import path from 'node:path';
import type { ActivityEvent } from '../../core/events.ts';
import type { RunOptions } from '../../core/settings.ts';
import { runAgent } from '../../engines/index.ts';
import { runGate } from '../../gates/index.ts';
import { Git } from '../../git/git.ts';
import { AGENT_MARK } from '../../git/reflog.ts';
import { branchRef } from '../../git/refs.ts';
import { openShadow } from '../../git/shadow.ts';
import { LocalTrunk, type Trunk } from '../../git/trunk.ts';
import { removeWorktree } from '../../git/worktrees.ts';
import type { Books, Workshop } from '../../loop/ports.ts';
import { readReport, storeReport } from '../../store/reports.ts';
import { readBytes } from '../../sys/files.ts';
import { decodeText } from '../../sys/text.ts';
import { gitNameOf } from '../branch-books.ts';
import { engineSetup } from '../engines.ts';
import type { Project } from '../project.ts';
import { template } from '../prompts.ts';
import { revertStory } from '../steering/revert.ts';
import { type Place, type Site, slotDir, worktreeDir } from '../workspace/site.ts';
import { CheckoutWorkspace } from '../workspace/workspace.ts';
import { WorktreeWorkspace } from '../workspace/worktree.ts';
import { inspector } from './inspector.ts';
import { LandingLine } from './line.ts';

export interface WorkshopOptions {
  project: Project;
  site: Site;
  options: RunOptions;
  books: Books;
  /** Where commits go. */
  branch?: string;
  /** Default: that branch in this repository. */
  trunk?: Trunk;
  /** Where stories are not committed, the files that the user had changed at the start. */
  usersFiles?: ReadonlySet<string>;
  show?(event: ActivityEvent): void;
}

export interface LocalWorkshop extends Workshop {
  workspace(slot: number): CheckoutWorkspace;
  /** The user's own checkout, also in a run that works in worktrees. */
  checkout(): CheckoutWorkspace;
  trunk?: Trunk;
}

export function readPrompt({ root }: Project, file: string | undefined): string | undefined {
  const bytes = file === undefined ? undefined : readBytes(path.resolve(root, file));
  return bytes && decodeText(bytes);
}

export async function createWorkshop(given: WorkshopOptions): Promise<LocalWorkshop> {
  const { project, site, options, books, branch, usersFiles, show = () => {} } = given;
  const { root, repo, stateDir } = project;
  const { settings, config } = site;
  const { git, gitDir } = repo ? { git: new Git(repo.top), gitDir: repo.gitDir } : await openShadow(root, stateDir);
  const commonDir = repo?.commonDir ?? gitDir;
  const files = { plan: settings.planFile, progress: settings.progressFile };
  const onClash = (paths: string[]) =>
    site.emit({
      type: 'notice',
      level: 'warning',
      text: `Your checkout keeps your own version of ${paths.join(', ')}, which a story has changed too. Compare with: git diff`,
    });
  const trunk =
    given.trunk ??
    (settings.isolated && branch
      ? new LocalTrunk({ git, gitDir, commonDir, stateDir, branch, books: site.bookFiles, onClash })
      : undefined);

  function inCheckout(name: string): CheckoutWorkspace {
    const leavesHistory = !repo || (settings.source === 'prompt' && !settings.autoCommit);
    const rules = { leavesHistory, usersFiles, branch: branch && !settings.isolated ? branchRef(branch) : undefined };
    return new CheckoutWorkspace(site, { name, git, gitDir, commonDir, books: files, rules });
  }

  function inWorktree(name: string, onto: Trunk): CheckoutWorkspace {
    const dir = worktreeDir(site, name);
    // A plan outside the repository gets a copy elsewhere. A link is not followed from a worktree: it may lead back here.
    const copyOf = (file?: string) => {
      if (file === undefined) return undefined;
      const known = gitNameOf(project, file);
      if (known === undefined) return path.join(slotDir(stateDir, name), path.basename(file));
      return path.relative(`/${site.prefix}`, `/${known}`);
    };
    const place: Place = {
      name,
      git: new Git(dir),
      gitDir: path.join(commonDir, 'worktrees', path.basename(dir)),
      commonDir,
      books: { plan: copyOf(files.plan), progress: copyOf(files.progress) },
      rules: { leavesHistory: false },
    };
    return new WorktreeWorkspace(site, place, onto);
  }

  const opened = new Map<string, CheckoutWorkspace>();
  function named(name: string): CheckoutWorkspace {
    const workspace = opened.get(name) ?? (trunk && name !== 'checkout' ? inWorktree(name, trunk) : inCheckout(name));
    opened.set(name, workspace);
    return workspace;
  }
  const workspace = (slot: number) => named(trunk ? String(slot + 1) : slot === 0 ? 'checkout' : 'aside');
  const approved = readPrompt(project, settings.promptFile);

  const shop: LocalWorkshop = {
    ...inspector,
    workspace,
    checkout: () => named('checkout'),
    trunk,
    books,
    line: new LandingLine(),
    userPrompt: () => ({ current: readPrompt(project, settings.promptFile) ?? approved, approved }),
    template,
    runAgent(call, { slot }) {
      const env = { ...call.env, ...site.environment(slot), GIT_REFLOG_ACTION: AGENT_MARK };
      const sandbox = site.confine('agent', workspace(slot).place, call.engine.name);
      return runAgent({ ...call, env }, { ...engineSetup(config, options, call.engine.name), sandbox });
    },
    async runGate(gate, { slot }, { log, signal }) {
      const { root: cwd, place, checkout } = workspace(slot);
      checkout.forget();
      const [env, sandbox] = [site.environment(slot), site.confine('gate', place)];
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
      await revertStory(shop, settings, story, reason);
      opened.get('checkout')?.checkout.forget();
    },
    logFile: site.logFile,
    emit: site.emit,
    show,
    now: Date.now,
  };
  return shop;
}

/** Their work is saved as commits by then. */
export function removeWorktrees({ stateDir, repo }: Project): void {
  const slots = path.dirname(slotDir(stateDir, '_'));
  for (const name of repo && fs.existsSync(slots) ? fs.readdirSync(slots).filter((one) => /^\d+$/.test(one)) : []) {
    if (repo) removeWorktree(repo.commonDir, worktreeDir({ stateDir, home: repo.top }, name));
    fs.rmSync(slotDir(stateDir, name), { recursive: true, force: true });
  }
}
