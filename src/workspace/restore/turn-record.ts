// What is on record while someone other than Ralph has a workspace.

import fs from 'node:fs';
import path from 'node:path';
import { migrateJob } from '../../core/migrate.ts';
import type { PlanFiles } from '../../core/plan.ts';
import type { AbandonedTurn, Turn } from '../../loop/ports.ts';
import { parsePlan } from '../../plan/parse.ts';
import type { Manifest } from '../../store/file-backups.ts';
import { PRIVATE_FILE, readBytes, readJson, writeAtomic } from '../../sys/files.ts';
import { encodeExact, readExact } from '../../sys/text.ts';
import type { PlanLinks } from './plan-links.ts';

export interface Terms extends Turn {
  manifest: Manifest;
  hooks: string[];
  hooksPath?: string;
  links?: PlanLinks;
}

const QUICK = { mode: PRIVATE_FILE, durable: false };

export class TurnRecord {
  /** Of the latest turn, also once it has ended. */
  terms?: Terms;
  isOpen: boolean;
  /** It is a killed run's. */
  isAbandoned: boolean;
  readonly #dir: string;
  #watcher?: fs.FSWatcher;

  constructor(dir: string) {
    this.#dir = dir;
    this.terms = readJson<Terms>(this.#file('loan.json'));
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
    this.#store('seen.plan', undefined);
    this.#store('loan.json', JSON.stringify(terms));
    Object.assign(this, { terms, isOpen: true, isAbandoned: false });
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

  end(): void {
    this.stopWatching();
    Object.assign(this, { isOpen: false, isAbandoned: false });
    for (const name of ['loan.json', 'unwitnessed']) this.#store(name, undefined);
  }

  /** `left` is the plan as it is now. */
  async abandoned(left: Uint8Array | undefined): Promise<AbandonedTurn | undefined> {
    if (!this.isAbandoned || !this.terms) return undefined;
    const { role, job } = this.terms;
    const [bytes, file] = [readBytes(this.#file('given.plan')), job.settings.planFile];
    const plan = bytes && file ? await parsePlan(file, bytes).catch(() => undefined) : undefined;
    const seen = fs.existsSync(this.#file('unwitnessed')) ? left : readBytes(this.#file('seen.plan'));
    return { role, job, given: { plan, progress: readExact(this.#file('given.progress')) }, seen };
  }
}
