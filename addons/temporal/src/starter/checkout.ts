// Keeps the starting machine's branch, plan and progress in step with the remote's, in both directions.

import path from 'node:path';
import {
  absorbProgress,
  branchRef,
  carryOver,
  checkedOutBranch,
  clashWarning,
  committable,
  holdWork,
  keptRef,
  keyOf,
  LocalPlanStore,
  LocalRunBranch,
  makePrivateDir,
  type PlanFiles,
  PRIVATE_FILE,
  type Project,
  planPathsOf,
  type RunState,
  readJson,
  readPrompt,
  runFiles,
  shellQuote,
  tipOf,
  writeAtomic,
} from '../../../../src/addon.ts';
import type { PlanChange, RunAddress } from '../protocol.ts';
import { workRef } from '../remote/brief.ts';
import {
  areSamePlanFiles,
  planFilesOf,
  SharedPlanStore,
  type StoredPlanFiles,
  storedOf,
  withPlanFiles,
} from '../remote/plan-store.ts';
import { Gone, type Remote, runRef } from '../remote/remote.ts';

const syncedFile = ({ stateDir }: Project, run: string) => path.join(runFiles(stateDir, run).dir, 'synced.json');

/** Notes the plan files that both sides have. Whatever differs from them here later is the user's doing. */
export function noteSynced(project: Project, run: string, planFiles: PlanFiles): void {
  makePrivateDir(path.dirname(syncedFile(project, run)));
  writeAtomic(syncedFile(project, run), JSON.stringify(storedOf(planFiles)), { mode: PRIVATE_FILE });
}

/** The fleet's plan files, with what the user has changed since `base`. */
function merged(users: PlanFiles, fleets: PlanFiles, base: PlanFiles): PlanFiles {
  const isUntouched = users.progress === base.progress || users.progress === undefined;
  return {
    plan: users.plan && fleets.plan ? carryOver(users.plan, fleets.plan, base.plan) : fleets.plan,
    progress: isUntouched
      ? fleets.progress
      : absorbProgress(fleets.progress ?? '', base.progress ?? '', users.progress ?? '').text,
  };
}

export interface CheckoutOptions {
  project: Project;
  remote: Remote;
  where: RunAddress;
  state: RunState;
  warn(text: string): void;
}

export class FleetCheckout {
  readonly #options: CheckoutOptions;
  readonly #shared: SharedPlanStore;
  #local?: { away?: string; planStore: LocalPlanStore };
  #synced?: PlanFiles;

  constructor(options: CheckoutOptions) {
    this.#options = options;
    this.#shared = new SharedPlanStore(options.remote, options.where.run);
  }

  /** The user may switch branches while the run goes on. */
  async planStore(): Promise<LocalPlanStore> {
    const { project, where, state } = this.#options;
    const away = (await checkedOutBranch(project)) === where.branch ? undefined : where.branch;
    if (!this.#local || this.#local.away !== away)
      this.#local = {
        away,
        planStore: new LocalPlanStore({ project, settings: state.settings, away, areUsers: true }),
      };
    return this.#local.planStore;
  }

  /** Undefined while the plan is half-way through an edit, or is another plan. */
  async #users(): Promise<PlanFiles | undefined> {
    const { project, state } = this.#options;
    const planFiles = await (await this.planStore()).read().catch(() => undefined);
    return planFiles?.plan && keyOf(project, planFiles.plan) !== state.planKey ? undefined : planFiles;
  }

  #settle(planFiles: PlanFiles): void {
    noteSynced(this.#options.project, this.#options.where.run, planFiles);
    this.#synced = planFiles;
  }

  /** Sends the user's edits of the plan, the progress and the prompt. Returns the changes that the plan files have. */
  async send(): Promise<PlanChange[]> {
    const { project, where, state } = this.#options;
    this.#synced ??= await planFilesOf(readJson<StoredPlanFiles>(syncedFile(project, where.run)) ?? {});
    const base = this.#synced;
    const users = (await this.#users()) ?? base;
    const latest = this.#shared.latest ?? (await this.#shared.read());
    const prompt = readPrompt(project, state.settings.promptFile) ?? latest.prompt;
    if (areSamePlanFiles(users, base) && prompt === latest.prompt) return latest.changes;
    const { changes } = await this.#shared.update((version) =>
      withPlanFiles({ ...version, prompt }, merged(users, version.planFiles, base), 'user'),
    );
    this.#settle(users);
    return changes;
  }

  /** Brings the branch, the files and the plan files here up to the remote's. */
  async receive(): Promise<void> {
    const { project, remote, state } = this.#options;
    await this.send();
    // In this order, the plan files never call a story done whose commit is missing here.
    const { planFiles } = await this.#shared.read();
    const isLevel = await this.#advance();
    const isInGit = async () => (await committable(remote.git, planPathsOf(project, state.settings))).length > 0;
    if (!(await this.#users()) || (!isLevel && (await isInGit()))) return;
    await (await this.planStore()).update((users) => merged(users, planFiles, this.#synced ?? users));
    this.#settle(planFiles);
  }

  /** False where the branch here has commits of its own. */
  async #advance(): Promise<boolean> {
    const { project, remote, where, state, warn } = this.#options;
    const [{ git, url }, { branch }, { stateDir, repo }] = [remote, where, project];
    if (!repo) return false;
    const runBranch = new LocalRunBranch({
      git,
      ...repo,
      stateDir,
      branch,
      planPaths: planPathsOf(project, state.settings),
      onClash: (files) => warn(clashWarning(files)),
    });
    await runBranch.follow();
    const [from, to] = await Promise.all([tipOf(git, branchRef(branch)), remote.tip(where)]);
    if (!from) await git.bytes(['update-ref', branchRef(branch), to.commit, '']);
    if (!from || (await git.isAncestor(to.commit, from.commit))) return true;
    if (await git.isAncestor(from.commit, to.commit)) return runBranch.advance(from, to);
    const pull = `git pull --rebase ${shellQuote(url)} ${shellQuote(branch)}`;
    warn(`${branch} has commits here that the fleet does not have, so it no longer follows. Join them with: ${pull}`);
    return false;
  }

  /** What is shelved, or undone by a guard, can then be brought back as after a local run. */
  async fetchKept(): Promise<void> {
    const { remote, where } = this.#options;
    for (const kind of ['shelved', 'undone']) {
      const pattern = `refs/ralph/${kind}/${where.run}/*`;
      if ((await remote.list(pattern)).size > 0) await remote.fetch(pattern);
    }
  }

  /** Shuts every worker out, then takes in all that the run has made. */
  async close(): Promise<void> {
    const { where, warn } = this.#options;
    try {
      await this.#shared.raiseFence(Number.MAX_SAFE_INTEGER);
      await this.receive();
    } catch (error) {
      // Such as a branch that was merged and deleted while this machine was away. Waiting would not bring it back.
      if (!(error instanceof Gone)) throw error;
      warn(`${error.message} So ${where.branch} may be behind here.`);
    }
    await this.fetchKept();
  }

  /** Keeps unfinished work for the next run, and takes the run's records out of the remote. */
  async clear(): Promise<void> {
    const { remote, where, state } = this.#options;
    const { run } = where;
    const held = await remote.git.lines(['for-each-ref', '--format=%(objectname)', 'refs/ralph/work']);
    const refs = await remote.list(runRef(run, '*'));
    for (const { id, work } of state.stories) {
      if (work && refs.has(workRef(run, work)) && (await remote.fetch(workRef(run, work))))
        await holdWork(remote.git, keptRef('work', run, id), work, undefined);
    }
    // Work that an earlier run handed to this one has landed or been replaced since.
    for (const commit of held.filter((one) => refs.has(workRef(run, one))))
      if (!state.stories.some(({ work }) => work === commit)) await holdWork(remote.git, '', undefined, commit);
    if (refs.size > 0) await remote.put(...[...refs.keys()].map((ref) => ({ ref, to: '' })));
    await remote.forget(run);
  }
}
