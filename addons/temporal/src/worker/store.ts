// The remote as the loop sees it: its branch and its plan files, on behalf of one task at a time.
import {
  branchRef,
  grantsOf,
  type Logged,
  type PlanFiles,
  type PlanStore,
  pushable,
  type RunBranch,
  ralphCommits,
  type StoryJob,
  storyOf,
  type Tip,
} from '../../../../src/addon.ts';
import type { PlanChange, Task } from '../protocol.ts';
import { workRef } from '../remote/brief.ts';
import { overtaken, type PlanVersion, SharedPlanStore, withPlanFiles } from '../remote/plan-store.ts';
import { Gone, type Remote } from '../remote/remote.ts';

/** An earlier try at this task got as far as the branch. */
export class AlreadyThere extends Error {
  readonly commit: string;

  constructor(commit: string) {
    super(`${commit} is already on the branch`);
    this.commit = commit;
  }
}

export interface Assignment {
  task: Task;
  onChanges(changes: PlanChange[]): void;
  /** Recognises the commit that this task is to make. */
  isOwn?(commit: Logged): boolean;
  /** What the plan files say once the branch has that commit. */
  record?(planFiles: PlanFiles): PlanFiles;
  isAmendment?: boolean;
  job?: StoryJob;
  prefix: string;
  warn(text: string): void;
}

export class RemoteStore implements RunBranch, PlanStore {
  readonly shared: SharedPlanStore;
  assignment: Assignment;
  readonly #remote: Remote;
  /** The plan files before the entry that went out with a commit. */
  #advanced?: { commit: string; from: PlanFiles };

  constructor(remote: Remote, assignment: Assignment) {
    this.#remote = remote;
    this.assignment = assignment;
    this.shared = new SharedPlanStore(remote, assignment.task.run);
  }

  /** Every pass of a landing starts here, so none can build on a tip that already has its commit. */
  async tip(): Promise<Tip> {
    const { task, isOwn } = this.assignment;
    const tip = await this.#remote.tip(task);
    if (!isOwn || tip.commit === task.since) return tip;
    const own = (await ralphCommits(this.#remote.git, ['--ignore-missing', tip.commit, `^${task.since}`])).find(isOwn);
    if (own) throw new AlreadyThere(own.commit);
    return tip;
  }

  /** The branch and the plan files move as one, so the fence holds for both, and they never disagree. */
  advance(from: Tip, to: Tip): Promise<boolean> {
    const { task, record } = this.assignment;
    const move = { ref: branchRef(task.branch), from: from.commit, to: to.commit };
    return this.#remote.contend(async () => {
      const before = this.shared.latest ?? (await this.shared.read());
      if (before.fence > task.serial) throw overtaken();
      const after = await this.shared.swap(
        before,
        withPlanFiles(before, record?.(before.planFiles) ?? before.planFiles),
        move,
      );
      if (!after) return (await this.#remote.tip(task)).commit === from.commit ? undefined : false;
      if (await this.#isChildOf(after, before)) this.#advanced = { commit: after.commit, from: before.planFiles };
      return true;
    });
  }

  #isChildOf = async (version: PlanVersion, parent: PlanVersion) =>
    (await this.#remote.git.resolve(`${version.commit}^`)) === parent.commit;

  async pushable(whole: string): Promise<string> {
    const { job, prefix, warn } = this.assignment;
    const story = job && storyOf(job, (this.shared.latest ?? (await this.shared.read())).planFiles);
    const allow = job && story ? grantsOf(job, story).allow : [];
    const { commit, warning } = await pushable(this.#remote.git, whole, { prefix, allow });
    if (warning) warn(warning);
    return commit;
  }

  async keep(ref: string, whole: string): Promise<string> {
    const commit = await this.pushable(whole);
    return this.#remote.contend(async () => {
      const taken = await this.#remote.list(`${ref}*`);
      let name = ref;
      for (let count = 2; (taken.get(name) ?? commit) !== commit; count++) name = `${ref}-${count}`;
      return taken.has(name) || (await this.#remote.push({ ref: name, from: '', to: commit })) ? name : undefined;
    });
  }

  /** Earlier work stays until the run ends: a worker cannot know whether it has been given up, and that is in use. */
  async holdWork(_ref: string, commit: string | undefined, earlier: string | undefined): Promise<void> {
    if (commit && commit !== earlier)
      await this.#remote.put({ ref: workRef(this.assignment.task.run, commit), to: commit });
  }

  async fetch(commit: string): Promise<void> {
    const ref = workRef(this.assignment.task.run, commit);
    const isHere = (await this.#remote.git.resolve(`${commit}^{commit}`)) || (await this.#remote.fetch(ref));
    if (!isHere) throw new Gone(this.#remote.url, ref);
  }

  async read(): Promise<PlanFiles> {
    return this.#seen(await this.shared.read());
  }

  async update(change: (planFiles: PlanFiles) => PlanFiles, by?: PlanChange['by']): Promise<PlanFiles> {
    const { task, isAmendment } = this.assignment;
    const advanced = this.#advanced;
    this.#advanced = undefined;
    const version = await this.shared.update((before) => {
      if (isAmendment && before.fence > task.serial) throw overtaken();
      // The landing does not know that its entry is in already. It may have a version that a hook reformatted.
      const planFiles = change(before.commit === advanced?.commit ? advanced.from : before.planFiles);
      const changes = before.changes.filter(({ number }) => number >= task.changes);
      return withPlanFiles({ ...before, changes, amended: isAmendment ? task.first : before.amended }, planFiles, by);
    });
    return this.#seen(version);
  }

  #seen({ planFiles, changes }: PlanVersion): PlanFiles {
    this.assignment.onChanges(changes);
    return planFiles;
  }
}
