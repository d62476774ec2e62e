// A worktree holds no story between two effects: the work travels as a commit, so any slot can go on with it.
import fs from 'node:fs';
import path from 'node:path';
import type { StoryJob } from '../../core/job.ts';
import type { Shelf } from '../../core/outcome.ts';
import { keptRef, type Tip } from '../../git/refs.ts';
import type { Clash, Workspace } from '../../loop/ports.ts';
import { type Place, pendingArchive, type RunScope } from '../run-scope.ts';
import { CheckoutWorkspace, type OpenJob } from '../workspace.ts';
import type { RunBranch } from './run-branch.ts';
import { WorktreeSetup } from './setup.ts';
import { addWorktree, resetWorktree, setBase, slideWorktree } from './worktrees.ts';

export class WorktreeWorkspace extends CheckoutWorkspace {
  readonly #runBranch: RunBranch;
  readonly #setup: WorktreeSetup;
  /** What is checked out. Absent until the worktree exists. */
  #tip?: Tip;
  /** The commit that has the work which is in the tree. */
  #held?: { work: string | undefined; story: string };

  constructor(scope: RunScope, place: Place, runBranch: RunBranch) {
    super(scope, place);
    this.#runBranch = runBranch;
    this.#setup = new WorktreeSetup(scope, place, this.checkout);
  }

  override async open(job: OpenJob, signal: AbortSignal): Promise<Clash | undefined> {
    const { checkout } = this;
    const [tip, held] = [await this.#runBranch.tip(), this.#held];
    this.#held = undefined;
    const isHere = held && held.story === job.story && held.work === job.work && this.#setup.areIntact;
    if (isHere && (tip.commit === this.#tip?.commit || (await this.#slideTo(tip, job, signal)))) return undefined;

    checkout.end();
    await (this.#tip ? resetWorktree(checkout, tip) : addWorktree(this.place.commonDir, checkout.git.dir, tip.commit));
    this.#tip = tip;
    // Until it has the story's work, a kill must not take the files for that.
    await checkout.begin(undefined);
    if (job.work) await this.#runBranch.fetch(job.work);
    const clash = await this.apply(job);
    await this.#setup.supply(job, signal);
    checkout.open.story = job.story;
    checkout.park();
    return clash;
  }

  /** The quick way to another tip, which leaves the work in the tree. False where it does not fit there. */
  async #slideTo(tip: Tip, job: OpenJob, signal: AbortSignal): Promise<boolean> {
    if (!(await slideWorktree(this.checkout, tip))) return false;
    this.#tip = tip;
    await this.#setup.supply(job, signal);
    return true;
  }

  override async tryTip(job: StoryJob, signal: AbortSignal): ReturnType<Workspace['tryTip']> {
    const { checkout } = this;
    const [earlier, tree, tip] = [this.#tip, checkout.tree, await this.#runBranch.tip()];
    if (!earlier || earlier.commit === tip.commit || !(await this.#slideTo(tip, job, signal))) return undefined;
    return async () => {
      await setBase(checkout, earlier);
      this.#tip = earlier;
      await checkout.moveTo(tree);
      await this.#setup.supply(job, signal);
      checkout.park();
    };
  }

  protected override keep(ref: string, commit: string): Promise<string> {
    return this.#runBranch.keep(ref, commit);
  }

  protected override release(work: string | undefined): Promise<void> {
    return this.#runBranch.holdWork('', undefined, work);
  }

  override async putDown({ run, story, title, work: earlier }: StoryJob): Promise<string | undefined> {
    const { checkout } = this;
    const work = checkout.changes.length > 0 ? await checkout.workAsCommit(`Unfinished: ${title}`) : undefined;
    await this.#runBranch.holdWork(keptRef('work', run, story), work, earlier);
    await this.#setup.takeStock();
    this.#held = { work, story };
    return work;
  }

  override async shelve(job: StoryJob): Promise<Shelf | undefined> {
    if (job.work) await this.#runBranch.fetch(job.work);
    return this.shelveCommit(job);
  }

  override commit(...args: Parameters<CheckoutWorkspace['commit']>) {
    const { archived, home, stateDir } = this.scope;
    for (const file of archived) {
      const source = [path.join(home, file), pendingArchive(stateDir, file)].find(fs.existsSync);
      if (source) fs.cpSync(source, path.join(this.checkout.git.dir, file));
    }
    return super.commit(...args);
  }

  override async publish(): Promise<boolean> {
    const [from, to] = [this.#tip, this.made?.tip];
    return from !== undefined && to !== undefined && this.#runBranch.advance(from, to);
  }

  override async close(job?: StoryJob): Promise<void> {
    await super.close();
    await this.release(job?.work);
  }
}
