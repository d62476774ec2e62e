import fs from 'node:fs';
import path from 'node:path';
import { oneAtATime } from '../sys/queue.ts';
import { Git } from './git.ts';

/** Git trips over a worktree that another git is still setting up. */
const inTurn = oneAtATime();

/** Its git folder is `worktrees/<its own name>` in `commonDir`. */
export function addWorktree(commonDir: string, dir: string, commit: string): Promise<unknown> {
  return inTurn(() => {
    removeWorktree(commonDir, dir);
    return new Git(commonDir).bytes(['worktree', 'add', '--quiet', '--detach', dir, commit]);
  });
}

/** By hand, since `git worktree prune` would also forget worktrees of the user's that are on an unmounted disk. */
export function removeWorktree(commonDir: string, dir: string): void {
  for (const folder of [dir, path.join(commonDir, 'worktrees', path.basename(dir))]) {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
