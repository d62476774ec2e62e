// A worktree holds no story between two effects: the work travels as a commit, so any slot can go on with it.
import fs from 'node:fs';
import path from 'node:path';
import type { StoryJob } from '../../core/job.ts';
import type { Shelf } from '../../core/outcome.ts';
import { keptRef, type Tip } from '../../git/refs.ts';
import type { Trunk } from '../../git/trunk.ts';
import { addWorktree, resetWorktree, setBase, slideWorktree } from '../../git/worktrees.ts';
import type { Clash, Workspace } from '../../loop/ports.ts';
import { Provisions } from './provision.ts';
import { type Place, pendingArchive, type Site } from './site.ts';
import { CheckoutWorkspace, type OpenJob } from './workspace.ts';

export class WorktreeWorkspace extends CheckoutWorkspace {
  readonly #trunk: Trunk;
  readonly #provisions: Provisions;
  /** What is checked out. Absent until the worktree exists. */
  #tip?: Tip;
  /** The commit that has the work which is in the tree. */
  #held?: { work: string | undefined; story: string };

  constructor(site: Site, place: Place, trunk: Trunk) {
    super(site, place);
    this.#trunk = trunk;
    this.#provisions = new Provisions(site, place, this.checkout);
  }

  override async open(job: OpenJob, signal: AbortSignal): Promise<Clash | undefined> {
    const { checkout } = this;
    const [tip, held] = [await this.#trunk.tip(), this.#held];
    this.#held = undefined;
    const isHere = held && held.story === job.story && held.work === job.work && this.#provisions.areIntact;
    if (isHere && (tip.commit === this.#tip?.commit || (await this.#slideTo(tip, job, signal)))) return undefined;

    checkout.end();
    await (this.#tip ? resetWorktree(checkout, tip) : addWorktree(this.place.commonDir, checkout.git.dir, tip.commit));
    this.#tip = tip;
    // Until it has the story's work, a kill must not take the files for that.
    await checkout.begin(undefined);
    if (job.work) await this.#trunk.fetch(job.work);
    const clash = await this.apply(job);
    await this.#provisions.supply(job, signal);
    checkout.open.story = job.story;
    checkout.park();
    return clash;
  }

  /** The quick way to another tip, which leaves the work in the tree. False where it does not fit there. */
  async #slideTo(tip: Tip, job: OpenJob, signal: AbortSignal): Promise<boolean> {
    if (!(await slideWorktree(this.checkout, tip))) return false;
    this.#tip = tip;
    await this.#provisions.supply(job, signal);
    return true;
  }

  override async tryTip(job: StoryJob, signal: AbortSignal): ReturnType<Workspace['tryTip']> {
    const { checkout } = this;
    const [earlier, tree, tip] = [this.#tip, checkout.tree, await this.#trunk.tip()];
    if (!earlier || earlier.commit === tip.commit || !(await this.#slideTo(tip, job, signal))) return undefined;
    return async () => {
      await setBase(checkout, earlier);
      this.#tip = earlier;
      await checkout.moveTo(tree);
      await this.#provisions.supply(job, signal);
      checkout.park();
    };
  }

  protected override keep(ref: string, commit: string): Promise<string> {
    return this.#trunk.keep(ref, commit);
  }

  protected override release(work: string | undefined): Promise<void> {
    return this.#trunk.holdWork('', undefined, work);
  }

  override async putDown({ run, story, title, work: earlier }: StoryJob): Promise<string | undefined> {
    const { checkout } = this;
    const work = checkout.changes.length > 0 ? await checkout.workAsCommit(`Unfinished: ${title}`) : undefined;
    await this.#trunk.holdWork(keptRef('work', run, story), work, earlier);
    await this.#provisions.takeStock();
    this.#held = { work, story };
    return work;
  }

  override async shelve(job: StoryJob): Promise<Shelf | undefined> {
    if (job.work) await this.#trunk.fetch(job.work);
    return this.shelveCommit(job);
  }

  override commit(...args: Parameters<CheckoutWorkspace['commit']>) {
    const { archived, home, stateDir } = this.site;
    for (const file of archived) {
      const source = [path.join(home, file), pendingArchive(stateDir, file)].find(fs.existsSync);
      if (source) fs.cpSync(source, path.join(this.checkout.git.dir, file));
    }
    return super.commit(...args);
  }

  override async publish(): Promise<boolean> {
    const [from, to] = [this.#tip, this.made?.tip];
    return from !== undefined && to !== undefined && this.#trunk.advance(from, to);
  }

  override async close(job?: StoryJob): Promise<void> {
    await super.close();
    await this.release(job?.work);
  }
}
