// Keeps the starting machine's branch, plan and progress in step with the remote's, in both directions.
import path from 'node:path';
import { checkedOutBranch } from '../../../../src/app/branch-books.ts';
import { keyOf } from '../../../../src/app/plans.ts';
import type { Project } from '../../../../src/app/project.ts';
import { LocalBooks } from '../../../../src/app/run/books.ts';
import { bookFilesOf } from '../../../../src/app/run/site.ts';
import { readPrompt } from '../../../../src/app/run/workshop.ts';
import { carryOver } from '../../../../src/core/carry-over.ts';
import type { Ledger } from '../../../../src/core/plan.ts';
import { absorbProgress } from '../../../../src/core/progress.ts';
import type { RunState } from '../../../../src/core/state.ts';
import { listOf, shellQuote } from '../../../../src/core/text.ts';
import { committable } from '../../../../src/git/commit.ts';
import { branchRef, keptRef, tipOf } from '../../../../src/git/refs.ts';
import { holdWork, LocalTrunk } from '../../../../src/git/trunk.ts';
import { runFiles } from '../../../../src/store/runs.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from '../../../../src/sys/files.ts';
import type { PlanChange, Whereabouts } from '../protocol.ts';
import { isSameLedger, ledgerOf, SharedBooks, type StoredLedger, storedOf, withLedger } from '../remote/books.ts';
import { workRef } from '../remote/brief.ts';
import { Gone, type Remote, runRef } from '../remote/remote.ts';

const syncedFile = ({ stateDir }: Project, run: string) => path.join(runFiles(stateDir, run).dir, 'synced.json');

/** Notes the books that both sides have. Whatever differs from them here later is the user's doing. */
export function noteSynced(project: Project, run: string, ledger: Ledger): void {
  makePrivateDir(path.dirname(syncedFile(project, run)));
  writeAtomic(syncedFile(project, run), JSON.stringify(storedOf(ledger)), { mode: PRIVATE_FILE });
}

/** The fleet's books, with what the user has changed since `base`. */
function merged(users: Ledger, fleets: Ledger, base: Ledger): Ledger {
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
  where: Whereabouts;
  state: RunState;
  warn(text: string): void;
}

export class FleetCheckout {
  readonly #options: CheckoutOptions;
  readonly #shared: SharedBooks;
  #local?: { away?: string; books: LocalBooks };
  #synced?: Ledger;

  constructor(options: CheckoutOptions) {
    this.#options = options;
    this.#shared = new SharedBooks(options.remote, options.where.run);
  }

  /** The user may switch branches while the run goes on. */
  async books(): Promise<LocalBooks> {
    const { project, where, state } = this.#options;
    const away = (await checkedOutBranch(project)) === where.branch ? undefined : where.branch;
    if (!this.#local || this.#local.away !== away)
      this.#local = { away, books: new LocalBooks({ project, settings: state.settings, away }) };
    return this.#local.books;
  }

  /** Undefined while the plan is half-way through an edit, or is another plan. */
  async #users(): Promise<Ledger | undefined> {
    const { project, state } = this.#options;
    const ledger = await (await this.books()).read().catch(() => undefined);
    return ledger?.plan && keyOf(project, ledger.plan) !== state.planKey ? undefined : ledger;
  }

  #settle(ledger: Ledger): void {
    noteSynced(this.#options.project, this.#options.where.run, ledger);
    this.#synced = ledger;
  }

  /** Sends the user's edits of the plan, the progress and the prompt. Returns the changes that the books have. */
  async send(): Promise<PlanChange[]> {
    const { project, where, state } = this.#options;
    this.#synced ??= await ledgerOf(readJson<StoredLedger>(syncedFile(project, where.run)) ?? {});
    const base = this.#synced;
    const users = (await this.#users()) ?? base;
    const latest = this.#shared.latest ?? (await this.#shared.read());
    const prompt = readPrompt(project, state.settings.promptFile) ?? latest.prompt;
    if (isSameLedger(users, base) && prompt === latest.prompt) return latest.changes;
    const { changes } = await this.#shared.update((edition) =>
      withLedger({ ...edition, prompt }, merged(users, edition.ledger, base), 'user'),
    );
    this.#settle(users);
    return changes;
  }

  /** Brings the branch, the files and the books here up to the remote's. */
  async receive(): Promise<void> {
    const { project, remote, state } = this.#options;
    await this.send();
    // In this order, the books never call a story done whose commit is missing here.
    const { ledger } = await this.#shared.read();
    const isLevel = await this.#advance();
    const isInGit = async () => (await committable(remote.git, bookFilesOf(project, state.settings))).length > 0;
    if (!(await this.#users()) || (!isLevel && (await isInGit()))) return;
    await (await this.books()).update((users) => merged(users, ledger, this.#synced ?? users));
    this.#settle(ledger);
  }

  /** False where the branch here has commits of its own. */
  async #advance(): Promise<boolean> {
    const { project, remote, where, state, warn } = this.#options;
    const [{ git, url }, { branch }, { stateDir, repo }] = [remote, where, project];
    if (!repo) return false;
    const trunk = new LocalTrunk({
      git,
      ...repo,
      stateDir,
      branch,
      books: bookFilesOf(project, state.settings),
      onClash: (files) =>
        warn(
          `Your checkout keeps your own version of ${listOf(files)}, which a story has changed too. Compare with: git diff`,
        ),
    });
    await trunk.follow();
    const [from, to] = await Promise.all([tipOf(git, branchRef(branch)), remote.tip(where)]);
    if (!from) await git.bytes(['update-ref', branchRef(branch), to.commit, '']);
    if (!from || (await git.isAncestor(to.commit, from.commit))) return true;
    if (await git.isAncestor(from.commit, to.commit)) return trunk.advance(from, to);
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
