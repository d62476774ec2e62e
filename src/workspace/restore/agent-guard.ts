// Hands a workspace to an agent, takes it back, and undoes what the guards refuse.

import fs from 'node:fs';
import path from 'node:path';
import type { CommitHooks, Repair } from '../../core/check.ts';
import { CONFIG_FILES } from '../../core/config.ts';
import type { Plan, PlanFiles } from '../../core/plan.ts';
import { listOf } from '../../core/text.ts';
import { commitHooksIn, hookSettingsOf, hooksPathOf, restoreHookSettings, setHooksPath } from '../../git/hooks.ts';
import { reversed } from '../../git/trees.ts';
import type { AgentGuard, GuardNote, Turn } from '../../loop/ports.ts';
import { keepPlanEdit, keepVersion } from '../../store/kept.ts';
import { readBytes } from '../../sys/files.ts';
import { matches } from '../../sys/globs.ts';
import { encodeExact } from '../../sys/text.ts';
import { type Hooks, hooksFor } from '../hooks.ts';
import type { IgnoredFileBackup } from '../in-place/ignored-file-backup.ts';
import type { LeftOutFiles } from '../left-out.ts';
import type { ProjectFiles } from '../project-files.ts';
import type { RunScope } from '../run-scope.ts';
import type { SavedWork } from '../saved.ts';
import { noteGitState, restoreGitState } from './git-state.ts';
import { GuardedFiles } from './guarded-files.ts';
import { IdentityAndTags } from './identity-and-tags.ts';
import { sortNestedRepositories } from './nested-repositories.ts';
import { evict, intruderAt, linksOf } from './plan-links.ts';
import { noteSubmodules, restoreSubmodules } from './submodules.ts';
import { TurnRecord } from './turn-record.ts';

export interface GuardParts {
  scope: RunScope;
  files: ProjectFiles;
  saved: SavedWork;
  leftOut: LeftOutFiles;
  /** Only the user's own checkout has any. */
  ignoredBackup?: IgnoredFileBackup;
}

export class CheckoutGuard implements AgentGuard {
  readonly record: TurnRecord;
  readonly guarded: GuardedFiles;
  readonly #parts: GuardParts;
  /** As of the latest agent of the open story. A hook that has been deleted since still counts. */
  #hookFiles: string[];
  #hooksMoved = false;
  /** Known until an agent or a gate has run. */
  #hooks?: Hooks;

  constructor(parts: GuardParts) {
    this.#parts = parts;
    const { dir, git, commonDir } = parts.files.checkout.options;
    this.record = new TurnRecord(dir, { top: git.dir, commonDir, env: git.env });
    const { manifest, hooks = [], job } = this.record.terms ?? {};
    this.guarded = new GuardedFiles(parts.files, parts.scope.stateDir, manifest);
    this.#hookFiles = hooks;
    if (job) parts.saved.job = job;
  }

  /** Forgets the last agent. */
  reset(): void {
    this.guarded.reset();
    this.#parts.ignoredBackup?.forget();
    this.#hooks = undefined;
    this.#hookFiles = [];
  }

  /** Undefined where the run makes no commits. */
  async installedHooks(): Promise<Hooks | undefined> {
    const { scope, files } = this.#parts;
    if (scope.settings.autoCommit) this.#hooks ??= await hooksFor(files.checkout.git, scope.home);
    return this.#hooks;
  }

  async hooks(): Promise<CommitHooks> {
    const { files } = this.#parts;
    const { folder, configured = [] } = (await this.installedHooks()) ?? {};
    const present = folder ? commitHooksIn(folder) : [];
    const commands = [...new Set(configured.map(({ command }) => command))];
    const all = new Set([...present.map(files.named), ...this.#hookFiles]);
    return { files: [...all], commands, top: files.fromTop('') || '.', wereMoved: this.#hooksMoved };
  }

  async beforeAgent(turn: Turn, given: PlanFiles, guarded: readonly string[] = []): Promise<void> {
    const { scope, files, ignoredBackup } = this.#parts;
    if (turn.role === 'land') return this.record.begin({ ...turn, manifest: {}, hooks: [] }, given);
    const manifest = await this.guarded.capture(guarded, scope.settings.neverTouch);
    const isGuarded = (file: string) => file in manifest || files.isPlanFile(files.named(file));
    await ignoredBackup?.copy(files.checkout.open.began ?? Infinity, isGuarded);
    const submodules = scope.settings.autoCommit ? await noteSubmodules(files.checkout) : undefined;
    this.#hookFiles = [];
    const hooks = (await this.hooks()).files;
    const hooksPath = hooks.length > 0 ? await hooksPathOf(files.checkout.git) : undefined;
    this.#hookFiles = hooks;
    const configured = this.#hooks?.configured ?? [];
    const hookConfig =
      configured.length > 0 ? { configured, settings: await hookSettingsOf(files.checkout.git, '--local') } : undefined;
    await Promise.all([noteGitState(files.checkout), IdentityAndTags.of(scope).beforeAgent(files.checkout.git)]);
    const { plan, progress } = files.planFiles.paths;
    const links = linksOf([plan, progress].flatMap((file) => (file ? files.absolute(file) : [])));
    this.record.begin({ ...turn, manifest, hooks, hooksPath, hookConfig, links, submodules }, given);
    if (plan && files.isUsersCheckout) this.record.watchPlan(files.absolute(plan));
  }

  async restoreAfterAgent(): Promise<GuardNote[]> {
    const { scope, files, saved } = this.#parts;
    const { role, hooks = [], hooksPath, hookConfig } = this.record.terms ?? {};
    const notes = this.#evictIntruders();
    this.record.stopWatching(files.planFiles.read().plan);
    notes.push(...(await this.#restoreOtherRepositories()), ...(await this.#restoreCheckout()));
    notes.push(...(await IdentityAndTags.of(scope).restoreAfterAgent(files.checkout.git, saved.ref)));
    this.#hooksMoved = hooks.length > 0 && (await hooksPathOf(files.checkout.git)) !== hooksPath;
    if (this.#hooksMoved) {
      await setHooksPath(files.checkout.git, hooksPath);
      notes.push({ text: 'put back core.hooksPath' });
    }
    if (hookConfig && (await restoreHookSettings(files.checkout.git, hookConfig.configured, hookConfig.settings))) {
      this.#hooksMoved = true;
      notes.push({ text: "put back the hooks in git's config" });
    }
    this.#hooks = undefined;
    await this.guarded.afterAgent(scope.settings.neverTouch, this.record.until);
    notes.push(...this.settleIgnoredFiles());
    return role === 'review' ? [...notes, ...(await this.#discardEdits())] : notes;
  }

  /** Gates run the agent's code, so what they have done since `since` is looked at too. */
  afterGates(since: number): GuardNote[] {
    this.#hooks = undefined;
    this.guarded.afterGates();
    this.#parts.ignoredBackup?.noteGates(since);
    return this.settleIgnoredFiles();
  }

  settleIgnoredFiles(): GuardNote[] {
    const { scope, saved, ignoredBackup } = this.#parts;
    return ignoredBackup?.settle({ placeFor: (file) => saved.placeFor(file), shown: scope.shown }) ?? [];
  }

  async #restoreOtherRepositories(): Promise<GuardNote[]> {
    const { files, saved, leftOut } = this.#parts;
    const { terms, until } = this.record;
    if (!terms?.submodules) return [];
    // A worktree's submodules go with it, and their commits too.
    const isAllowed = (folder: string) => files.isUsersCheckout && matches(files.fromTop(folder), terms.allow ?? []);
    const both = [
      await sortNestedRepositories(files.checkout, saved, until),
      await restoreSubmodules(files.checkout, { before: terms.submodules, saved, isAllowed, until }),
    ];
    if (terms.role === 'implement') leftOut.setRepositories(both.flatMap((one) => one.leftOut));
    return both.flatMap((one) => one.notes);
  }

  async #restoreCheckout(): Promise<GuardNote[]> {
    const { scope, files, saved, leftOut } = this.#parts;
    const { checkout } = files;
    const { isAbandoned: afterKill, terms } = this.record;
    const sources = leftOut.ignoredSources.paths;
    // Shelving makes gate output of those that the story's own rules ignored.
    if (sources.some((file) => scope.gateOutput.paths.has(file))) scope.gateOutput.change([], sources);
    // After a kill, a new file may as well be a secret of the user's.
    const isImplementer = terms?.role === 'implement' && !afterKill;
    const sortFiles = async () => {
      // A guarded file that the agent has stopped ignoring may be a secret, and is no part of its work.
      const isGuarded = (file: string) => terms?.manifest[path.join(checkout.git.dir, file)];
      await checkout.markAsOutput(checkout.changes.filter(({ before, path }) => !before && isGuarded(path)));
      await leftOut.afterAgent(isImplementer);
    };
    const [notes, found] = await Promise.all([
      restoreGitState(checkout, { undone: saved.ref, afterKill, sortFiles }),
      isImplementer && scope.settings.autoCommit ? leftOut.ignoredSources.search() : [],
    ]);
    await leftOut.addIgnored(found);
    return notes;
  }

  #evictIntruders(): GuardNote[] {
    const { scope, files, saved } = this.#parts;
    return Object.entries(this.record.terms?.links ?? {}).flatMap(([file, link]) => {
      const intruder = intruderAt(file, link);
      if (!intruder) return [];
      const name = files.named(file);
      const copy = saved.placeFor(`${name}.${intruder}`);
      evict(file, link, copy);
      return { text: `removed the ${intruder} that the agent put in place of ${name}`, saved: scope.shown(copy) };
    });
  }

  async #discardEdits(): Promise<GuardNote[]> {
    const { checkout, fromTop } = this.#parts.files;
    const edits = await checkout.diff(checkout.open.parked, checkout.tree);
    const unseen = this.guarded.changed;
    if (edits.length + unseen.length === 0) return [];
    const ref = edits.length > 0 ? await this.#parts.saved.keepWork() : undefined;
    await checkout.write(edits.map(reversed));
    const copies = await this.putBack(unseen.map((path) => ({ path })));
    const files = [...edits.map(({ path }) => fromTop(path)), ...unseen];
    return [{ text: `discarded what changed during the review: ${listOf(files)}`, saved: ref ?? copies }];
  }

  save = (file: string, content: Uint8Array | string): string => this.#parts.saved.keepCopy(file, content);

  keepEdit(base: Plan, edited: Uint8Array, text: string): string {
    const { scope, files } = this.#parts;
    if (!files.isUsersCheckout) return this.save(base.file, edited);
    return scope.shown(keepPlanEdit(scope.stateDir, text, base, edited));
  }

  #keepIfConfig(file: string): void {
    const { scope, files } = this.#parts;
    const content =
      files.isUsersCheckout && CONFIG_FILES.some((one) => one === file) && readBytes(files.absolute(file));
    const text = `${file} was edited during an iteration. That may have been an agent, so Ralph undid it.`;
    if (content) keepVersion(scope.stateDir, text, files.inRepository(file), content);
  }

  async putBack(repairs: readonly Repair[], commit?: string): Promise<string> {
    const { files, saved } = this.#parts;
    const { checkout } = files;
    for (const { path: file } of repairs) this.#keepIfConfig(file);
    const names = new Set(repairs.map((repair) => files.inRepository(repair.path)));
    const back = (await checkout.diff(checkout.tree, commit ?? checkout.open.base)).filter(({ path }) =>
      names.has(path),
    );
    const seen = new Set(back.map(({ path }) => path));
    const places = back.length > 0 ? [await saved.keepWork()] : [];
    await checkout.trees.write(back);
    for (const { path: file, text } of repairs) {
      if (!seen.has(files.inRepository(file))) {
        const content = readBytes(files.absolute(file));
        if (content) places.push(this.save(file, content));
        this.guarded.restore(file);
      }
      if (text !== undefined) fs.writeFileSync(files.absolute(file), encodeExact(text));
    }
    await checkout.refresh();
    // During a turn, the checkpoint has to stay as the agent got it.
    if (!this.record.isOpen) checkout.park();
    return listOf(places, 3);
  }

  endTurn(): void {
    const { checkout } = this.#parts.files;
    if (checkout.point) checkout.park();
    this.#hooksMoved = false;
    this.guarded.release();
    this.record.end();
  }
}
