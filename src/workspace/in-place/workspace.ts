// The user's own checkout. A story's work stays in it from one effect to the next, beside the user's changes.
import fs from 'node:fs';
import type { Snapshot } from '../../core/check.ts';
import type { StoryJob } from '../../core/job.ts';
import type { Shelf } from '../../core/outcome.ts';
import { holdWork, keep, keptRef, tipOf } from '../../git/refs.ts';
import { advanceIndex } from '../../git/staging.ts';
import type { AbandonedTurn, Clash, OpenJob } from '../../loop/ports.ts';
import { commitIndexOf, type Made, uncommit } from '../commit.ts';
import type { Place, RunScope } from '../run-scope.ts';
import { CheckoutWorkspace } from '../workspace.ts';
import type { WorkRefs } from '../worktree/run-branch.ts';
import { IgnoredFileBackup } from './ignored-file-backup.ts';
import { lastChanceOfAgent, leaveToUser } from './late-edits.ts';

export class InPlaceWorkspace extends CheckoutWorkspace {
  constructor(scope: RunScope, place: Place) {
    const { git } = place;
    const refs: WorkRefs = { keep: (...args) => keep(git, ...args), holdWork: (...args) => holdWork(git, ...args) };
    super(scope, place, refs, new IgnoredFileBackup(git, scope.stateDir));
  }

  protected async load(job: OpenJob): Promise<Clash | undefined> {
    await this.checkout.begin(job.story);
    return this.checkout.changes.length === 0 ? this.apply(job) : undefined;
  }

  /** What a prompt needs of a snapshot, without writing anything to the repository. */
  async preview(): Promise<Pick<Snapshot, 'base' | 'hooks' | 'realPath' | 'paths'>> {
    const { files } = this;
    const base = { ...files.disk, commit: '', paths: async () => [] };
    return { base, hooks: await this.guard.hooks(), realPath: (file) => files.realPath(file), paths: [] };
  }

  async putDown(job: StoryJob): Promise<undefined> {
    await this.release(job.work);
  }

  async shelve(job: StoryJob): Promise<Shelf | undefined> {
    const { checkout } = this;
    const isHere = checkout.point && (!job.work || checkout.point.story === job.story);
    if (!isHere) return this.shelveCommit(job);
    await checkout.begin(job.story);
    const files = checkout.changes.map(({ path }) => this.files.fromTop(path));
    const work = files.length > 0 ? await checkout.workAsCommit(`Shelved: ${job.title}`) : undefined;
    const ref = work && (await this.refs.keep(keptRef('shelved', job.run, job.story), work));
    await this.takeOut();
    return ref ? { ref, files } : undefined;
  }

  /** The commit is on the branch already, so only the user's index has to catch up. */
  protected async publish({ tip }: Made): Promise<boolean> {
    const { checkout } = this;
    checkout.open.expected = undefined;
    checkout.save();
    await advanceIndex(checkout, checkout.index, await checkout.headTree(), tip.tree);
    fs.rmSync(commitIndexOf(checkout.gitDir), { force: true });
    return true;
  }

  async abandonedTurn(): Promise<AbandonedTurn | undefined> {
    const turn = this.checkout.point && (await this.guard.record.abandoned(this.planFiles.read().plan));
    if (!turn || turn.role === 'land') return turn;
    const end = this.guard.record.endAtKill() ?? lastChanceOfAgent(this.scope.stateDir, turn.job);
    if (!end.isGuess) this.guard.record.until = end.at;
    await leaveToUser(this.checkout, end);
    return turn;
  }

  async rescue(job: StoryJob): Promise<string | undefined> {
    return job.work;
  }

  async finishLanding(job: StoryJob, commit: string): Promise<boolean> {
    const { checkout } = this;
    const [head, { expected, refs } = {}] = [await tipOf(checkout.git, 'HEAD'), checkout.point];
    const tip = refs?.branch && (await checkout.git.resolve(refs.branch));
    if (expected && commit === tip && (await checkout.diff(expected, commit)).length > 0) {
      // The gates have not seen what a hook made of the work.
      await uncommit(checkout, commit);
      return false;
    }
    if (checkout.point && head && (await checkout.git.isAncestor(commit, head.commit)))
      await advanceIndex(checkout, checkout.index, await checkout.headTree(), head.tree);
    fs.rmSync(commitIndexOf(checkout.gitDir), { force: true });
    await this.close(job);
    return true;
  }
}
