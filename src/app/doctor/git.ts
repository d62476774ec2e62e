import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { Git } from '../../git/git.ts';
import { type Check, checksOn } from './check.ts';

const { ok, warning, problem } = checksOn('git');

/** For `merge-tree --write-tree`, which tells the agent's changes from the user's. */
const OLDEST = { major: 2, minor: 38 };

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

export async function checkGit({ root, repo }: Project): Promise<Check[]> {
  const git = new Git(root);
  const [version = '', major, minor] = /(\d+)\.(\d+)(?:\.\d+)?/.exec(await git.text(['--version'])) ?? [];
  if ((Number(major) - OLDEST.major || Number(minor) - OLDEST.minor) < 0) {
    return [problem(`git ${version} is too old.`, `Install git ${OLDEST.major}.${OLDEST.minor} or later.`)];
  }
  if (!repo)
    return [warning('This is not a git repository, so nothing can be committed or put back.', 'Run: git init')];
  const branch = await git.ask(['symbolic-ref', '--quiet', '--short', 'HEAD']);
  const checks = [ok(`${version}, ${branch ? `on ${branch}` : 'with a detached HEAD'}`)];
  if ((await git.ask(['var', 'GIT_AUTHOR_IDENT'])) === undefined) {
    checks.push(
      warning(
        'git does not know who you are.',
        'Run: git config --global user.name NAME; git config --global user.email ADDRESS',
      ),
    );
  }
  const [, operation] = Object.entries(UNFINISHED).find(([file]) => fs.existsSync(path.join(repo.gitDir, file))) ?? [];
  if (operation) checks.push(problem(`A ${operation} is under way.`, `Finish it, or run: git ${operation} --abort`));
  return checks;
}
