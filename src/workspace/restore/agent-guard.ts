// Hands a workspace to an agent, takes it back, and undoes what the guards refuse.
import fs from 'node:fs';
import path from 'node:path';
import type { PlanFiles } from '../../core/plan.ts';
import { listOf } from '../../core/text.ts';
import { Hooks } from '../../git/hooks.ts';
import { keptRef } from '../../git/refs.ts';
import { reversed, SUBMODULE } from '../../git/trees.ts';
import type { GuardNote, Turn, Workspace } from '../../loop/ports.ts';
import type { Manifest } from '../../store/file-backups.ts';
import { runFiles } from '../../store/runs.ts';
import { makePrivateDir, PRIVATE_FILE, readBytes } from '../../sys/files.ts';
import type { Checkout } from '../checkout.ts';
import { IgnoredSources } from '../ignored-sources.ts';
import { IgnoredFileBackup } from '../in-place/ignored-file-backup.ts';
import type { ProjectFiles } from '../project-files.ts';
import type { RunScope } from '../run-scope.ts';
import type { RunBranch } from '../worktree/run-branch.ts';
import { beforeAgent, restoreAfterAgent } from './git-state.ts';
import { GuardedFiles } from './guarded-files.ts';
import { evict, intruderAt, linksOf } from './plan-links.ts';
import { TurnRecord } from './turn-record.ts';

export class AgentGuard {
  readonly turnRecord: TurnRecord;
  readonly ignoredSources: IgnoredSources;
  readonly #scope: RunScope;
  readonly #files: ProjectFiles;
  readonly #checkout: Checkout;
  readonly #keep: RunBranch['keep'];
  readonly #hooks: Hooks;
  readonly #guarded: GuardedFiles;
  /** Only the user's own checkout has any. */
  readonly #ignoredBackup?: IgnoredFileBackup;

  constructor(scope: RunScope, files: ProjectFiles, keep: RunBranch['keep']) {
    const { git, options, baseIndex } = files.checkout;
    this.#scope = scope;
    this.#files = files;
    this.#checkout = files.checkout;
    this.#keep = keep;
    this.turnRecord = new TurnRecord(options.dir);
    this.ignoredSources = new IgnoredSources(files.checkout);
    this.#hooks = new Hooks(git, options.commonDir);
    this.#guarded = new GuardedFiles(git.withIndex(baseIndex), files.root, scope.stateDir);
    if (!scope.settings.isolated) this.#ignoredBackup = new IgnoredFileBackup(git, this.#guarded.backups);
  }

  get #undoneRef(): string {
    const { run = '', story = '' } = this.turnRecord.terms?.job ?? {};
    return keptRef('undone', run, story);
  }

  async original(file: string): Promise<string | undefined> {
    const change = this.#files.changeOf(file);
    if (!change) return this.#guarded.backups.read(this.turnRecord.terms?.manifest ?? {}, this.#files.absolute(file));
    if (!change.before || change.before.mode === SUBMODULE) return undefined;
    return (await this.#checkout.trees.read(change.before, change.path)).toString('utf8');
  }

  commitsAlone = (): Promise<boolean> => this.#hooks.areAbsent();
  hasHooks = async (): Promise<boolean> => (await this.#hooks.files()).length > 0;

  /** A hook that the agent has deleted still counts. */
  async hooks(): Promise<string[]> {
    const present = this.#scope.settings.autoCommit ? await this.#hooks.files() : [];
    const lent = this.turnRecord.isOpen ? this.turnRecord.terms?.hooks : undefined;
    return [...new Set([...present.map(this.#files.named), ...(lent ?? [])])];
  }

  async beforeAgent(turn: Turn, given: PlanFiles, guarded: readonly string[] = []): Promise<void> {
    const files = this.#files;
    const { neverTouch, isolated } = this.#scope.settings;
    if (turn.role === 'land') return this.turnRecord.begin({ ...turn, manifest: {}, hooks: [] }, given);
    const unchanged = guarded.filter((file) => !files.changeOf(file));
    const [manifest] = await Promise.all([
      this.#guarded.capture(unchanged.map(files.absolute), neverTouch),
      this.#ignoredBackup?.copy(),
    ]);
    const hooks = await this.hooks();
    const hooksPath = hooks.length > 0 ? (await this.#hooks.location()).setting : undefined;
    beforeAgent(this.#checkout);
    const links = linksOf(
      [files.planPaths.plan, files.planPaths.progress].flatMap((file) => (file ? files.absolute(file) : [])),
    );
    this.turnRecord.begin({ ...turn, manifest, hooks, hooksPath, links }, given);
    if (files.planPaths.plan && !isolated) this.turnRecord.witness(files.absolute(files.planPaths.plan));
  }

  async restoreAfterAgent(): ReturnType<Workspace['restoreAfterAgent']> {
    const files = this.#files;
    const { manifest = {}, hooks = [], hooksPath } = this.turnRecord.terms ?? {};
    const evicted = this.#evictIntruders();
    this.turnRecord.stopWitness(files.readPlanFiles().plan);
    const notes = await this.#reclaimCheckout();
    await this.#hideExposed(manifest);
    const hooksMoved = hooks.length > 0 && (await this.#hooks.location()).setting !== hooksPath;
    if (hooksMoved) {
      await this.#hooks.pointAt(hooksPath);
      notes.push({ text: 'put back core.hooksPath' });
    }
    const changed = (await this.#guarded.changed(manifest, this.#scope.settings.neverTouch)).map(files.named);
    const isPlanFile = (file: string) => file === files.planPaths.plan || file === files.planPaths.progress;
    const cleaned = this.#ignoredBackup?.putBack((file) => file in manifest || isPlanFile(files.named(file))) ?? [];
    if (cleaned.length > 0) notes.push({ text: `put back your ignored files: ${listOf(cleaned.map(files.named))}` });
    return {
      notes: [...evicted, ...notes],
      hooksMoved,
      unseen: changed.filter((file) => !files.changeOf(file) && !isPlanFile(file)),
    };
  }

  async #reclaimCheckout(): Promise<GuardNote[]> {
    const { gateOutput, settings } = this.#scope;
    const { isAbandoned: afterKill, terms } = this.turnRecord;
    const ignoredSources = this.ignoredSources.paths;
    // Shelving makes gateOutput of those that the story's own rules ignored.
    if (ignoredSources.some((file) => gateOutput.paths.has(file))) gateOutput.change([], ignoredSources);
    // After a kill, a new file may as well be a secret of the user's.
    const isAgents = settings.autoCommit && terms?.role === 'implement' && !afterKill;
    const [notes, found] = await Promise.all([
      restoreAfterAgent(this.#checkout, { undone: this.#undoneRef, afterKill, ignoredSources }),
      isAgents ? this.ignoredSources.search() : [],
    ]);
    await this.ignoredSources.add(found);
    return notes;
  }

  #evictIntruders(): GuardNote[] {
    return Object.entries(this.turnRecord.terms?.links ?? {}).flatMap(([file, lent]) => {
      const intruder = intruderAt(file, lent);
      if (!intruder) return [];
      const name = this.#files.named(file);
      const copy = this.#copyPath(`${name}.${intruder}`);
      evict(file, lent, copy);
      return { text: `removed the ${intruder} that the agent put in place of ${name}`, saved: this.#scope.shown(copy) };
    });
  }

  /** A guarded file that the agent has stopped ignoring may be a secret, and is no part of its work. */
  async #hideExposed(manifest: Manifest): Promise<void> {
    const { changes, git } = this.#checkout;
    const exposed = changes.filter((change) => !change.before && manifest[path.join(git.dir, change.path)]);
    if (exposed.length === 0) return;
    this.#scope.gateOutput.change(exposed.map((change) => change.path));
    await this.#checkout.refresh();
  }

  #copyPath(file: string): string {
    const { run = '', sequence = 0 } = this.turnRecord.terms?.job ?? {};
    const { dir } = runFiles(this.#scope.stateDir, run);
    const copy = path.join(dir, 'undone', String(sequence), path.resolve('/', file));
    makePrivateDir(path.dirname(copy));
    return copy;
  }

  save(file: string, content: Uint8Array | string): string {
    const copy = this.#copyPath(file);
    fs.writeFileSync(copy, content, { mode: PRIVATE_FILE });
    return this.#scope.shown(copy);
  }

  async undo(files: readonly { path: string; text?: string }[]): Promise<string> {
    const { manifest = {} } = this.turnRecord.terms ?? {};
    const seen = files.flatMap(({ path }) => this.#files.changeOf(path) ?? []);
    const saved = seen.length > 0 ? [await this.#keepWork()] : [];
    await this.#checkout.trees.write(seen.map(reversed));
    for (const { path: file, text } of files) {
      const absolute = this.#files.absolute(file);
      if (!this.#files.changeOf(file)) {
        const content = readBytes(absolute);
        if (content) saved.push(this.save(file, content));
        this.#guarded.backups.restore(manifest, absolute);
      }
      if (text !== undefined) fs.writeFileSync(absolute, text);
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
    this.turnRecord.end();
  }
}
