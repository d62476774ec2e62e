import type { Project } from '../../config/project.ts';
import { Git } from '../../git/git.ts';
import { operationIn } from '../../git/operation.ts';
import { type Check, checksOn } from './check.ts';

const { ok, warning, problem } = checksOn('git');

const OLDEST = { major: 2, minor: 38 };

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
  const operation = await operationIn(git, repo.gitDir);
  if (operation) checks.push(problem(`A ${operation} is under way.`, `Finish it, or run: git ${operation} --abort`));
  return checks;
}
