import fs from 'node:fs';
import path from 'node:path';
import { carryOver, sameBytes } from '../../core/carry-over.ts';
import { type Outline, outlineOf } from '../../core/events.ts';
import type { Ledger } from '../../core/plan.ts';
import { absorbProgress } from '../../core/progress.ts';
import type { Settings } from '../../core/settings.ts';
import { committable } from '../../git/commit.ts';
import type { Books } from '../../loop/ports.ts';
import { readBytes, writeAtomic } from '../../sys/files.ts';
import { oneAtATime } from '../../sys/queue.ts';
import { saveDraft, withBranch } from '../branch-books.ts';
import { readPlanFile } from '../plans.ts';
import { readProgress, writeProgress } from '../progress-file.ts';
import { fromTop, gitOf, type Project } from '../project.ts';

export interface BooksOptions {
  project: Project;
  settings: Pick<Settings, 'planFile' | 'progressFile' | 'isolated'>;
  /** The run's branch, where it is not checked out. The checkout's files are then only read, unless git ignores them. */
  away?: string;
  onChange?(stories: Outline[], by: 'user' | 'agent'): void;
}

const outlinesOf = ({ plan }: Ledger) => plan?.stories.map(outlineOf) ?? [];

/** The plan and the progress in the user's checkout. */
export class LocalBooks implements Books {
  readonly #options: BooksOptions;
  readonly #inTurn = oneAtATime();
  /** As the checkout has them. */
  #own: Ledger = {};
  #current?: Ledger;
  #stamp = '';

  constructor(options: BooksOptions) {
    this.#options = options;
  }

  /** For when the files cannot be trusted, as after a kill. */
  trust(ledger: Ledger): void {
    this.#own = ledger;
    this.#current = ledger;
  }

  read = (): Promise<Ledger> => this.#inTurn(() => this.#refresh());

  update(change: (ledger: Ledger) => Ledger, by?: 'user' | 'agent'): Promise<Ledger> {
    return this.#inTurn(async () => {
      // In the checkout, the files are as an agent left them. Elsewhere, they are as the user wants them.
      const before = (!this.#options.settings.isolated && this.#current) || (await this.#refresh());
      const after = change(before);
      await this.#store(after);
      this.#settle(after, by);
      return after;
    });
  }

  get #files(): (string | undefined)[] {
    const { project, settings } = this.#options;
    return [settings.planFile, settings.progressFile].map((file) => file && path.resolve(project.root, file));
  }

  #stampNow(): string {
    const stats = this.#files.map((file) => (file ? fs.statSync(file, { throwIfNoEntry: false }) : undefined));
    return stats.map((stat) => `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`).join();
  }

  async #refresh(): Promise<Ledger> {
    const { project, settings, away } = this.#options;
    const [stamp, current, was] = [this.#stampNow(), this.#current, this.#own];
    if (current && stamp === this.#stamp) return current;
    const [planFile, progressFile] = this.#files;
    const isSame = planFile && was.plan && sameBytes(was.plan.bytes, readBytes(planFile));
    const plan = isSame || !settings.planFile ? was.plan : await readPlanFile(project, settings.planFile);
    const own = { plan, progress: progressFile && readProgress(progressFile) };
    [this.#own, this.#stamp] = [own, stamp];

    if (!away) return this.#settle(own, 'user');
    if (!current) return this.#settle(await withBranch(project, away, own, settings.progressFile));
    const progress =
      own.progress === was.progress
        ? current.progress
        : absorbProgress(current.progress ?? '', was.progress ?? '', own.progress ?? '').text;
    return this.#settle({ plan: plan && current.plan && carryOver(plan, current.plan, was.plan), progress }, 'user');
  }

  #settle(ledger: Ledger, by?: 'user' | 'agent'): Ledger {
    const before = this.#current;
    this.#current = ledger;
    if (
      by &&
      before &&
      before.plan !== ledger.plan &&
      JSON.stringify(outlinesOf(before)) !== JSON.stringify(outlinesOf(ledger))
    ) {
      this.#options.onChange?.(outlinesOf(ledger), by);
    }
    return ledger;
  }

  async #store({ plan, progress }: Ledger): Promise<void> {
    const { project, away } = this.#options;
    const git = gitOf(project);
    const names = this.#files.map((file) => (file && fromTop(project, file)) ?? '');
    const onBranch = away && git ? await committable(git, names.filter(Boolean)) : [];
    const [planFile, progressFile] = this.#files.map((file, i) =>
      onBranch.includes(names[i] ?? '') ? undefined : file,
    );
    if (away)
      await saveDraft(project, away, {
        plan: planFile ? undefined : plan,
        progress: progressFile ? undefined : progress,
      });
    if (progressFile && progress !== undefined) writeProgress(progressFile, progress);
    if (planFile && plan && !readBytes(planFile)?.equals(plan.bytes)) writeAtomic(planFile, plan.bytes);
    this.#own = { plan: planFile ? plan : this.#own.plan, progress: progressFile ? progress : this.#own.progress };
    if (!away) this.#stamp = this.#stampNow();
  }
}
