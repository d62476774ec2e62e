// A folder with a story in progress. The story's work is the difference between two snapshots: `base` and now.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import { listOf } from '../core/text.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, readText, writeAtomic } from '../sys/files.ts';
import type { Git } from './git.ts';
import { type Restored, restoreHistory, userSwitched } from './history.ts';
import { clearStaleLocks, copyIndex, installIndex } from './indexes.ts';
import { cacheFolderOf, type Litter, looksGenerated, outputFolderOf } from './litter.ts';
import { branchName, emptyTree, type Refs, readRefs, STASH } from './refs.ts';
import { Snapshots } from './snapshots.ts';
import { advanceIndex } from './staging.ts';
import { type Change, Trees } from './trees.ts';

/** For this long after a snapshot that nothing has followed, another one is not worth taking. */
const STILL_TRUE_MS = 250;

/** On disk for as long as a story is open, so that the next run can go on from it. */
export interface Checkpoint {
  story?: string;
  since: number;
  refs: Refs;
  /** The files without the story's work: HEAD, and the user's own changes. */
  base: string;
  /** The files when Ralph last had them. Unless an agent has had them since, what differs from this is the user's. */
  parked: string;
  /** What a commit that is being made has to hold. */
  expected?: string;
}

export interface CheckoutOptions {
  git: Git;
  gitDir: string;
  commonDir: string;
  /** For Ralph's own files. */
  dir: string;
  /** Ralph's to write, and no part of any work. */
  books: readonly string[];
  litter: Litter;
  /** The commits are the agent's to make, or there is no repository. */
  leavesHistory: boolean;
  /** The branch that must be checked out. */
  branch?: string;
  /** Where stories are not committed, the files that were the user's before any of them. */
  usersFiles?: ReadonlySet<string>;
}

export class Checkout {
  readonly git: Git;
  readonly gitDir: string;
  readonly trees: Trees;
  readonly snapshots: Snapshots;
  readonly options: CheckoutOptions;
  point?: Checkpoint;
  /** The latest snapshot. */
  tree = '';
  /** The story's work. */
  changes: Change[] = [];
  /** The user's uncommitted changes. */
  own: Change[] = [];
  #known?: { refs: Refs; until: number };

  constructor(options: CheckoutOptions) {
    const { git, gitDir, dir, books, litter } = options;
    this.options = options;
    this.git = git;
    this.gitDir = gitDir;
    this.trees = new Trees(git, makePrivateDir(dir));
    this.snapshots = new Snapshots(git, this.file('now.index'), () => [...books, ...litter.paths]);
    this.point = readJson<Checkpoint>(this.file('checkpoint.json'));
    this.tree = this.point?.parked ?? '';
  }

  file = (name: string): string => path.join(this.options.dir, name);
  isWork = (file: string): boolean => !this.options.books.includes(file) && !this.options.litter.covers(file);

  get index(): string {
    return path.join(this.gitDir, 'index');
  }

  get open(): Checkpoint {
    if (!this.point) throw new Error('No story is open in this checkout');
    return this.point;
  }

  headTree = async ({ head }: Refs = this.open.refs): Promise<string> => head?.tree ?? emptyTree(this.git);

  /** Starts a story, or goes on with the open one. */
  async begin(story: string | undefined): Promise<void> {
    const known = this.#known && performance.now() < this.#known.until ? this.#known.refs : undefined;
    const refs = known ?? (await readRefs(this.git));
    this.#expectBranch(refs);
    if (!this.point) {
      if (!known) this.tree = await this.snapshots.take(this.index);
      copyIndex(this.snapshots.index, this.file('base.index'));
      this.point = { since: Date.now(), refs, base: this.tree, parked: this.tree };
      await this.#compare();
    } else if (!known) {
      const { parked, base } = this.point;
      this.tree = await this.snapshots.take(this.file('base.index'));
      const { tree } = await this.trees.merge({ base: parked, ours: base, theirs: this.tree, prefer: 'ours' });
      await this.#rebase(tree, refs);
    }
    this.open.story = story;
    this.park();
  }

  /** Takes in commits that the user has made since the last look. */
  async catchUp(): Promise<void> {
    const { branch, head } = this.open.refs;
    const read = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : undefined);
    const tip =
      branch &&
      read(path.join(this.gitDir, 'HEAD')) === `ref: ${branch}` &&
      read(path.join(this.options.commonDir, branch));
    if (tip === head?.commit) return;
    const refs = await readRefs(this.git);
    this.#expectBranch(refs);
    await this.#rebase(this.open.base, refs);
    this.park();
  }

  #expectBranch({ branch }: Refs): void {
    const expected = this.options.branch;
    if (expected === undefined || branch === expected) return;
    throw new RalphError(
      'git',
      `The checkout has been switched away from ${branchName(expected)}, where this run commits.`,
      {
        next: 'Start Ralph again; the work so far is kept. To use the checkout while Ralph runs, add --worktree.',
      },
    );
  }

  /** Makes `base` the story's base, with whatever has been committed between the last HEAD and that of `refs`. */
  async #rebase(base: string, refs: Refs): Promise<void> {
    const point = this.open;
    const [from, to] = [await this.headTree(), await this.headTree(refs)];
    const onto = async (ours: string) =>
      (await this.trees.merge({ base: from, ours, theirs: to, prefer: 'theirs', only: this.isWork })).tree;
    const rebased = await onto(base);
    if (rebased !== point.base) {
      await this.git.withIndex(this.file('base.index')).bytes(['read-tree', '--reset', rebased]);
      this.tree = await this.snapshots.take(this.file('base.index'));
    }
    Object.assign(point, { base: rebased, parked: await onto(point.parked), refs });
    await this.#compare();
  }

  async #compare(): Promise<void> {
    const { base } = this.open;
    const [own, changes] = await Promise.all([
      this.trees.diff(await this.headTree(), base),
      this.trees.diff(base, this.tree),
    ]);
    this.own = own.filter(({ path }) => this.isWork(path));
    this.changes = changes.filter(({ path }) => this.isWork(path));
  }

  async refresh(): Promise<void> {
    this.tree = await this.snapshots.take(this.file('base.index'));
    await this.#compare();
  }

  /** Records the files as they are, so that whatever changes next is not taken for the story's work. */
  park(): void {
    this.open.parked = this.tree;
    this.#known = { refs: this.open.refs, until: performance.now() + STILL_TRUE_MS };
    this.save();
  }

  save(): void {
    const text = JSON.stringify(this.open);
    const file = this.file('checkpoint.json');
    if (readText(file) !== text) writeAtomic(file, text, { mode: PRIVATE_FILE, durable: false });
  }

  /** To be called when someone else may have touched the files. */
  forget(): void {
    this.#known = undefined;
  }

  /** No story is open any more. With `refs`, the files are known to be as the latest snapshot has them. */
  end(refs?: Refs): void {
    fs.rmSync(this.file('checkpoint.json'), { force: true });
    this.point = undefined;
    this.changes = [];
    this.#known = refs && { refs, until: performance.now() + STILL_TRUE_MS };
  }

  async moveTo(tree: string): Promise<void> {
    const changes = (await this.trees.diff(this.tree, tree)).filter(({ path }) => this.isWork(path));
    if (changes.length === 0) return;
    await this.trees.write(changes);
    // A file that was only ignored by the story's own rules comes into view again.
    const ignoresChanged = changes.some(({ path: file }) => path.basename(file) === '.gitignore');
    await this.refresh();
    if (ignoresChanged) await this.#discard((await this.trees.diff(tree, this.tree)).filter(({ before }) => !before));
  }

  /** The story's work alone, as a commit on HEAD. */
  async workAsCommit(message: string): Promise<string> {
    const { base, refs } = this.open;
    const ours = await this.headTree();
    const { tree } = await this.trees.merge({ base, ours, theirs: this.tree, prefer: 'theirs' });
    return this.git.commitTree(tree, refs.head?.commit, message);
  }

  /** Notes how git stands, before an agent gets the checkout. */
  lend(): void {
    this.forget();
    copyIndex(this.index, this.file('user.index'));
  }

  /** Takes the checkout back from an agent: its commits become plain changes, and what it wiped comes back. */
  async reclaim({ undone, afterKill }: { undone: string; afterKill: boolean }): Promise<Restored['notes']> {
    const { leavesHistory, usersFiles, commonDir } = this.options;
    const before = this.open.refs;
    const locks = ['index', 'HEAD'].map((name) => path.join(this.gitDir, name));
    await clearStaleLocks(
      [...locks, ...(before.branch ? [path.join(commonDir, before.branch)] : [])].map((file) => `${file}.lock`),
    );
    const [now] = await Promise.all([readRefs(this.git), this.refresh()]);
    await this.#dropForeignFiles();
    if (leavesHistory) return [];

    const stay = afterKill && now.branch !== before.branch && (await userSwitched(this));
    const { refs, origin, notes } = await restoreHistory(this, before, now, { undone, stay });
    if (refs.head?.commit === before.head?.commit) this.open.refs = refs;
    else {
      await advanceIndex(this, this.file('user.index'), await this.headTree(), await this.headTree(refs));
      await this.#rebase(this.open.base, refs);
    }
    if (stay) return notes;
    await installIndex(this.file('user.index'), this.index);
    if (origin === undefined && this.own.length === 0) return notes;

    // Without commits, earlier stories' work is in the base too, and a later story may well delete some of it.
    const usedGit = origin !== undefined || now.tips[STASH] !== before.tips[STASH] || this.#wasReset();
    const only = (file: string) => this.isWork(file) && (usedGit || (usersFiles?.has(file) ?? true));
    const base = origin ?? (await this.headTree());
    const { tree } = await this.trees.merge({ base, ours: this.tree, theirs: this.open.base, prefer: 'ours', only });
    const lost = await this.trees.diff(this.tree, tree);
    await this.moveTo(tree);
    return lost.length === 0
      ? notes
      : [...notes, { text: `put back what the agent had wiped from ${listOf(lost.map(({ path }) => path))}` }];
  }

  #wasReset(): boolean {
    return (
      (fs.statSync(path.join(this.gitDir, 'ORIG_HEAD'), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= this.open.since
    );
  }

  #stat = (file: string) => fs.lstatSync(path.join(this.git.dir, file), { throwIfNoEntry: false });

  /** New in the snapshot, yet not the agent's work: a tool's cache, or an old file that is no longer ignored. */
  async #dropForeignFiles(): Promise<void> {
    const added = this.changes.filter(({ before }) => !before);
    const unignores = this.changes.some(({ path: file, before }) => before && path.basename(file) === '.gitignore');
    // A file keeps its age when its folder is moved.
    const moved = new Set(this.changes.flatMap(({ before }) => before?.oid ?? []));
    const isOld = ({ path, after }: Change) =>
      (this.#stat(path)?.ctimeMs ?? Infinity) < this.open.since - 20 && !moved.has(after?.oid ?? '');
    const caches = await this.#untracked(added.flatMap(({ path }) => cacheFolderOf(path) ?? []));
    await this.#discard(
      added.filter((change) => caches.has(cacheFolderOf(change.path) ?? '') || (unignores && isOld(change))),
    );
  }

  async #untracked(folders: readonly string[]): Promise<Set<string>> {
    const untracked = new Set<string>();
    for (const folder of new Set(folders))
      if (!(await this.git.resolve(`${await this.headTree()}:${folder}`))) untracked.add(folder);
    return untracked;
  }

  /** Makes litter of these files. */
  async #discard(changes: readonly Change[]): Promise<void> {
    if (changes.length === 0) return;
    const files = new Set(changes.map(({ path }) => path));
    const inUse = new Set(this.changes.flatMap(({ path }) => (files.has(path) ? [] : (outputFolderOf(path) ?? []))));
    const folders = await this.#untracked(
      [...files].flatMap((file) => outputFolderOf(file) ?? []).filter((folder) => !inUse.has(folder)),
    );
    this.options.litter.change([...folders, ...[...files].filter((file) => !folders.has(outputFolderOf(file) ?? ''))]);
    await this.refresh();
  }

  /** After gates or a setup that began at `since`. Returns whether they changed anything that can land. */
  async sweep(since: number, wanted: (file: string) => boolean): Promise<boolean> {
    const [before, work] = [this.tree, this.changes];
    const asked = [...this.options.litter.paths]
      .slice(-500)
      .filter((file) => this.#stat(file)?.isFile() && wanted(file));
    if (asked.length > 0) this.options.litter.change([], asked);
    this.tree = await this.snapshots.retake();
    const made = (await this.trees.diff(before, this.tree)).filter(({ path }) => this.isWork(path));
    if (made.length > 0) await this.#compare();

    const usersNew = new Set(this.own.flatMap(({ path, before }) => (before ? [] : [path])));
    const worked = new Set(work.map(({ path }) => path));
    const isRewritten = ({ path }: Change) => looksGenerated(path) && (this.#stat(path)?.mtimeMs ?? 0) >= since - 10;
    const litter = [
      ...made.filter(({ path, before }) => !worked.has(path) && (!before || usersNew.has(path))),
      ...work.filter((change) => (!change.before || usersNew.has(change.path)) && isRewritten(change)),
    ];
    await this.#discard(litter.filter(({ path }) => !wanted(path)));
    this.park();
    return made.some(({ path }) => this.isWork(path));
  }
}
