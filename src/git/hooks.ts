import fs from 'node:fs';
import path from 'node:path';
import type { Git } from './git.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

const ask = async (git: Git, ...args: string[]) => (await git.try(args, { asUser: true })).stdout.toString().trim();

export const hooksFolderOf = async (git: Git) =>
  path.resolve(git.dir, await ask(git, 'rev-parse', '--git-path', 'hooks'));

export const commitHooks = async (git: Git): Promise<string[]> => commitHooksIn(await hooksFolderOf(git));

/** Absolute paths. Husky keeps stubs in `.husky/_`, and the real hooks a folder up. */
export function commitHooksIn(dir: string): string[] {
  const dirs = path.basename(dir) === '_' ? [dir, path.dirname(dir)] : [dir];
  return dirs.flatMap((one) => COMMIT_HOOKS.map((hook) => path.join(one, hook))).filter((file) => fs.existsSync(file));
}

/** The repository's own `core.hooksPath`. */
export const hooksPathOf = async (git: Git) => (await ask(git, 'config', '--local', 'core.hooksPath')) || undefined;

export const setHooksPath = (git: Git, setting: string | undefined) =>
  git.try(['config', '--local', ...(setting ? ['core.hooksPath', setting] : ['--unset', 'core.hooksPath'])]);
