// Hands a workspace to an agent, takes it back, and undoes what the guards refuse.
import fs from 'node:fs';
import path from 'node:path';
import type { Ledger } from '../../core/plan.ts';
import { listOf } from '../../core/text.ts';
import type { Checkout } from '../../git/checkout.ts';
import { Hooks } from '../../git/hooks.ts';
import { lend, reclaim } from '../../git/reclaim.ts';
import { keptRef } from '../../git/refs.ts';
import { reversed, SUBMODULE } from '../../git/trees.ts';
import type { Trunk } from '../../git/trunk.ts';
import type { GuardNote, Turn, Workspace } from '../../loop/ports.ts';
import { runFiles } from '../../store/runs.ts';
import type { Manifest } from '../../store/vault.ts';
import { makePrivateDir, PRIVATE_FILE, readBytes } from '../../sys/files.ts';
import { decodeExact, encodeExact } from '../../sys/text.ts';
import { evict, intruderAt, linksOf } from './book-links.ts';
import type { ProjectFiles } from './files.ts';
import { GuardedFiles } from './guarded-files.ts';
import { Keepsakes } from './keepsakes.ts';
import { Loan } from './loan.ts';
import type { Site } from './site.ts';
import { Stowaways } from './stowaways.ts';

export class Custody {
  readonly loan: Loan;
  readonly stowaways: Stowaways;
  readonly #site: Site;
  readonly #files: ProjectFiles;
  readonly #checkout: Checkout;
  readonly #keep: Trunk['keep'];
  readonly #hooks: Hooks;
  readonly #guarded: GuardedFiles;
  /** Only the user's own checkout has any. */
  readonly #keepsakes?: Keepsakes;

  constructor(site: Site, files: ProjectFiles, keep: Trunk['keep']) {
    const { git, options, baseIndex } = files.checkout;
    this.#site = site;
    this.#files = files;
    this.#checkout = files.checkout;
    this.#keep = keep;
    this.loan = new Loan(options.dir);
    this.stowaways = new Stowaways(files.checkout);
    this.#hooks = new Hooks(git, options.commonDir);
    this.#guarded = new GuardedFiles(git.withIndex(baseIndex), files.root, site.stateDir);
    if (!site.settings.isolated) this.#keepsakes = new Keepsakes(git, this.#guarded.vault);
  }

  get #undoneRef(): string {
    const { run = '', story = '' } = this.loan.terms?.job ?? {};
    return keptRef('undone', run, story);
  }

  async original(file: string): Promise<string | undefined> {
    const change = this.#files.changeOf(file);
    if (!change) return this.#guarded.vault.read(this.loan.terms?.manifest ?? {}, this.#files.absolute(file));
    if (!change.before || change.before.mode === SUBMODULE) return undefined;
    return decodeExact(await this.#checkout.trees.read(change.before, change.path));
  }

  commitsAlone = (): Promise<boolean> => this.#hooks.areAbsent();
  hasHooks = async (): Promise<boolean> => (await this.#hooks.files()).length > 0;

  /** A hook that the agent has deleted still counts. */
  async hooks(): Promise<string[]> {
    const present = this.#site.settings.autoCommit ? await this.#hooks.files() : [];
    const lent = this.loan.isOpen ? this.loan.terms?.hooks : undefined;
    return [...new Set([...present.map(this.#files.named), ...(lent ?? [])])];
  }

  async lend(turn: Turn, given: Ledger, guarded: readonly string[] = []): Promise<void> {
    const files = this.#files;
    const { neverTouch, isolated } = this.#site.settings;
    if (turn.role === 'land') return this.loan.begin({ ...turn, manifest: {}, hooks: [] }, given);
    const unchanged = guarded.filter((file) => !files.changeOf(file));
    const [manifest] = await Promise.all([
      this.#guarded.capture(unchanged.map(files.absolute), neverTouch),
      this.#keepsakes?.copy(),
    ]);
    const hooks = await this.hooks();
    const hooksPath = hooks.length > 0 ? (await this.#hooks.location()).setting : undefined;
    lend(this.#checkout);
    const links = linksOf(
      [files.books.plan, files.books.progress].flatMap((file) => (file ? files.absolute(file) : [])),
    );
    this.loan.begin({ ...turn, manifest, hooks, hooksPath, links }, given);
    if (files.books.plan && !isolated) this.loan.witness(files.absolute(files.books.plan));
  }

  async reclaim(): ReturnType<Workspace['reclaim']> {
    const files = this.#files;
    const { manifest = {}, hooks = [], hooksPath } = this.loan.terms ?? {};
    const evicted = this.#evictIntruders();
    this.loan.stopWitness(files.readBooks().plan);
    const notes = await this.#reclaimCheckout();
    await this.#hideExposed(manifest);
    const hooksMoved = hooks.length > 0 && (await this.#hooks.location()).setting !== hooksPath;
    if (hooksMoved) {
      await this.#hooks.pointAt(hooksPath);
      notes.push({ text: 'put back core.hooksPath' });
    }
    const changed = (await this.#guarded.changed(manifest, this.#site.settings.neverTouch)).map(files.named);
    const isBook = (file: string) => file === files.books.plan || file === files.books.progress;
    const cleaned = this.#keepsakes?.putBack((file) => file in manifest || isBook(files.named(file))) ?? [];
    if (cleaned.length > 0) notes.push({ text: `put back your ignored files: ${listOf(cleaned.map(files.named))}` });
    return {
      notes: [...evicted, ...notes],
      hooksMoved,
      unseen: changed.filter((file) => !files.changeOf(file) && !isBook(file)),
    };
  }

  async #reclaimCheckout(): Promise<GuardNote[]> {
    const { litter, settings } = this.#site;
    const { isAbandoned: afterKill, terms } = this.loan;
    const stowaways = this.stowaways.paths;
    // Shelving makes litter of those that the story's own rules ignored.
    if (stowaways.some((file) => litter.paths.has(file))) litter.change([], stowaways);
    // After a kill, a new file may as well be a secret of the user's.
    const isAgents = settings.autoCommit && terms?.role === 'implement' && !afterKill;
    const [notes, found] = await Promise.all([
      reclaim(this.#checkout, { undone: this.#undoneRef, afterKill, stowaways }),
      isAgents ? this.stowaways.search() : [],
    ]);
    await this.stowaways.add(found);
    return notes;
  }

  #evictIntruders(): GuardNote[] {
    return Object.entries(this.loan.terms?.links ?? {}).flatMap(([file, lent]) => {
      const intruder = intruderAt(file, lent);
      if (!intruder) return [];
      const name = this.#files.named(file);
      const copy = this.#copyPath(`${name}.${intruder}`);
      evict(file, lent, copy);
      return { text: `removed the ${intruder} that the agent put in place of ${name}`, saved: this.#site.shown(copy) };
    });
  }

  /** A guarded file that the agent has stopped ignoring may be a secret, and is no part of its work. */
  async #hideExposed(manifest: Manifest): Promise<void> {
    const { changes, git } = this.#checkout;
    const exposed = changes.filter((change) => !change.before && manifest[path.join(git.dir, change.path)]);
    if (exposed.length === 0) return;
    this.#site.litter.change(exposed.map((change) => change.path));
    await this.#checkout.refresh();
  }

  #copyPath(file: string): string {
    const { run = '', sequence = 0 } = this.loan.terms?.job ?? {};
    const { dir } = runFiles(this.#site.stateDir, run);
    const copy = path.join(dir, 'undone', String(sequence), path.resolve('/', file));
    makePrivateDir(path.dirname(copy));
    return copy;
  }

  save(file: string, content: Uint8Array | string): string {
    const copy = this.#copyPath(file);
    fs.writeFileSync(copy, content, { mode: PRIVATE_FILE });
    return this.#site.shown(copy);
  }

  async undo(files: readonly { path: string; text?: string }[]): Promise<string> {
    const { manifest = {} } = this.loan.terms ?? {};
    const seen = files.flatMap(({ path }) => this.#files.changeOf(path) ?? []);
    const saved = seen.length > 0 ? [await this.#keepWork()] : [];
    await this.#checkout.trees.write(seen.map(reversed));
    for (const { path: file, text } of files) {
      const absolute = this.#files.absolute(file);
      if (!this.#files.changeOf(file)) {
        const content = readBytes(absolute);
        if (content) saved.push(this.save(file, content));
        this.#guarded.vault.restore(manifest, absolute);
      }
      if (text !== undefined) fs.writeFileSync(absolute, encodeExact(text));
    }
    await this.#checkout.refresh();
    return listOf(saved, 3);
  }

  async #keepWork(): Promise<string> {
    return this.#keep(this.#undoneRef, await this.#checkout.workAsCommit('The work before a guard undid part of it'));
  }

  async discard(unseen: readonly string[]): Promise<GuardNote | undefined> {
    const checkout = this.#checkout;
    const edits = await checkout.diff(checkout.open.parked, checkout.tree);
    const files = [...edits.map(({ path }) => this.#files.fromTop(path)), ...unseen];
    if (files.length === 0) return undefined;
    const saved = edits.length > 0 ? await this.#keepWork() : undefined;
    await checkout.write(edits.map(reversed));
    const copies = unseen.length > 0 ? await this.undo(unseen.map((path) => ({ path }))) : undefined;
    return { text: `discarded what changed during the review: ${listOf(files)}`, saved: saved ?? copies };
  }

  async endTurn(): Promise<void> {
    if (this.#checkout.point) this.#checkout.park();
    this.#guarded.release();
    this.loan.end();
  }
}
