// State for a command that needs worktrees beside a run. One that was killed is cleared up by the next.
import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { acquireLock, readLock } from '../../store/lock.ts';
import { makePrivateDir, namesIn } from '../../sys/files.ts';
import { endOrphans, setOwner } from '../../sys/survivors.ts';
import { removeWorktrees } from './worktree.ts';

const parentOf = ({ stateDir }: Project) => path.join(stateDir, 'temporary');

function remove(project: Project, stateDir: string): void {
  removeWorktrees({ ...project, stateDir });
  fs.rmSync(stateDir, { recursive: true, force: true });
}

export async function removeAbandonedState(project: Project): Promise<void> {
  const parent = parentOf(project);
  for (const name of namesIn(parent)) {
    const dir = path.join(parent, name);
    // One without slots has no worktree yet, and may be about to take its lock.
    if (readLock(dir) || !fs.existsSync(path.join(dir, 'slots'))) continue;
    await endOrphans(name);
    remove(project, dir);
  }
}

/** `use` gets the project with a state folder of its own. */
export async function withTemporaryState<T>(project: Project, use: (scratch: Project) => Promise<T>): Promise<T> {
  await removeAbandonedState(project);
  const stateDir = fs.mkdtempSync(path.join(makePrivateDir(parentOf(project)), 'command-'));
  acquireLock(stateDir, { run: path.basename(stateDir) });
  setOwner(path.basename(stateDir));
  try {
    return await use({ ...project, stateDir });
  } finally {
    remove(project, stateDir);
  }
}
