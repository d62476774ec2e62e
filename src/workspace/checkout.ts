// A folder with a story in progress. The story's work is the difference between two snapshots: `base` and now.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import { folderOf, toolFolderOf } from '../core/generated.ts';
import { statIn } from '../git/disk.ts';
import type { Git } from '../git/git.ts';
import { copyIndex } from '../git/indexes.ts';
import type { Move } from '../git/reflog.ts';
import { branchName, emptyTree, type Refs, readRefs } from '../git/refs.ts';
import { Snapshots } from '../git/snapshots.ts';
import { type Change, Trees } from '../git/trees.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, readText, writeAtomic } from '../sys/files.ts';
import type { GateOutput } from './gate-output.ts';
import { withUsersEdits } from './users-edits.ts';

/** File times come from a clock that lags by up to this much. */
export const CLOCK_LAG_MS = 10;
/** Git slows down with each file that it has to leave out, so a larger folder of output is left out as a whole. */
const MOST_LISTED_IN_FOLDER = 200;

export const isIgnoreFile = (change: Pick<Change, 'path'>): boolean => path.basename(change.path) === '.gitignore';

/** On disk for as long as a story is open, so that the next run can go on from it. */
export interface Checkpoint {
  story?: string;
  /** When the story began, or when an agent last got the files. */
  since: number;
  /** When an agent first got them. */
  began?: number;
  refs: Refs;
  /** The files without the story's work: HEAD, and the user's own changes. */
  base: string;
  /** The files when Ralph last had them. Unless an agent has had them since, what differs from this is the user's. */
  parked: string;
  /** The files with changes of the user's that git has been told to overlook. */
  overlooked?: string[];
  /** The stash when an agent last got the files. */
  stash?: Move[];
  /** With a reftable, the resets that HEAD had seen by then. */
  resets?: string;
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
  planPaths: readonly string[];
  gateOutput: GateOutput;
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

  constructor(options: CheckoutOptions) {
    const { git, gitDir, dir, planPaths, gateOutput } = options;
    this.options = options;
    this.git = git;
    this.gitDir = gitDir;
    this.trees = new Trees(git, makePrivateDir(dir));
    this.snapshots = new Snapshots(git, this.file('now.index'), () => [...planPaths, ...gateOutput.paths]);
    this.point = readJson<Checkpoint>(this.file('checkpoint.json'));
    this.tree = this.point?.parked ?? '';
  }

  file = (name: string): string => path.join(this.options.dir, name);
  stat = (file: string): fs.Stats | undefined => statIn(this.git.dir, file);
  isWork = (file: string): boolean => !this.options.planPaths.includes(file) && !this.options.gateOutput.covers(file);

  get index(): string {
    return path.join(this.gitDir, 'index');
  }

  /** An index of the story's base. */
  get baseIndex(): string {
    return this.file('base.index');
  }

  get open(): Checkpoint {
    if (!this.point) throw new Error('No story is open in this checkout');
    return this.point;
  }

  headTree = async ({ head }: Refs = this.open.refs): Promise<string> => head?.tree ?? emptyTree(this.git);

  /** Starts a story, or goes on with the open one. */
  async begin(story: string | undefined): Promise<void> {
    const refs = await readRefs(this.git);
    this.#expectBranch(refs);
    if (!this.point) {
      const { tree, overlooked } = await this.snapshots.takeAll(this.index);
      this.tree = tree;
      copyIndex(this.snapshots.index, this.baseIndex);
      this.point = { since: Date.now(), refs, base: this.tree, parked: this.tree };
      await this.#compare();
      const hidden = new Set(overlooked);
      this.point.overlooked = this.own.map((change) => change.path).filter((file) => hidden.has(file));
    } else {
      const { parked, base } = this.point;
      this.tree = await this.snapshots.take(this.baseIndex);
      await this.rebase(await withUsersEdits(this, base, { from: parked, to: this.tree, only: this.isWork }), refs);
    }
    this.open.story = story;
    this.park();
  }

  /** The user's changes, while no story is open. */
  async uncommitted(): Promise<Change[]> {
    const [refs, { tree }] = await Promise.all([readRefs(this.git), this.snapshots.takeAll(this.index)]);
    return this.diff(await this.headTree(refs), tree);
  }

  /** Takes in commits that the user has made since the last look. */
  async catchUp(): Promise<void> {
    const { branch, head } = this.open.refs;
    const refs = await readRefs(this.git);
    if (refs.branch === branch && refs.head?.commit === head?.commit) return;
    this.#expectBranch(refs);
    await this.rebase(this.open.base, refs);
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
  async rebase(base: string, refs: Refs): Promise<void> {
    const point = this.open;
    const [from, to] = [await this.headTree(), await this.headTree(refs)];
    const onto = async (ours: string) =>
      (await this.trees.merge({ base: from, ours, theirs: to, prefer: 'theirs', only: this.isWork })).tree;
    const rebased = await onto(base);
    if (rebased !== point.base) {
      await this.git.withIndex(this.baseIndex).bytes(['read-tree', '--reset', rebased]);
      this.tree = await this.snapshots.take(this.baseIndex);
    }
    Object.assign(point, { base: rebased, parked: await onto(point.parked), refs });
    await this.#compare();
  }

  /** Without the plan files and gate output. */
  diff = async (from: string, to: string): Promise<Change[]> =>
    (await this.trees.diff(from, to)).filter(({ path }) => this.isWork(path));

  async #compare(): Promise<void> {
    const [head, { base }] = [await this.headTree(), this.open];
    [this.own, this.changes] = await Promise.all([this.diff(head, base), this.diff(base, this.tree)]);
  }

  async refresh(): Promise<void> {
    this.tree = await this.snapshots.take(this.baseIndex);
    await this.#compare();
  }

  /** Returns what is new since the last snapshot. A file of the work stays in it, whatever ignores it by now. */
  async readChanges(): Promise<Change[]> {
    const before = this.tree;
    this.tree = await this.snapshots.retake();
    const changes = await this.diff(before, this.tree);
    if (changes.length > 0) await this.#compare();
    return changes;
  }

  /** Records the files as they are, so that whatever changes next is not taken for the story's work. */
  park(): void {
    this.open.parked = this.tree;
    this.save();
  }

  save(): void {
    const text = JSON.stringify(this.open);
    const file = this.file('checkpoint.json');
    if (readText(file) !== text) writeAtomic(file, text, { mode: PRIVATE_FILE, durable: false });
  }

  /** No story is open any more. */
  end(): void {
    fs.rmSync(this.file('checkpoint.json'), { force: true });
    this.point = undefined;
    this.changes = [];
  }

  async moveTo(tree: string): Promise<void> {
    await this.write(await this.diff(this.tree, tree));
  }

  /** Makes these changes to the files on disk. */
  async write(changes: readonly Change[]): Promise<void> {
    if (changes.length === 0) return;
    const before = this.tree;
    await this.trees.write(changes);
    await this.refresh();
    if (!changes.some(isIgnoreFile)) return;
    // A file that only the story's own rules ignored comes into view again.
    const written = new Set(changes.map(({ path }) => path));
    const uncovered = (await this.diff(before, this.tree)).filter((one) => !one.before && !written.has(one.path));
    await this.markAsOutput(uncovered);
  }

  isInHead = async (folder: string): Promise<boolean> =>
    (await this.git.resolve(`${await this.headTree()}:${folder}`)) !== undefined;

  /** Takes new files out of the work for good. They stay on disk. */
  async markAsOutput(changes: readonly Change[]): Promise<void> {
    if (changes.length === 0) return;
    const files = new Set(changes.map(({ path }) => path));
    const folderFor = (file: string) => toolFolderOf(file) ?? folderOf(file, 'output') ?? '';
    const inUse = new Set(this.changes.flatMap(({ path }) => (files.has(path) ? [] : folderFor(path))));
    const counts = new Map<string, number>();
    for (const folder of [...files].map(folderFor)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
    const whole = new Set<string>();
    for (const [folder, count] of counts) {
      const isLarge = toolFolderOf(folder) !== undefined || (folder !== '' && count > MOST_LISTED_IN_FOLDER);
      if (isLarge && !inUse.has(folder) && !(await this.isInHead(folder))) whole.add(folder);
    }
    this.options.gateOutput.change([...whole, ...[...files].filter((file) => !whole.has(folderFor(file)))]);
    await this.refresh();
  }

  /** The story's work alone, as a commit on HEAD. */
  async workAsCommit(message: string, theirs = this.tree): Promise<string> {
    const { base, refs } = this.open;
    const ours = await this.headTree();
    const { tree } = await this.trees.merge({ base, ours, theirs, prefer: 'theirs' });
    return this.git.commitTree(tree, refs.head?.commit, message);
  }
}
