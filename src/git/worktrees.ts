import fs from 'node:fs';
import path from 'node:path';
import { makePrivateDir, readText } from '../sys/files.ts';
import { oneAtATime } from '../sys/queue.ts';
import type { Git } from './git.ts';

/** Git trips over a worktree that another git is still setting up. */
const inTurn = oneAtATime();

/** The git folder of a linked worktree, where `dir` is a sound one. */
export function gitDirOf(dir: string): string | undefined {
  const [, link] = /^gitdir: (.+)/.exec(readText(path.join(dir, '.git')) ?? '') ?? [];
  const gitDir = link && path.resolve(dir, link);
  return gitDir && fs.existsSync(path.join(gitDir, 'HEAD')) ? gitDir : undefined;
}

/** Returns its git folder. */
export function addWorktree(git: Git, commonDir: string, dir: string, commit: string): Promise<string> {
  return inTurn(async () => {
    removeWorktree(commonDir, dir);
    makePrivateDir(path.dirname(dir));
    await git.bytes(['worktree', 'add', '--quiet', '--detach', dir, commit]);
    return gitDirOf(dir) ?? '';
  });
}

/** By hand, since `git worktree prune` would also forget worktrees of the user's that are on an unmounted disk. */
export function removeWorktree(commonDir: string, dir: string): void {
  const records = path.join(commonDir, 'worktrees');
  const real = fs.existsSync(dir) ? fs.realpathSync(dir) : dir;
  fs.rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  for (const name of fs.existsSync(records) ? fs.readdirSync(records) : []) {
    const record = path.join(records, name);
    const target = readText(path.join(record, 'gitdir'))?.trim();
    // A record without a target is one that a killed git had only begun.
    const isOurs = target
      ? [dir, real].includes(path.dirname(path.resolve(record, target)))
      : name.startsWith(path.basename(dir));
    if (isOurs) fs.rmSync(record, { recursive: true, force: true });
  }
}
