// A worktree holds no story between two effects: the work travels as a commit, so any slot can go on with it.
import fs from 'node:fs';
import path from 'node:path';
import { isGreen } from '../../core/gate.ts';
import type { StoryJob } from '../../core/job.ts';
import type { Shelf } from '../../core/outcome.ts';
import { Git } from '../../git/git.ts';
import { keptRef, type Tip, tipOf } from '../../git/refs.ts';
import type { AbandonedTurn, Clash, CommitRequest, Committed, OpenJob } from '../../loop/ports.ts';
import { pendingArchive } from '../../plan-store/archive.ts';
import type { Made } from '../commit.ts';
import type { Place, RunScope } from '../run-scope.ts';
import { CheckoutWorkspace } from '../workspace.ts';
import type { RunBranch } from './run-branch.ts';
import { setupFault } from './setup.ts';
import type { WorkAhead } from './work-ahead.ts';
import { Worktree } from './worktree.ts';

export class WorktreeWorkspace extends CheckoutWorkspace {
  readonly #branch: RunBranch;
  readonly #ahead: WorkAhead;
  readonly #worktree: Worktree;
  /** The story whose work is in the folder, the commit that has that work, and the folder's tree when it did. */
  #held?: { story?: string; work: string | undefined; tree: string };

  constructor(scope: RunScope, place: Place, branch: RunBranch, ahead: WorkAhead) {
    super(scope, place, branch);
    this.#branch = branch;
    this.#ahead = ahead;
    this.#worktree = new Worktree(scope, place, this.checkout);
  }

  #holds({ story, work }: OpenJob): boolean {
    const { point, tree } = this.checkout;
    const held = this.#held;
    return point !== undefined && held?.tree === tree && held.story === story && held.work === work;
  }

  /** What the story's work goes on top of. */
  async #baseOf({ base, ahead = [] }: OpenJob): Promise<Tip> {
    const tip = (base && (await tipOf(new Git(this.scope.home), base))) || (await this.#branch.tip());
    return this.#ahead.on(tip, ahead, this.#branch);
  }

  protected async load(job: OpenJob, signal: AbortSignal): Promise<Clash | undefined> {
    const [worktree, { checkout }] = [this.#worktree, this];
    const isHere = this.#holds(job) && worktree.setup.isIntact;
    this.#held = undefined;
    if (job.work && !isHere) await this.#branch.fetch(job.work);
    const base = await this.#baseOf(job);
    const merged = async () => (job.work ? this.#ahead.add(base.tree, job.work, this.#branch) : base.tree);
    const isKept = isHere && (base.commit === worktree.tip?.commit || (await worktree.rebase(base, merged)));
    if (!isKept) await worktree.resetTo(base);
    const clash = isKept ? undefined : await this.apply(job);
    const setup = await worktree.setup.supply(job, signal, { withHooks: true });
    // What a story broke, its agent can mend.
    if (setup && !isGreen(setup) && job.story === undefined) throw setupFault(setup);
    checkout.open.story = job.story;
    checkout.park();
    if (!clash) this.#held = { story: job.story, work: job.work, tree: checkout.tree };
    return clash;
  }

  /** Work that has not changed keeps its commit, which others in the queue are gated on. */
  async putDown(job: StoryJob): Promise<string | undefined> {
    const [{ checkout }, { run, story, title, work: earlier }] = [this, job];
    let work = earlier;
    if (!this.#holds(job)) {
      const whole = checkout.changes.length > 0 ? await checkout.workAsCommit(`Unfinished: ${title}`) : undefined;
      work = (whole && (await this.#branch.pushable?.(whole))) ?? whole;
    }
    await this.#branch.holdWork(keptRef('work', run, story), work, earlier);
    await this.#worktree.setup.noteLockFiles();
    this.#held = { story, work, tree: checkout.tree };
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
    return super.commit(request);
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
