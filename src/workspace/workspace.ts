// What the user's checkout and a worktree have in common as a workspace.
import path from 'node:path';
import type { LocalFiles, Snapshot } from '../core/check.ts';
import type { StoryJob } from '../core/job.ts';
import type { Shelf } from '../core/outcome.ts';
import { listOf } from '../core/text.ts';
import { MESSAGE_HOOKS } from '../git/hooks.ts';
import { committable } from '../git/ignore.ts';
import { recentSubjects } from '../git/log.ts';
import { mergeWork } from '../git/merge-work.ts';
import { keptRef } from '../git/refs.ts';
import type {
  AbandonedTurn,
  Clash,
  CommitRequest,
  Committed,
  OpenJob,
  Tree,
  TreeOptions,
  Workspace,
} from '../loop/ports.ts';
import { withGitSetting } from '../sys/git-setting.ts';
import { mask } from '../sys/secrets/mask.ts';
import type { Checkout } from './checkout.ts';
import { type CommitOptions, commitWork, type Made, refusalOfMessage, uncommit } from './commit.ts';
import { listIgnored } from './ignored.ts';
import type { IgnoredFileBackup } from './in-place/ignored-file-backup.ts';
import { LeftOutFiles } from './left-out.ts';
import { convertedFiles, emptyFolders } from './not-cloned.ts';
import { refuseSecretsIn } from './plan-secrets.ts';
import { ProjectFiles } from './project-files.ts';
import { CheckoutGuard } from './restore/agent-guard.ts';
import { openCheckout, type Place, type RunScope } from './run-scope.ts';
import { SavedWork } from './saved.ts';
import { StorySnapshots } from './snapshot.ts';
import { sortAfterCommands } from './sort-output.ts';
import { treeIn } from './tree.ts';
import type { WorkRefs } from './worktree/run-branch.ts';
import { SpareWorktree } from './worktree/spare.ts';

export abstract class CheckoutWorkspace implements Workspace {
  readonly root: string;
  readonly planFiles: Workspace['planFiles'];
  readonly guard: CheckoutGuard;
  readonly place: Place;
  readonly checkout: Checkout;
  protected readonly scope: RunScope;
  protected readonly files: ProjectFiles;
  protected readonly refs: WorkRefs;
  readonly #saved: SavedWork;
  readonly #leftOut: LeftOutFiles;
  readonly #snapshots: StorySnapshots;
  #spare?: SpareWorktree;

  constructor(scope: RunScope, place: Place, refs: WorkRefs, ignoredBackup?: IgnoredFileBackup) {
    this.scope = scope;
    this.place = place;
    this.refs = refs;
    this.checkout = openCheckout(scope, place);
    this.files = new ProjectFiles(this.checkout, scope.prefix, place);
    this.root = this.files.root;
    this.planFiles = this.files.planFiles;
    this.#saved = new SavedWork(scope, this.checkout, (ref, commit) => refs.keep(ref, commit));
    this.#leftOut = new LeftOutFiles(this.files, this.#saved);
    this.#snapshots = new StorySnapshots(this.files);
    this.guard = new CheckoutGuard({
      scope,
      files: this.files,
      saved: this.#saved,
      leftOut: this.#leftOut,
      ignoredBackup,
    });
  }

  abstract putDown(job: StoryJob): Promise<string | undefined>;
  abstract shelve(job: StoryJob): Promise<Shelf | undefined>;
  /** Puts the story's work in the folder. */
  protected abstract load(job: OpenJob, signal: AbortSignal): Promise<Clash | undefined>;
  /** Makes the commit the branch's. False where the branch has moved meanwhile. */
  protected abstract publish(made: Made): Promise<boolean>;

  /** After a kill: the turn that was under way here. */
  abstract abandonedTurn(): Promise<AbandonedTurn | undefined>;
  /** After a kill: returns the commit that holds the story's work, where the folder does not keep it. */
  abstract rescue(job: StoryJob, finishTurn: () => Promise<void>): Promise<string | undefined>;
  /** After a kill, for a story's commit that is on the branch. False where that had to be taken back. */
  abstract finishLanding(job: StoryJob, commit: string): Promise<boolean>;

  open(job: OpenJob, signal: AbortSignal): Promise<Clash | undefined> {
    // The gates of the queue run the agent's code, so they are held to what was noted before the agent.
    if (!job.ahead || job.story !== this.#saved.job?.story) this.guard.reset();
    this.#saved.job = job;
    this.#leftOut.open(job.story);
    return this.load(job, signal);
  }

  async snapshot(): Promise<Snapshot> {
    const { guarded } = this.guard;
    const { usersFiles, leavesHistory } = this.place.rules;
    return this.#snapshots.take({
      before: guarded.before(this.#leftOut.gatedAt),
      unseen: guarded.changed,
      isCommitted: this.scope.settings.autoCommit,
      leftOut: this.#leftOut.list(),
      hooks: await this.guard.hooks(),
      mixed: this.scope.settings.autoCommit ? await this.#mixed() : [],
      dirty:
        !leavesHistory &&
        this.checkout.own.some(({ path }) => !this.scope.knownPlans?.includes(path) && (usersFiles?.has(path) ?? true)),
    });
  }

  async #mixed(): Promise<Snapshot['mixed']> {
    const { trees, open, tree, own, isWork, headTree } = this.checkout;
    if (own.length === 0) return [];
    const merge = { base: open.base, ours: await headTree(), theirs: tree, prefer: 'theirs', only: isWork } as const;
    const { conflicts } = await trees.mergeChanges(merge);
    const saved = conflicts.length > 0 ? await this.#saved.keepBase() : '';
    const isOverlooked = (file: string) => open.overlooked?.includes(file) ?? false;
    return conflicts.map((file) => ({ path: this.files.fromTop(file), isOverlooked: isOverlooked(file), saved }));
  }

  async withTree<T>(commit: string, options: TreeOptions, use: (tree: Tree) => Promise<T>): Promise<T> {
    const { scope, place, checkout } = this;
    if (options.local || !this.#snapshots.isOnDisk(commit)) {
      this.#spare ??= new SpareWorktree(scope, place);
      return this.#spare.use(commit, options, use);
    }
    const [before, since] = [{ tree: checkout.tree, changes: checkout.changes }, Date.now()];
    this.#leftOut.gatedAt ??= since;
    const result = await use(treeIn(scope, place, options));
    await sortAfterCommands(checkout, (file) => options.isWanted?.(this.files.fromTop(file)) ?? false);
    for (const note of this.guard.afterGates(since))
      scope.emit({ type: 'guard-acted', story: options.job.story, ...note });
    await this.#noteUndone(before, options.job);
    return result;
  }

  async localFiles(): Promise<LocalFiles> {
    const { checkout, fromTop } = this.files;
    const git = checkout.git.withIndex(checkout.point ? checkout.snapshots.index : checkout.index);
    const [{ files, folders, unlisted }, converted] = await Promise.all([listIgnored(git), convertedFiles(checkout)]);
    const output = [...this.scope.gateOutput.paths].filter((name) => checkout.stat(name));
    const empty = await emptyFolders(git, [...folders, ...unlisted, ...output]);
    const ignored = [...files, ...folders, ...unlisted, ...output, ...empty].filter(
      (name) => !this.scope.planPaths.includes(name),
    );
    const own = checkout.point ? checkout.own : await checkout.uncommitted();
    return {
      ignored: ignored.map((name) => fromTop(name) + (name.endsWith('/') ? '/' : '')),
      uncommitted: [...own.map((change) => change.path), ...converted].map(fromTop),
    };
  }

  async #noteUndone(before: Pick<Checkout, 'tree' | 'changes'>, { story }: OpenJob): Promise<void> {
    const { paths, saved } = (await this.#leftOut.afterCommands(before)) ?? {};
    const text = paths && `a gate or a hook undid what the agent wrote in ${listOf(paths)}`;
    if (text) this.scope.emit({ type: 'guard-acted', story, text, saved });
  }

  async #commitOptions(job: StoryJob, signal: AbortSignal): Promise<CommitOptions> {
    const { scope, guard } = this;
    const [{ files, commands }, installed] = [await guard.hooks(), await guard.installedHooks()];
    const env = scope.environment(job.slot);
    return {
      hasHooks: files.length + commands.length > 0,
      timeoutMs: job.settings.gateTimeoutMs,
      env: installed?.isBorrowed
        ? withGitSetting(
            { GIT_CONFIG_COUNT: process.env.GIT_CONFIG_COUNT ?? '0', ...env },
            'core.hooksPath',
            installed.folder,
          )
        : env,
      sandbox: scope.confine('commit', this.place),
      signal,
    };
  }

  recentSubjects = (): Promise<string[]> => recentSubjects(this.checkout.git);

  async refusalOfMessage({ message, job, signal }: Omit<CommitRequest, 'acceptsChange'>): Promise<string | undefined> {
    const [{ files }, installed] = [await this.guard.hooks(), await this.guard.installedHooks()];
    const events = [
      ...files.map((file) => path.basename(file)),
      ...(installed?.configured ?? []).map(({ event }) => event),
    ];
    const hooks = MESSAGE_HOOKS.filter((hook) => events.includes(hook));
    return refusalOfMessage(this.checkout, hooks, mask(message), await this.#commitOptions(job, signal));
  }

  async commit({ message, job, signal, acceptsChange }: CommitRequest): Promise<Committed> {
    const { checkout } = this;
    await checkout.catchUp();
    const before = { tree: checkout.tree, changes: checkout.changes };
    const planPaths = await this.#planFilesToCommit();
    await refuseSecretsIn(checkout.git, planPaths);
    const made = await commitWork(checkout, planPaths, mask(message), await this.#commitOptions(job, signal));
    if (typeof made !== 'string' && made.altered) await this.#showCommit(made.altered, before.tree, job);
    if (typeof made === 'string' || made.altered) await this.#noteUndone(before, job);
    if (typeof made === 'string') return { kind: 'refused', output: made };
    if (made.altered && !(await acceptsChange())) {
      await uncommit(checkout, made.tip.commit);
      return { kind: 'taken-back' };
    }
    if (!(await this.publish(made))) return { kind: 'overtaken' };
    this.#leftOut.ignoredSources.forget();
    return { kind: 'landed', commit: made.tip.commit };
  }

  /** The gates have to see what was committed: also what a hook changed only in the index, and nothing that it left out. */
  async #showCommit({ from, to }: NonNullable<Made['altered']>, given: string, { story }: StoryJob): Promise<void> {
    const { checkout } = this;
    const { tree } = await checkout.trees.merge({
      base: from,
      ours: given,
      theirs: to,
      prefer: 'theirs',
      only: checkout.isWork,
    });
    const edited = new Set((await checkout.diff(given, checkout.tree)).map((change) => change.path));
    const stray = (await checkout.diff(checkout.tree, tree)).filter((change) => edited.has(change.path));
    if (stray.length > 0) {
      const files = listOf(stray.map((change) => this.files.fromTop(change.path)));
      const text = `put back ${files}, which changed during the commit and is not in it`;
      this.scope.emit({ type: 'guard-acted', story, text, saved: await this.#saved.keepWork() });
    }
    await checkout.moveTo(tree);
    checkout.park();
  }

  /** The plan files that git does not ignore. An archived copy stays out of commits where its original does. */
  async #planFilesToCommit(): Promise<string[]> {
    const { planPaths, archived } = this.scope;
    const files = await committable(this.checkout.git, planPaths);
    const ignored = planPaths.filter((file) => !files.includes(file)).map((file) => path.basename(file));
    return files.filter((file) => !archived.includes(file) || !ignored.includes(path.basename(file)));
  }

  async close(job?: StoryJob): Promise<void> {
    this.#leftOut.open(undefined);
    this.guard.record.end();
    this.checkout.end();
    await this.release(job?.work);
  }

  /** Takes the open story's work out of the folder. */
  async takeOut(): Promise<void> {
    await this.checkout.moveTo(this.checkout.open.base);
    this.checkout.end();
  }

  /** Brings in work that was put down as a commit. */
  protected async apply({ run, story = '', work }: OpenJob): Promise<Clash | undefined> {
    const { checkout } = this;
    const base = work && (await checkout.git.resolve(`${work}^`));
    if (!work || !base) return undefined;
    const merge = { base, ours: checkout.tree, theirs: work, only: checkout.isWork };
    const { changes, conflicts } = await mergeWork(checkout.trees, merge);
    await checkout.write(changes);
    checkout.park();
    if (conflicts.length === 0) return undefined;
    return {
      paths: conflicts.map(this.files.fromTop),
      diff: await checkout.trees.show(base, work, conflicts),
      saved: await this.refs.keep(keptRef('undone', run, story), work),
    };
  }

  /** Lets go of work in progress that has landed, or is kept elsewhere. */
  protected release(work: string | undefined): Promise<void> {
    return this.refs.holdWork('', undefined, work);
  }

  protected async shelveCommit({ run, story, work }: StoryJob): Promise<Shelf | undefined> {
    if (!work) return undefined;
    const ref = await this.refs.keep(keptRef('shelved', run, story), work);
    const files = (await this.checkout.trees.diff(`${work}^`, work)).map(({ path }) => this.files.fromTop(path));
    await this.release(work);
    return { ref, files };
  }
}
