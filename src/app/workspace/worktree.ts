// A worktree holds no story between two effects: the work travels as a commit, so any slot can go on with it.
import fs from 'node:fs';
import path from 'node:path';
import { isGreen } from '../../core/gate.ts';
import type { Context, StoryJob } from '../../core/job.ts';
import type { Shelf } from '../../core/outcome.ts';
import { runGate } from '../../gates/index.ts';
import { copyIndex } from '../../git/indexes.ts';
import { keptRef, type Tip } from '../../git/refs.ts';
import type { Trunk } from '../../git/trunk.ts';
import { addWorktree } from '../../git/worktrees.ts';
import type { Clash } from '../../loop/ports.ts';
import { copyIn, setupFault, setupOf } from './provision.ts';
import type { Place, Site } from './site.ts';
import { CheckoutWorkspace } from './workspace.ts';

type Job = Context & { story?: string; work?: string };

export class WorktreeWorkspace extends CheckoutWorkspace {
  readonly #trunk: Trunk;
  #tip?: Tip;
  /** The commit that has the work which is in the tree. */
  #held?: { work: string | undefined; story: string };
  #setupStamp?: string;
  #hasCopies = false;

  constructor(site: Site, place: Place, trunk: Trunk) {
    super(site, place);
    this.#trunk = trunk;
  }

  override async open(job: Job, signal: AbortSignal): Promise<Clash | undefined> {
    const { checkout } = this;
    const [tip, held] = [await this.#trunk.tip(), this.#held];
    this.#held = undefined;
    if (held && held.story === job.story && held.work === job.work && tip.commit === this.#tip?.commit)
      return undefined;

    checkout.end();
    if (this.#tip) {
      // With the new files in the index, the checkout removes them, and leaves what the setup made.
      await checkout.snapshots.take(checkout.index);
      copyIndex(checkout.snapshots.index, checkout.index);
      await checkout.git.bytes(['checkout', '--quiet', '--force', '--detach', tip.commit]);
    } else {
      await addWorktree(this.place.commonDir, checkout.git.dir, tip.commit);
    }
    this.#tip = tip;
    await checkout.begin(undefined);
    if (job.work) await this.#trunk.fetch(job.work);
    const clash = job.work ? await this.apply(job.run, job.story ?? '', job.work) : undefined;
    await this.#provision(job, signal);
    checkout.open.story = job.story;
    checkout.park();
    return clash;
  }

  async #provision(job: Job, signal: AbortSignal): Promise<void> {
    const { site, checkout, root } = this;
    const since = Date.now();
    const copied = this.#hasCopies ? [] : await copyIn(path.join(site.home, site.prefix), root, site.config.copy);
    this.#hasCopies = true;
    const setup = setupOf(site.config, root, checkout.git.dir);
    const isDue = setup && setup.stamp !== this.#setupStamp;
    if (!isDue && copied.length === 0) return;

    const { tree } = checkout;
    if (isDue) {
      const { gate } = setup;
      site.emit({ type: 'gate-started', story: job.story, gate });
      const { result } = await runGate(gate, {
        cwd: root,
        env: site.environment(job.slot),
        timeoutMs: job.settings.gateTimeoutMs,
        logFile: site.logFile(`${job.sequence}-setup-${job.slot + 1}`),
        sandbox: site.confine('gate', this.place),
        signal,
      });
      if (!signal.aborted) site.emit({ type: 'gate-ended', story: job.story, result });
      // What a story broke, its agent can mend.
      if (!isGreen(result) && job.story === undefined && !signal.aborted) throw setupFault(result);
      this.#setupStamp = isGreen(result) ? setup.stamp : undefined;
    }
    if (await checkout.sweep(since, () => false)) await checkout.moveTo(tree);
  }

  protected override keep(ref: string, commit: string): Promise<string> {
    return this.#trunk.keep(ref, commit);
  }

  override async putDown({ run, story, title, work: earlier }: StoryJob): Promise<string | undefined> {
    const work =
      this.checkout.changes.length > 0 ? await this.checkout.workAsCommit(`Unfinished: ${title}`) : undefined;
    await this.#trunk.holdWork(keptRef('work', run, story), work, earlier);
    this.#held = { work, story };
    return work;
  }

  override async shelve(job: StoryJob): Promise<Shelf | undefined> {
    if (job.work) await this.#trunk.fetch(job.work);
    const shelf = await this.shelveCommit(job);
    await this.#trunk.holdWork('', undefined, job.work);
    return shelf;
  }

  override commit(...args: Parameters<CheckoutWorkspace['commit']>) {
    const { archived, home } = this.site;
    for (const file of archived) fs.cpSync(path.join(home, file), path.join(this.checkout.git.dir, file));
    return super.commit(...args);
  }

  override async publish(): Promise<boolean> {
    const [from, to] = [this.#tip, this.made?.tip];
    return from !== undefined && to !== undefined && this.#trunk.advance(from, to);
  }

  override async close(job?: StoryJob): Promise<void> {
    await super.close();
    await this.#trunk.holdWork('', undefined, job?.work);
  }
}
