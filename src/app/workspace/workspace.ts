// The loop's view of a checkout: the user's own, or, with `WorktreeWorkspace` on top, one of Ralph's.
import fs from 'node:fs';
import path from 'node:path';
import type { Context, StoryJob } from '../../core/job.ts';
import type { Shelf } from '../../core/outcome.ts';
import type { Ledger } from '../../core/plan.ts';
import { listOf } from '../../core/text.ts';
import { treeAt } from '../../gates/disk.ts';
import { Checkout } from '../../git/checkout.ts';
import { committable, commitWork, type Made, settleIndex, uncommit } from '../../git/commit.ts';
import { Hooks } from '../../git/hooks.ts';
import { keep, keptRef, tipOf } from '../../git/refs.ts';
import { holdWork } from '../../git/trunk.ts';
import type { BookFiles, Clash, Committed, GuardNote, Turn, Work, Workspace } from '../../loop/ports.ts';
import { runFiles } from '../../store/runs.ts';
import { makePrivateDir, PRIVATE_FILE, readBytes, writeAtomic } from '../../sys/files.ts';
import { readProgress, writeProgress } from '../progress-file.ts';
import { GuardedFiles } from './guarded-files.ts';
import { Loan } from './loan.ts';
import { type Place, type Site, slotDir } from './site.ts';

export class CheckoutWorkspace implements Workspace {
  readonly root: string;
  readonly books: Workspace['books'];
  readonly read: Workspace['read'];
  readonly list: Workspace['list'];
  readonly checkout: Checkout;
  readonly loan: Loan;
  protected readonly site: Site;
  readonly place: Place;
  protected made?: Made;
  readonly #hooks: Hooks;
  readonly #guarded: GuardedFiles;
  #committable?: string[];
  #cleanIndex?: string;

  constructor(site: Site, place: Place) {
    const { git, gitDir, commonDir } = place;
    const dir = slotDir(site.stateDir, place.name);
    this.site = site;
    this.place = place;
    this.root = path.join(git.dir, site.prefix);
    this.books = place.books;
    ({ read: this.read, list: this.list } = treeAt(this.root));
    this.checkout = new Checkout({
      ...place.rules,
      git,
      gitDir,
      commonDir,
      dir,
      books: site.bookFiles,
      litter: site.litter,
    });
    this.loan = new Loan(dir);
    this.#hooks = new Hooks(git, commonDir);
    this.#guarded = new GuardedFiles(git.withIndex(this.checkout.file('base.index')), this.root, site.stateDir);
  }

  #absolute = (file: string) => path.resolve(this.root, file);
  protected fromTop = (file: string): string => path.posix.relative(`/${this.site.prefix}`, `/${file}`);
  #change = (file: string) => this.checkout.changes.find((change) => this.fromTop(change.path) === file);

  /** A file outside the checkout keeps its whole path. */
  #named = (absolute: string) =>
    absolute.startsWith(`${this.place.git.dir}/`) ? path.relative(this.root, absolute) : absolute;

  get work(): Work {
    const { tree, changes, own } = this.checkout;
    const dirty = this.place.rules.usersFiles
      ? own.some(({ path }) => this.place.rules.usersFiles?.has(path))
      : own.length > 0;
    return {
      tree,
      paths: changes.map(({ path }) => this.fromTop(path)),
      dirty: dirty && !this.place.rules.leavesHistory,
    };
  }

  async open(job: Context & { story?: string; work?: string }, _signal: AbortSignal): Promise<Clash | undefined> {
    await this.checkout.begin(job.story);
    return job.work && this.checkout.changes.length === 0 ? this.apply(job.run, job.story ?? '', job.work) : undefined;
  }

  /** Brings in work that was put down in a worktree. */
  protected async apply(run: string, story: string, work: string): Promise<Clash | undefined> {
    const { checkout } = this;
    const [base, theirs] = await Promise.all([tipOf(checkout.git, `${work}^`), tipOf(checkout.git, work)]);
    if (!base || !theirs) return undefined;
    const { tree, conflicts } = await checkout.trees.merge({
      base: base.tree,
      ours: checkout.tree,
      theirs: theirs.tree,
      prefer: 'ours',
    });
    await checkout.moveTo(tree);
    checkout.park();
    if (conflicts.length === 0) return undefined;
    const diff = await this.#patch(base.tree, theirs.tree, conflicts);
    return { paths: conflicts.map(this.fromTop), diff, saved: await this.keep(keptRef('undone', run, story), work) };
  }

  protected keep(ref: string, commit: string): Promise<string> {
    return keep(this.checkout.git, ref, commit);
  }

  async putDown(job: StoryJob): Promise<string | undefined> {
    await holdWork(this.checkout.git, '', undefined, job.work);
    return undefined;
  }

  async shelve(job: StoryJob): Promise<Shelf | undefined> {
    const { checkout } = this;
    const isHere = checkout.point && (!job.work || checkout.point.story === job.story);
    if (!isHere) return this.shelveCommit(job);
    await checkout.begin(job.story);
    const files = this.work.paths;
    const ref =
      files.length > 0 &&
      (await this.keep(keptRef('shelved', job.run, job.story), await checkout.workAsCommit(`Shelved: ${job.title}`)));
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
    const files = (await this.checkout.trees.diff(`${work}^`, work)).map(({ path }) => this.fromTop(path));
    await holdWork(this.checkout.git, '', undefined, work);
    return { ref, files };
  }

  async close(_job?: StoryJob): Promise<void> {
    const refs = this.made?.refs ?? (this.place.rules.leavesHistory ? undefined : this.checkout.point?.refs);
    this.loan.end();
    this.checkout.end(refs);
    this.made = undefined;
  }

  async original(file: string): Promise<string | undefined> {
    const change = this.#change(file);
    if (!change) return this.#guarded.vault.read(this.loan.terms?.manifest ?? {}, this.#absolute(file));
    return change.before?.mode.startsWith('1') && change.before.mode !== '160000'
      ? (await this.checkout.trees.read(change.before, change.path)).toString('utf8')
      : undefined;
  }

  async originalPaths(): Promise<string[]> {
    const { git, open } = this.checkout;
    return (await git.fields(['ls-tree', '-r', '-z', '--name-only', open.base])).map(this.fromTop);
  }

  async #patch(from: string, to: string, files: readonly string[]): Promise<string> {
    const args = [
      '--literal-pathspecs',
      'diff-tree',
      '-r',
      '--patch',
      '--find-renames',
      '--no-ext-diff',
      from,
      to,
      '--',
      ...files,
    ];
    return files.length === 0 ? '' : this.checkout.git.text(args);
  }

  async diff(first: readonly string[]): Promise<string> {
    const { open, tree, changes } = this.checkout;
    // Lock files are long, and say little.
    const rank = (file: string) => (first.includes(this.fromTop(file)) ? 0 : /[.-]lock\b|\.sum$/.test(file) ? 2 : 1);
    const files = changes.map(({ path }) => path);
    const groups = [0, 1, 2].map((wanted) => files.filter((file) => rank(file) === wanted).slice(0, 300));
    return (await Promise.all(groups.map((group) => this.#patch(open.base, tree, group)))).filter(Boolean).join('\n');
  }

  readBooks(): BookFiles {
    const { plan, progress } = this.books;
    return {
      plan: plan ? readBytes(this.#absolute(plan)) : undefined,
      progress: progress && readProgress(this.#absolute(progress)),
    };
  }

  writeBooks({ plan, progress }: Ledger): void {
    const durable = this.place.name === 'checkout';
    const [planFile, progressFile] = [this.books.plan, this.books.progress].map((file) => file && this.#absolute(file));
    if (progressFile && progress !== undefined) writeProgress(progressFile, progress, { durable });
    else if (progressFile) fs.rmSync(progressFile, { force: true });
    if (planFile && plan && !readBytes(planFile)?.equals(plan.bytes)) writeAtomic(planFile, plan.bytes, { durable });
  }

  /** A hook that the agent has deleted still counts. */
  async hooks(): Promise<string[]> {
    const present = this.site.settings.autoCommit ? await this.#hooks.files() : [];
    return [...new Set([...present.map(this.#named), ...(this.loan.isOpen ? (this.loan.terms?.hooks ?? []) : [])])];
  }

  async lend(turn: Turn, given: Ledger, guarded: readonly string[] = []): Promise<void> {
    const { neverTouch, isolated } = this.site.settings;
    if (turn.role === 'land') return this.loan.begin({ ...turn, manifest: {}, hooks: [] }, given);
    const unchanged = guarded.filter((file) => !this.#change(file));
    const manifest = await this.#guarded.capture(unchanged.map(this.#absolute), neverTouch);
    const hooks = await this.hooks();
    this.checkout.lend();
    this.loan.begin(
      { ...turn, manifest, hooks, hooksPath: hooks.length > 0 ? (await this.#hooks.location()).setting : undefined },
      given,
    );
    if (this.books.plan && !isolated) this.loan.witness(this.#absolute(this.books.plan));
  }

  async reclaim(): ReturnType<Workspace['reclaim']> {
    const { job, manifest = {}, hooks = [], hooksPath } = this.loan.terms ?? {};
    this.loan.stopWitness(this.readBooks().plan);
    const undone = keptRef('undone', job?.run ?? '', job?.story ?? '');
    const notes = await this.checkout.reclaim({ undone, afterKill: this.loan.isAbandoned });
    const hooksMoved = hooks.length > 0 && (await this.#hooks.location()).setting !== hooksPath;
    if (hooksMoved) {
      await this.#hooks.pointAt(hooksPath);
      notes.push({ text: 'put back core.hooksPath' });
    }
    const changed = (await this.#guarded.changed(manifest, this.site.settings.neverTouch)).map(this.#named);
    const isBook = (file: string) => file === this.books.plan || file === this.books.progress;
    return { notes, hooksMoved, unseen: changed.filter((file) => !this.#change(file) && !isBook(file)) };
  }

  save(file: string, content: Uint8Array | string): string {
    const { run = '', sequence = 0 } = this.loan.terms?.job ?? {};
    const copy = path.join(runFiles(this.site.stateDir, run).dir, 'undone', String(sequence), path.resolve('/', file));
    makePrivateDir(path.dirname(copy));
    fs.writeFileSync(copy, content, { mode: PRIVATE_FILE });
    return this.site.shown(copy);
  }

  async undo(files: readonly { path: string; text?: string }[]): Promise<string> {
    const { checkout } = this;
    const { job, manifest = {} } = this.loan.terms ?? {};
    const seen = files.flatMap(({ path }) => this.#change(path) ?? []);
    const saved = seen.length > 0 ? [await this.#keepWork(job)] : [];
    await checkout.trees.write(seen.map(({ path, before, after }) => ({ path, before: after, after: before })));
    for (const { path: file, text } of files) {
      const content = this.#change(file) ? undefined : readBytes(this.#absolute(file));
      if (content) saved.push(this.save(file, content));
      if (!this.#change(file)) this.#guarded.vault.restore(manifest, this.#absolute(file));
      if (text !== undefined) fs.writeFileSync(this.#absolute(file), text);
    }
    await checkout.refresh();
    return listOf(saved, 3);
  }

  async #keepWork(job: StoryJob | undefined): Promise<string> {
    const commit = await this.checkout.workAsCommit('The work before a guard undid part of it');
    return this.keep(keptRef('undone', job?.run ?? '', job?.story ?? ''), commit);
  }

  async discard(unseen: readonly string[]): Promise<GuardNote | undefined> {
    const { checkout } = this;
    const { parked } = checkout.open;
    const edits = (await checkout.trees.diff(parked, checkout.tree)).filter((change) => checkout.isWork(change.path));
    const files = [...edits.map(({ path }) => this.fromTop(path)), ...unseen];
    if (files.length === 0) return undefined;
    const saved = edits.length > 0 ? await this.#keepWork(this.loan.terms?.job) : undefined;
    await checkout.moveTo(parked);
    const copies = unseen.length > 0 ? await this.undo(unseen.map((path) => ({ path }))) : undefined;
    return { text: `discarded what changed during the review: ${listOf(files)}`, saved: saved ?? copies };
  }

  async endTurn(): Promise<void> {
    if (this.checkout.point) this.checkout.park();
    this.#guarded.release();
    this.loan.end();
  }

  sweep(since: number, wanted: (path: string) => boolean): Promise<boolean> {
    return this.checkout.sweep(since, (file) => wanted(this.fromTop(file)));
  }

  async commit(message: string, job: StoryJob, signal: AbortSignal): Promise<Committed> {
    const { checkout, site } = this;
    if (checkout.changes.some((change) => change.path.endsWith('.gitignore'))) this.#committable = undefined;
    this.#committable ??= await committable(checkout.git, site.bookFiles);
    const made = await commitWork(checkout, this.#committable, message, {
      hasHooks: (await this.#hooks.files()).length > 0,
      timeoutMs: job.settings.gateTimeoutMs,
      env: site.environment(job.slot),
      sandbox: site.confine('commit', this.place),
      signal,
    });
    if (typeof made === 'string') return { kind: 'refused', output: made };
    this.made = made;
    return { kind: 'committed', commit: made.tip.commit, whole: made.whole.map(this.fromTop), altered: made.altered };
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
