// The loop's view of a checkout: the user's own, or, with `WorktreeWorkspace` on top, one of Ralph's.
import path from 'node:path';
import type { Context, StoryJob } from '../core/job.ts';
import type { Shelf } from '../core/outcome.ts';
import { keep, keptRef } from '../git/refs.ts';
import type { Clash, Committed, Work, Workspace } from '../loop/ports.ts';
import { Checkout } from './checkout.ts';
import { committable, commitWork, type Made, settleIndex, uncommit } from './commit.ts';
import { ProjectFiles } from './project-files.ts';
import { AgentGuard } from './restore/agent-guard.ts';
import type { TurnRecord } from './restore/turn-record.ts';
import { type Place, type RunScope, slotDir } from './run-scope.ts';
import { isIgnoreFile, sweep } from './sort-output.ts';
import { holdWork } from './worktree/run-branch.ts';

export type OpenJob = Context & { story?: string; work?: string };

export class CheckoutWorkspace implements Workspace {
  readonly root: string;
  readonly top: string;
  readonly planPaths: Workspace['planPaths'];
  readonly place: Place;
  readonly checkout: Checkout;
  readonly turnRecord: TurnRecord;
  protected readonly scope: RunScope;
  protected made?: Made;
  readonly #files: ProjectFiles;
  readonly #guard: AgentGuard;
  #previous?: Made;
  #committable?: string[];
  #cleanIndex?: string;

  constructor(scope: RunScope, place: Place) {
    const { name, git, gitDir, commonDir, rules } = place;
    const [dir, planPaths, gateOutput] = [slotDir(scope.stateDir, name), scope.planPaths, scope.gateOutput];
    this.scope = scope;
    this.place = place;
    this.planPaths = place.planPaths;
    this.checkout = new Checkout({ ...rules, git, gitDir, commonDir, dir, planPaths, gateOutput });
    this.#files = new ProjectFiles(this.checkout, scope.prefix, place);
    this.#guard = new AgentGuard(scope, this.#files, (ref, commit) => this.keep(ref, commit));
    this.root = this.#files.root;
    this.top = path.relative(this.root, git.dir) || '.';
    this.turnRecord = this.#guard.turnRecord;
  }

  read: Workspace['read'] = (file) => this.#files.disk.read(file);
  list: Workspace['list'] = (dir) => this.#files.disk.list(dir);
  realPath: Workspace['realPath'] = (file) => this.#files.realPath(file);
  originalPaths: Workspace['originalPaths'] = () => this.#files.originalPaths();
  diff: Workspace['diff'] = (first) => this.#files.diff(first);
  readPlanFiles: Workspace['readPlanFiles'] = () => this.#files.readPlanFiles();
  writePlanFiles: Workspace['writePlanFiles'] = (planFiles) => this.#files.writePlanFiles(planFiles);

  original: Workspace['original'] = (file) => this.#guard.original(file);
  hooks: Workspace['hooks'] = () => this.#guard.hooks();
  beforeAgent: Workspace['beforeAgent'] = (...terms) => this.#guard.beforeAgent(...terms);
  restoreAfterAgent: Workspace['restoreAfterAgent'] = () => this.#guard.restoreAfterAgent();
  save: Workspace['save'] = (file, content) => this.#guard.save(file, content);
  undo: Workspace['undo'] = (files) => this.#guard.undo(files);
  discard: Workspace['discard'] = (unseen) => this.#guard.discard(unseen);
  endTurn: Workspace['endTurn'] = () => this.#guard.endTurn();

  get work(): Work {
    const { tree, changes, own } = this.checkout;
    const { usersFiles, leavesHistory } = this.place.rules;
    const dirty = !leavesHistory && own.some(({ path }) => usersFiles?.has(path) ?? true);
    return { tree, paths: changes.map(({ path }) => this.#files.fromTop(path)), dirty };
  }

  async open(job: OpenJob, _signal: AbortSignal): Promise<Clash | undefined> {
    await this.checkout.begin(job.story);
    return this.checkout.changes.length === 0 ? this.apply(job) : undefined;
  }

  async tryTip(_job: StoryJob, _signal: AbortSignal): ReturnType<Workspace['tryTip']> {
    return undefined;
  }

  /** Brings in work that was put down in a worktree. */
  protected async apply({ run, story = '', work }: OpenJob): Promise<Clash | undefined> {
    const { checkout } = this;
    const base = work && (await checkout.git.resolve(`${work}^`));
    if (!work || !base) return undefined;
    const merge = { base, ours: checkout.tree, theirs: work, prefer: 'ours', only: checkout.isWork } as const;
    const { changes, conflicts } = await checkout.trees.mergeChanges(merge);
    await checkout.write(changes);
    checkout.park();
    if (conflicts.length === 0) return undefined;
    return {
      paths: conflicts.map(this.#files.fromTop),
      diff: await checkout.trees.show(base, work, conflicts),
      saved: await this.keep(keptRef('undone', run, story), work),
    };
  }

  protected keep(ref: string, commit: string): Promise<string> {
    return keep(this.checkout.git, ref, commit);
  }

  /** Lets go of work in progress that has landed, or is kept elsewhere. */
  protected release(work: string | undefined): Promise<void> {
    return holdWork(this.checkout.git, '', undefined, work);
  }

  async putDown(job: StoryJob): Promise<string | undefined> {
    await this.release(job.work);
    return undefined;
  }

  async shelve(job: StoryJob): Promise<Shelf | undefined> {
    const { checkout } = this;
    const isHere = checkout.point && (!job.work || checkout.point.story === job.story);
    if (!isHere) return this.shelveCommit(job);
    await checkout.begin(job.story);
    const files = this.work.paths;
    const work = files.length > 0 ? await checkout.workAsCommit(`Shelved: ${job.title}`) : undefined;
    const ref = work && (await this.keep(keptRef('shelved', job.run, job.story), work));
    await this.takeOut();
    return ref ? { ref, files } : undefined;
  }

  /** Takes the open story's work out of the tree. */
  async takeOut(): Promise<void> {
    await this.checkout.moveTo(this.checkout.open.base);
    this.checkout.end();
  }

  protected async shelveCommit({ run, story, work }: StoryJob): Promise<Shelf | undefined> {
    if (!work) return undefined;
    const ref = await this.keep(keptRef('shelved', run, story), work);
    const files = (await this.checkout.trees.diff(`${work}^`, work)).map(({ path }) => this.#files.fromTop(path));
    await this.release(work);
    return { ref, files };
  }

  async close(_job?: StoryJob): Promise<void> {
    const refs = this.made?.refs ?? (this.place.rules.leavesHistory ? undefined : this.checkout.point?.refs);
    if (this.made) this.#guard.ignoredSources.forget();
    this.turnRecord.end();
    this.checkout.end(refs);
    this.made = undefined;
  }

  sweep(since: number, wanted: (path: string) => boolean): Promise<boolean> {
    return sweep(this.checkout, since, (file) => wanted(this.#files.fromTop(file)));
  }

  ignoredSources(gatedAt: number): string[] {
    return this.#guard.ignoredSources.missing(gatedAt).map(this.#files.fromTop);
  }

  /** The books that git does not ignore. An archived copy stays out of commits where its original does. */
  async #booksToCommit(): Promise<string[]> {
    const { planPaths, archived } = this.scope;
    const files = await committable(this.checkout.git, planPaths);
    const ignored = planPaths.filter((file) => !files.includes(file)).map((file) => path.basename(file));
    return files.filter((file) => !archived.includes(file) || !ignored.includes(path.basename(file)));
  }

  async commit(message: string, job: StoryJob, signal: AbortSignal): Promise<Committed> {
    const { checkout, scope } = this;
    if (!this.#committable || checkout.changes.some(isIgnoreFile)) this.#committable = await this.#booksToCommit();
    const made = await commitWork(checkout, this.#committable, message, {
      hasHooks: await this.#guard.hasHooks(),
      isPlain: await this.#guard.commitsAlone(),
      previous: this.#previous,
      timeoutMs: job.settings.gateTimeoutMs,
      env: scope.environment(job.slot),
      sandbox: scope.confine('commit', this.place),
      signal,
    });
    if (typeof made === 'string') return { kind: 'refused', output: made };
    this.made = made;
    this.#previous = made;
    const { tip, whole, altered } = made;
    return { kind: 'committed', commit: tip.commit, whole: whole.map(this.#files.fromTop), altered };
  }

  async uncommit(): Promise<void> {
    if (this.made) await uncommit(this.checkout, this.made);
    this.made = undefined;
  }

  async publish(): Promise<boolean> {
    this.checkout.open.expected = undefined;
    this.checkout.save();
    if (this.made) this.#cleanIndex = await settleIndex(this.checkout, this.made, this.#cleanIndex);
    return true;
  }
}
