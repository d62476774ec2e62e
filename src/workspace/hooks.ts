// A relative `core.hooksPath` starts from the checkout. A worktree has only what is committed there, which Husky's is not.
import fs from 'node:fs';
import path from 'node:path';
import { statIn } from '../git/disk.ts';
import { Git } from '../git/git.ts';
import { type ConfiguredHook, configuredHooks, foldersWithHooks, hooksFolderOf } from '../git/hooks.ts';

export interface Hooks {
  folder: string;
  /** Git would not find that folder from here. */
  isBorrowed: boolean;
  configured: ConfiguredHook[];
}

/** From `top`, where a commit could hold it. */
function amongFiles(top: string, folder: string): string | undefined {
  const name = path.relative(top, folder);
  return /^\.(?:\.|git)(?:\/|$)/.test(name) ? undefined : name || '.';
}

/** The hooks for commits in a checkout. `home` is the user's own. */
export async function hooksFor(git: Git, home: string): Promise<Hooks> {
  const [own, users, configured] = await Promise.all([
    hooksFolderOf(git),
    git.dir === home ? undefined : hooksFolderOf(new Git(home)),
    configuredHooks(git),
  ]);
  const isBorrowed = users !== undefined && users !== own && !amongFiles(home, users);
  return { folder: isBorrowed ? users : own, isBorrowed, configured };
}

/** Gives a worktree the files of the hooks folder that git does not track. Returns whether there were any. */
export async function copyHooks(home: string, worktree: string): Promise<boolean> {
  const git = new Git(home);
  const folders = foldersWithHooks(await hooksFolderOf(git)).flatMap((folder) => amongFiles(home, folder) ?? []);
  const inside = folders.filter((folder) => folder !== '.');
  if (inside.length === 0) return false;
  const files = await git.fields(['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...inside]);
  const missing = files.filter((file) => !statIn(worktree, file) && fs.existsSync(path.join(home, file)));
  for (const file of missing)
    fs.cpSync(fs.realpathSync(path.join(home, file)), path.join(worktree, file), { recursive: true });
  return missing.length > 0;
}
