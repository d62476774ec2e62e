// A worktree is named after the project's path, and linked to it both ways. Moving the project breaks all of that.
import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { declaredSubmodules } from '../../git/submodules.ts';
import { namesIn, readText } from '../../sys/files.ts';
import { worktreeDir } from '../run-scope.ts';

/** Gives a killed run's worktrees back to a project that has been moved. Those of one that was copied stay with the original. */
export async function adoptWorktrees({ repo, stateDir }: Project): Promise<void> {
  if (!repo) return;
  const all = path.join(repo.commonDir, 'worktrees');
  for (const entry of namesIn(all)) {
    const slot = /-[\da-f]{8}-(\d+|\w+-spare)$/.exec(entry)?.[1];
    const old = path.dirname(readText(path.join(all, entry, 'gitdir'))?.trim() ?? '');
    const link = readText(path.join(old, '.git'))?.replace(/^gitdir: |\n$/g, '');
    const isOurs = slot && path.basename(path.dirname(old)) === 'ralph-worktrees';
    if (!isOurs || !link || fs.existsSync(path.resolve(old, link))) continue;
    const dir = worktreeDir({ stateDir, home: repo.top }, slot);
    const gitDir = path.join(all, path.basename(dir));
    if (fs.existsSync(dir)) continue;
    fs.renameSync(old, dir);
    fs.renameSync(path.join(all, entry), gitDir);
    fs.writeFileSync(path.join(gitDir, 'gitdir'), `${dir}/.git\n`);
    fs.writeFileSync(path.join(dir, '.git'), `gitdir: ${gitDir}\n`);
    // Their links are broken too, and git would refuse the whole worktree for it.
    for (const folder of await declaredSubmodules(dir))
      fs.rmSync(path.join(dir, folder, '.git'), { force: true, recursive: true });
  }
}
