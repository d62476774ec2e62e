// A worktree holds no story between two effects: the work travels as a commit, so any slot can go on with it.
import fs from 'node:fs';
import path from 'node:path';
import { isGreen } from '../../core/gate.ts';
import type { StoryJob } from '../../core/job.ts';
import type { Shelf } from '../../core/outcome.ts';
import { keptRef, type Tip } from '../../git/refs.ts';
import type { AbandonedTurn, Clash, CommitRequest, Committed, OpenJob, TreeOptions } from '../../loop/ports.ts';
import { pendingArchive } from '../../plan-store/archive.ts';
import type { Made } from '../commit.ts';
import type { Place, RunScope } from '../run-scope.ts';
import { CheckoutWorkspace } from '../workspace.ts';
import type { LandingQueue } from './landing-queue.ts';
import type { RunBranch } from './run-branch.ts';
import { setupFault } from './setup.ts';
import { Worktree } from './worktree.ts';

export class WorktreeWorkspace extends CheckoutWorkspace {
  readonly #branch: RunBranch;
  readonly #queue: LandingQueue;
  readonly #worktree: Worktree;
  /** The commit that has the work which is in the folder. */
  #held?: { work: string | undefined; story: string };

  constructor(scope: RunScope, place: Place, branch: RunBranch, queue: LandingQueue) {
    super(scope, place, branch);
    this.#branch = branch;
    this.#queue = queue;
    this.#worktree = new Worktree(scope, place, this.checkout);
  }

  protected async load(job: OpenJob, signal: AbortSignal): Promise<Clash | undefined> {
    const worktree = this.#worktree;
    const [tip, held] = [await this.#branch.tip(), this.#held];
    this.#held = undefined;
    const isHere = held && held.story === job.story && held.work === job.work && worktree.setup.isIntact;
    if (isHere && (tip.commit === worktree.tip?.commit || (await this.#rebase(tip, { job, signal })))) return undefined;

    await worktree.resetTo(tip);
    if (job.work) await this.#branch.fetch(job.work);
    const clash = await this.apply(job);
    const setup = await worktree.setup.supply(job, signal);
    // What a story broke, its agent can mend.
    if (setup && !isGreen(setup) && job.story === undefined) throw setupFault(setup);
    this.checkout.open.story = job.story;
    this.checkout.park();
    return clash;
  }

  /** False where the work does not fit there. */
  async #rebase(tip: Tip, { job, signal }: TreeOptions): Promise<boolean> {
    if (!(await this.#worktree.rebase(tip))) return false;
    await this.#worktree.setup.supply(job, signal);
    return true;
  }

  /** That spares the landing a round of gates. Where the result is not clear, the work is judged alone. */
  async onNewestTip<T>(options: TreeOptions, verify: () => Promise<T>, isClear: (result: T) => boolean): Promise<T> {
    const [{ job, signal }, worktree, { checkout }] = [options, this.#worktree, this];
    await this.#queue.join(job.slot, signal);
    const [earlier, tree, tip] = [worktree.tip, checkout.tree, await this.#branch.tip()];
    const hasMoved = earlier && earlier.commit !== tip.commit && (await this.#rebase(tip, options));
    const result = await verify();
    if (!signal.aborted && isClear(result)) {
      this.#queue.passed(job.slot);
      return result;
    }
    this.#queue.leave(job.slot);
    if (!hasMoved || signal.aborted) return result;
    await worktree.setBase(earlier);
    await checkout.moveTo(tree);
    await worktree.setup.supply(job, signal);
    checkout.park();
    return verify();
  }

  async putDown({ run, story, title, work: earlier }: StoryJob): Promise<string | undefined> {
    const { checkout } = this;
    const whole = checkout.changes.length > 0 ? await checkout.workAsCommit(`Unfinished: ${title}`) : undefined;
    const work = (whole && (await this.#branch.pushable?.(whole))) ?? whole;
    await this.#branch.holdWork(keptRef('work', run, story), work, earlier);
    await this.#worktree.setup.noteLockFiles();
    this.#held = { work, story };
    return work;
  }

  async shelve(job: StoryJob): Promise<Shelf | undefined> {
    if (job.work) await this.#branch.fetch(job.work);
    return this.shelveCommit(job);
  }

  override commit(request: CommitRequest): Promise<Committed> {
    const { archived, home, stateDir } = this.scope;
    for (const file of archived) {
      const source = [path.join(home, file), pendingArchive(stateDir, file)].find(fs.existsSync);
      if (source) fs.cpSync(source, path.join(this.checkout.git.dir, file));
    }
    return super.commit(request).finally(() => this.#queue.leave(request.job.slot));
  }

  protected async publish({ tip }: Made): Promise<boolean> {
    const from = this.#worktree.tip;
    return from !== undefined && this.#branch.advance(from, tip);
  }

  /** The user does not come here, so whatever the plan says is the agent's doing. */
  async abandonedTurn(): Promise<AbandonedTurn | undefined> {
    const left = this.planFiles.read().plan;
    const turn = this.checkout.point && (await this.guard.record.abandoned(left));
    return turn && { ...turn, seen: left };
  }

  async rescue(job: StoryJob, finishTurn: () => Promise<void>): Promise<string | undefined> {
    const { checkout, root } = this;
    if (checkout.point?.story !== job.story) return job.work;
    if (![root, checkout.gitDir].every(fs.existsSync)) {
      const text = `could not pick up the last attempt at ${job.story}, as its worktree is gone or is another folder's`;
      this.scope.emit({ type: 'guard-acted', story: job.story, text });
      return job.work;
    }
    if (this.guard.record.isAbandoned) {
      await finishTurn();
    } else {
      // No agent had it, so whatever is new was left by a gate.
      await checkout.refresh();
      await checkout.moveTo(checkout.open.parked);
    }
    return this.putDown(job);
  }

  async finishLanding(job: StoryJob): Promise<boolean> {
    await this.release(job.work);
    return true;
  }
}
