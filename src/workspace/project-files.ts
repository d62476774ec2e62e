// A checkout's files as the loop names them: from the project's root, which may be a folder of the repository.
import fs from 'node:fs';
import path from 'node:path';
import type { Files } from '../core/check.ts';
import type { PlanFiles } from '../core/plan.ts';
import { treeAt } from '../gates/disk.ts';
import type { RawPlanFiles, WorkspacePlanFiles } from '../loop/ports.ts';
import { readBytes, writeAtomic } from '../sys/files.ts';
import { readExact, writeExact } from '../sys/text.ts';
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
    this.planFiles = { paths: planPaths, read: () => this.#readPlanFiles(), write: (to) => this.#writePlanFiles(to) };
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

  #readPlanFiles(): RawPlanFiles {
    const { plan, progress } = this.planFiles.paths;
    return {
      plan: plan ? readBytes(this.absolute(plan)) : undefined,
      progress: progress && readExact(this.absolute(progress)),
    };
  }

  #writePlanFiles({ plan, progress }: PlanFiles): void {
    // A worktree has only copies.
    const [durable, { paths }] = [this.isUsersCheckout, this.planFiles];
    const [planFile, progressFile] = [paths.plan, paths.progress].map((file) => file && this.absolute(file));
    if (progressFile && progress !== undefined) writeExact(progressFile, progress, { durable });
    else if (progressFile) fs.rmSync(progressFile, { force: true });
    if (planFile && plan && !readBytes(planFile)?.equals(plan.bytes)) writeAtomic(planFile, plan.bytes, { durable });
  }
}
