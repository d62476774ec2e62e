import fs from 'node:fs';
import path from 'node:path';
import { gitOf, type Project } from '../config/project.ts';
import { carryOver, sameBytes } from '../core/carry-over.ts';
import { untilWritten } from '../core/changed-meanwhile.ts';
import { type Outline, outlinesOf, type PlanFiles, type RawPlanFiles, rawOf } from '../core/plan.ts';
import { absorbProgress } from '../core/progress.ts';
import type { Settings } from '../core/settings.ts';
import { committable } from '../git/ignore.ts';
import type { PlanStore } from '../loop/ports.ts';
import { readBytes } from '../sys/files.ts';
import { checkInput } from '../sys/input.ts';
import { oneAtATime } from '../sys/queue.ts';
import { readExact } from '../sys/text.ts';
import { checkedOutBranch, gitNameOf, saveDraft, withBranch } from './on-branch.ts';
import { readPlanFile } from './plans.ts';
import { readRaw, writeRaw } from './write.ts';

export interface PlanStoreOptions {
  project: Project;
  settings: Pick<Settings, 'planFile' | 'progressFile'>;
  /** Agents work on copies, so every change to these files is the user's. */
  areUsers?: boolean;
  /** The run's branch, where it is not checked out. The checkout's files are then only read, unless git ignores them. */
  away?: string;
  /** The files that the run was planned with. The user may have edited them since. */
  known?: PlanFiles;
  onChange?(stories: Outline[], by: 'user' | 'agent'): void;
}

function haveSameStories(a: PlanFiles, b: PlanFiles): boolean {
  return a.plan === b.plan || JSON.stringify(outlinesOf(a.plan)) === JSON.stringify(outlinesOf(b.plan));
}

/** `current`, with what the user has changed in the checkout's files between `was` and `own`. */
function withUsersEdits(current: PlanFiles, was: PlanFiles, own: PlanFiles): PlanFiles {
  return {
    plan: own.plan && current.plan && carryOver(own.plan, current.plan, was.plan),
    progress:
      own.progress === was.progress
        ? current.progress
        : absorbProgress(current.progress ?? '', was.progress ?? '', own.progress ?? '').text,
  };
}

/** The plan and the progress in the user's checkout. */
export class LocalPlanStore implements PlanStore {
  readonly #options: PlanStoreOptions;
  readonly #inTurn = oneAtATime();
  /** As the checkout has them. */
  #own: PlanFiles = {};
  #current?: PlanFiles;
  #stamp = '';
  #away?: string;
  /** For a run in worktrees: its branch, and the one that the checkout was last seen on. */
  #branches?: { run?: string; checkedOut?: string };
  /** The plan files that git does not ignore. */
  #tracked?: string[];

  constructor(options: PlanStoreOptions) {
    this.#options = options;
    this.#away = options.away;
  }

  /** For when an agent has had the files, as after a kill. */
  trust(planFiles: PlanFiles): void {
    if (this.#options.areUsers) return;
    this.#own = planFiles;
    this.#current = planFiles;
  }

  /** The loop reads at every turn. While the files are as they were, it does not matter which branch has them. */
  read = (): Promise<PlanFiles> =>
    this.#inTurn(async () => (this.#stamp === this.#stampNow() && this.#current) || this.#refresh());

  update(change: (planFiles: PlanFiles) => PlanFiles, by?: 'user' | 'agent', left?: RawPlanFiles): Promise<PlanFiles> {
    const write = async (before: PlanFiles, over?: RawPlanFiles) => {
      const after = change(before);
      await this.#store(after, over);
      return this.#settle(after, by);
    };
    return this.#inTurn(() =>
      left && this.#current && !this.#options.areUsers
        ? write(this.#current, left)
        : untilWritten(async () => write(await this.#refresh())),
    );
  }

  get #files(): (string | undefined)[] {
    const { project, settings } = this.#options;
    return [settings.planFile, settings.progressFile].map((file) => file && path.resolve(project.root, file));
  }

  #stampNow(): string {
    const stats = this.#files.map((file) => (file ? fs.statSync(file, { throwIfNoEntry: false }) : undefined));
    return stats.map((stat) => `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`).join();
  }

  async #readOwn(): Promise<PlanFiles> {
    const { project, settings } = this.#options;
    const [planFile, progressFile] = this.#files;
    const known = this.#own.plan;
    if (planFile) checkInput('plan', planFile, settings.planFile);
    // A run goes on with progress that outgrows the limit. The next one asks for room.
    if (progressFile && !this.#current && !this.#options.known)
      checkInput('progress', progressFile, settings.progressFile);
    const isSame = planFile && known && sameBytes(known.bytes, readBytes(planFile));
    const plan = isSame || !settings.planFile ? known : await readPlanFile(project, settings.planFile, known?.list);
    return { plan, progress: progressFile && readExact(progressFile) };
  }

  /** The user may switch branches beside a run in worktrees. What that does to the files is no edit of the plan. */
  async #followSwitch(): Promise<void> {
    const checkedOut = await checkedOutBranch(this.#options.project);
    this.#branches ??= { run: this.#away ?? checkedOut, checkedOut };
    const { run } = this.#branches;
    if (checkedOut === this.#branches.checkedOut || !this.#current) return;
    this.#branches = { run, checkedOut };
    this.#away = checkedOut === run ? undefined : run;
    // The other branch may have no plan at all.
    this.#own = await this.#readOwn().catch(() => this.#own);
    await this.#store(this.#current, readRaw({ plan: this.#files[0], progress: this.#files[1] }));
    this.#stamp = this.#stampNow();
  }

  async #refresh(): Promise<PlanFiles> {
    const { project, settings } = this.#options;
    if (this.#options.areUsers) await this.#followSwitch();
    const [stamp, current, was, away] = [this.#stampNow(), this.#current, this.#own, this.#away];
    if (current && stamp === this.#stamp) return current;
    const own = await this.#readOwn();
    [this.#own, this.#stamp] = [own, stamp];
    if (current && own.plan === was.plan && own.progress === was.progress) return current;
    if (!away) return this.#settle(own, 'user');
    if (!current) return this.#settle(await withBranch(project, away, own, settings.progressFile), 'user');
    return this.#settle(withUsersEdits(current, was, own), 'user');
  }

  #settle(planFiles: PlanFiles, by?: 'user' | 'agent'): PlanFiles {
    const before = this.#current ?? this.#options.known;
    this.#current = planFiles;
    if (by && before && !haveSameStories(before, planFiles)) this.#options.onChange?.(outlinesOf(planFiles.plan), by);
    return planFiles;
  }

  /** The files that are Ralph's to write. While its branch is away, that has those which git does not ignore. */
  async #writable(): Promise<(string | undefined)[]> {
    const { project } = this.#options;
    const git = gitOf(project);
    if (!this.#away || !git) return this.#files;
    const names = this.#files.map((file) => file && gitNameOf(project, file));
    this.#tracked ??= await committable(
      git,
      names.flatMap((name) => name ?? []),
    );
    return this.#files.map((file, i) => (this.#tracked?.includes(names[i] ?? '') ? undefined : file));
  }

  async #store({ plan, progress }: PlanFiles, over = rawOf(this.#own)): Promise<void> {
    const away = this.#away;
    const [planFile, progressFile] = await this.#writable();
    const forBranch = { plan: planFile ? undefined : plan, progress: progressFile ? undefined : progress };
    // An edit may come right after the write, so the next read has to look.
    this.#stamp = '';
    writeRaw({ plan: planFile, progress: progressFile }, { plan: plan?.bytes, progress }, over);
    if (away) await saveDraft(this.#options.project, away, forBranch, this.#own);
    this.#own = { plan: planFile ? plan : this.#own.plan, progress: progressFile ? progress : this.#own.progress };
  }
}
