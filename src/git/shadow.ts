import fs from 'node:fs';
import path from 'node:path';
import { TOOL_FOLDERS } from '../core/generated.ts';
import { makePrivateDir, PRIVATE_FILE } from '../sys/files.ts';
import { Git } from './git.ts';

/** A project without git has no reason to have an ignore file. */
const NEVER_SNAPSHOT = ['.ralph/state', 'target', ...TOOL_FOLDERS].map((name) => `${name}/`);

export const shadowDir = (stateDir: string): string => path.join(stateDir, 'snapshots.git');

/** Outside git, Ralph keeps its snapshots in a repository of its own, which the project never sees. */
export async function openShadow(root: string, stateDir: string): Promise<{ git: Git; gitDir: string }> {
  const gitDir = shadowDir(makePrivateDir(stateDir));
  const excludes = path.join(gitDir, 'info/exclude');
  if (!fs.existsSync(excludes)) {
    await new Git(root).bytes(['init', '--quiet', '--bare', '--shared=0600', '--template=', gitDir]);
    makePrivateDir(path.dirname(excludes));
    // In case the user runs `git init` later.
    fs.writeFileSync(path.join(stateDir, '.gitignore'), '*\n', { mode: PRIVATE_FILE });
    fs.writeFileSync(path.join(gitDir, 'info/attributes'), '* -text -filter -ident -working-tree-encoding\n', {
      mode: PRIVATE_FILE,
    });
    fs.writeFileSync(excludes, `${NEVER_SNAPSHOT.join('\n')}\n`, { mode: PRIVATE_FILE });
  }
  return { git: new Git(root, { GIT_DIR: gitDir, GIT_WORK_TREE: root }), gitDir };
}
