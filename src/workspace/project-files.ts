// A checkout's files as the loop names them: from the project's root, which may be a folder of the repository.
import fs from 'node:fs';
import path from 'node:path';
import type { Files } from '../core/check.ts';
import { type PlanFiles, type RawPlanFiles, rawOf } from '../core/plan.ts';
import { treeAt } from '../gates/disk.ts';
import type { WorkspacePlanFiles } from '../loop/ports.ts';
import { type PlanPaths, readRaw, writeRaw } from '../plan-store/write.ts';
import type { Checkout } from './checkout.ts';
import type { Place } from './run-scope.ts';

export class ProjectFiles {
  readonly checkout: Checkout;
  readonly root: string;
  readonly planFiles: WorkspacePlanFiles;
  readonly disk: Files;
  readonly isUsersCheckout: boolean;
  readonly #prefix: string;

  constructor(checkout: Checkout, prefix: string, { planPaths, isUsersCheckout }: Place) {
    this.checkout = checkout;
    this.root = path.join(checkout.git.dir, prefix);
    this.planFiles = {
      paths: planPaths,
      areShared: isUsersCheckout,
      read: () => readRaw(this.#wholePaths),
      write: (to, over) => this.#writePlanFiles(to, over),
    };
    this.disk = treeAt(this.root);
    this.isUsersCheckout = isUsersCheckout;
    this.#prefix = prefix;
  }

  isPlanFile = (file: string): boolean => Object.values(this.planFiles.paths).includes(file);
  /** As git names it. */
  inRepository = (file: string): string => path.relative(this.checkout.git.dir, this.absolute(file));
  absolute = (file: string): string => path.resolve(this.root, file);
  fromTop = (file: string): string => path.posix.relative(`/${this.#prefix}`, `/${file}`);

  /** A file outside the checkout keeps its whole path. */
  named = (absolute: string): string =>
    absolute.startsWith(`${this.checkout.git.dir}/`) ? path.relative(this.root, absolute) : absolute;

  realPath(file: string): string {
    const [absolute, { dir }] = [this.absolute(file), this.checkout.git];
    if (!fs.existsSync(absolute)) return this.named(absolute);
    // The way to the checkout may itself lead through a link.
    return this.named(path.resolve(dir, path.relative(fs.realpathSync(dir), fs.realpathSync(absolute))));
  }

  get #wholePaths(): PlanPaths {
    const { plan, progress } = this.planFiles.paths;
    return { plan: plan && this.absolute(plan), progress: progress && this.absolute(progress) };
  }

  #writePlanFiles(to: PlanFiles, over: RawPlanFiles): void {
    const paths = this.#wholePaths;
    // A worktree has only copies.
    const old = this.isUsersCheckout ? over : readRaw(paths);
    writeRaw(paths, rawOf(to), old, this.isUsersCheckout);
    if (paths.progress && to.progress === undefined && readRaw({ progress: paths.progress }).progress === old.progress)
      fs.rmSync(paths.progress, { force: true });
  }
}
