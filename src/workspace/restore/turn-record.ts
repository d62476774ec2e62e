// What is on record while someone other than Ralph has a workspace.

import fs from 'node:fs';
import path from 'node:path';
import { migrateJob } from '../../core/migrate.ts';
import type { PlanFiles } from '../../core/plan.ts';
import type { Git } from '../../git/git.ts';
import type { ConfiguredHook, HookSetting } from '../../git/hooks.ts';
import type { AbandonedTurn, Turn } from '../../loop/ports.ts';
import { parsePlan } from '../../plan/parse.ts';
import type { Manifest } from '../../store/file-backups.ts';
import { PRIVATE_FILE, quietly, readBytes, readJson, writeAtomic } from '../../sys/files.ts';
import { encodeExact, readExact } from '../../sys/text.ts';
import type { PlanLinks } from './plan-links.ts';
import type { SubmoduleStates } from './submodules.ts';

export interface Terms extends Turn {
  manifest: Manifest;
  hooks: string[];
  hooksPath?: string;
  /** The hooks in git's config, and what the repository's own file says of hooks. */
  hookConfig?: { configured: ConfiguredHook[]; settings: HookSetting[] };
  links?: PlanLinks;
  /** Absent where the run makes no commits. */
  submodules?: SubmoduleStates;
  /** Where it all was. Absent in format 1. */
  repository?: Repository;
}

interface Repository {
  top: string;
  commonDir: string;
  env: Git['env'];
}

/** When the agent of a killed run had ended, and where it is known, the files at that time. */
export interface TurnEnd {
  at: number;
  tree?: string;
  isGuess?: boolean;
}

/** A power cut leaves nobody to note the time, so the record's own is kept fresh. */
const PULSE_MS = 200;

/** The record names files by their whole paths, and the user may have moved the project since. */
function movedTo(now: Repository, terms: Terms): Terms {
  const was = terms.repository ?? now;
  const move = (file: string) => {
    const side = (['commonDir', 'top'] as const).find((one) => file.startsWith(`${was[one]}/`));
    return side ? now[side] + file.slice(was[side].length) : file;
  };
  const moveKeys = <T>(byFile: Record<string, T> = {}) =>
    Object.fromEntries(Object.entries(byFile).map(([file, value]) => [move(file), value]));
  return { ...terms, hooks: terms.hooks.map(move), manifest: moveKeys(terms.manifest), links: moveKeys(terms.links) };
}

const QUICK = { mode: PRIVATE_FILE, durable: false };

export class TurnRecord {
  /** Of the latest turn, also once it has ended. */
  terms?: Terms;
  isOpen: boolean;
  /** It is a killed run's. */
  isAbandoned: boolean;
  /** After a kill, when its agent had ended. */
  until = Infinity;
  readonly #dir: string;
  #watcher?: fs.FSWatcher;
  #pulse?: NodeJS.Timeout;
  readonly #repository?: Repository;

  constructor(dir: string, repository?: Repository) {
    this.#dir = dir;
    this.#repository = repository;
    this.terms = readJson<Terms>(this.#file('loan.json'));
    if (this.terms && repository) this.terms = movedTo(repository, this.terms);
    if (this.terms) migrateJob(this.terms.job);
    this.isOpen = this.terms !== undefined;
    this.isAbandoned = this.isOpen;
  }

  #file = (name: string) => path.join(this.#dir, name);

  #store(name: string, content: Uint8Array | string | undefined): void {
    if (content === undefined) fs.rmSync(this.#file(name), { force: true });
    else writeAtomic(this.#file(name), content, QUICK);
  }

  begin(terms: Terms, given: PlanFiles): void {
    this.#store('given.plan', given.plan?.bytes);
    this.#store('given.progress', given.progress && encodeExact(given.progress));
    this.#store('given.list', given.plan?.list);
    this.#store('seen.plan', undefined);
    this.#store('killed.json', undefined);
    this.#store('loan.json', JSON.stringify({ ...terms, repository: this.#repository }));
    const touch = () => quietly(() => fs.utimesSync(this.#file('loan.json'), new Date(), new Date()));
    this.#pulse ??= setInterval(touch, PULSE_MS).unref();
    Object.assign(this, { terms, isOpen: true, isAbandoned: false, until: Infinity });
  }

  /** Copies the plan whenever it changes. After a kill, that tells the agent's edits from the user's later ones. */
  watchPlan(planFile: string): void {
    const look = () => this.#store('seen.plan', readBytes(planFile) ?? '');
    try {
      this.#watcher = fs.watch(path.dirname(fs.realpathSync(planFile)), { persistent: false }, (_, name) => {
        try {
          if (name === null || !fs.existsSync(planFile) || name === path.basename(fs.realpathSync(planFile))) look();
        } catch {}
      });
      this.#watcher.on('error', () => {});
    } catch {
      // Without a watcher, every change counts as the agent's.
      this.#store('unwitnessed', '');
    }
  }

  /** `last` is the plan as the agent left it. */
  stopWatching(last?: Uint8Array): void {
    if (this.#watcher && last) this.#store('seen.plan', last);
    this.#watcher?.close();
    this.#watcher = undefined;
  }

  noteKill(end: TurnEnd): void {
    this.#store('killed.json', JSON.stringify(end));
  }

  endAtKill(): TurnEnd | undefined {
    if (!this.terms?.repository) return undefined;
    return readJson(this.#file('killed.json')) ?? { at: fs.statSync(this.#file('loan.json')).mtimeMs + 2 * PULSE_MS };
  }

  end(): void {
    this.stopWatching();
    clearInterval(this.#pulse);
    this.#pulse = undefined;
    Object.assign(this, { isOpen: false, isAbandoned: false });
    for (const name of ['loan.json', 'unwitnessed']) this.#store(name, undefined);
  }

  /** `left` is the plan as it is now. */
  async abandoned(left: Uint8Array | undefined): Promise<AbandonedTurn | undefined> {
    if (!this.isAbandoned || !this.terms) return undefined;
    const { role, job } = this.terms;
    const [bytes, file] = [readBytes(this.#file('given.plan')), job.settings.planFile];
    const plan =
      bytes && file
        ? await parsePlan(file, bytes, readExact(this.#file('given.list'))).catch(() => undefined)
        : undefined;
    const seen = fs.existsSync(this.#file('unwitnessed')) ? left : readBytes(this.#file('seen.plan'));
    return { role, job, given: { plan, progress: readExact(this.#file('given.progress')) }, seen };
  }
}
