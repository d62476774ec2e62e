import fs from 'node:fs';
import path from 'node:path';
import type { Git } from './git.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** Where a checkout's commit hooks are. Git is asked again only when the repository's config has changed. */
export class Hooks {
  readonly #git: Git;
  readonly #config: string;
  #known?: { stamp: string; dir: string; setting?: string };

  constructor(git: Git, commonDir: string) {
    this.#git = git;
    this.#config = path.join(commonDir, 'config');
  }

  async #ask(...args: string[]): Promise<string> {
    return (await this.#git.try(args, { asUser: true })).stdout.toString('utf8').trim();
  }

  /** `setting` is the repository's own `core.hooksPath`. */
  async location(): Promise<{ dir: string; setting?: string }> {
    const { ino, mtimeMs } = fs.statSync(this.#config);
    const stamp = `${ino} ${mtimeMs}`;
    if (this.#known?.stamp === stamp) return this.#known;
    const [dir, setting] = await Promise.all([
      this.#ask('rev-parse', '--git-path', 'hooks'),
      this.#ask('config', '--local', 'core.hooksPath'),
    ]);
    this.#known = {
      stamp,
      dir: path.resolve(this.#git.dir, dir),
      setting: setting || undefined,
    };
    return this.#known;
  }

  /** Absolute paths. Husky keeps stubs in `.husky/_`, and the real hooks a folder up. */
  async files(): Promise<string[]> {
    const { dir } = await this.location();
    const dirs = path.basename(dir) === '_' ? [dir, path.dirname(dir)] : [dir];
    return dirs
      .flatMap((one) => COMMIT_HOOKS.map((hook) => path.join(one, hook)))
      .filter((file) => fs.existsSync(file));
  }

  async pointAt(setting: string | undefined): Promise<void> {
    await this.#git.try([
      'config',
      '--local',
      ...(setting ? ['core.hooksPath', setting] : ['--unset', 'core.hooksPath']),
    ]);
  }
}
