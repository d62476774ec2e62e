// What has to hold before a run commits, and how it gets onto its branch.
import { RalphError } from '../core/errors.ts';
import { clip, oneLine } from '../core/text.ts';
import type { Git } from './git.ts';
import { ralphCommits } from './log.ts';
import { operationIn } from './operation.ts';
import { RALPH_MARK } from './reflog.ts';
import { branchRef, MAIN_BRANCH, type Refs } from './refs.ts';

const repositoryError = (message: string, next: string) => new RalphError('repository', message, { next });

export async function requireSettled(git: Git, gitDir: string): Promise<void> {
  const operation = await operationIn(git, gitDir);
  if (operation) {
    throw repositoryError(
      `A ${operation} is in progress in ${git.dir}.`,
      `Finish it with \`git ${operation} --continue\`, or give it up with \`git ${operation} --abort\`.`,
    );
  }
  const [unmerged] = await git.fields(['ls-files', '--unmerged', '-z']);
  if (unmerged)
    throw repositoryError(
      `${unmerged.replace(/^.*\t/, '')} has an unresolved conflict.`,
      'Resolve it, then `git add` it.',
    );
}

export async function requireIdentity(git: Git): Promise<void> {
  const known = await Promise.all(['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => git.ask(['var', name])));
  if (known.every(Boolean)) return;
  throw repositoryError(
    'Git has no identity to commit with.',
    'Give it one: git config --global user.name "Your Name" && git config --global user.email you@example.com',
  );
}

export async function requireBranchName(git: Git, name: string, origin: string): Promise<void> {
  if (!/^[-@]|^HEAD$/.test(name) && (await git.ask(['check-ref-format', branchRef(name)])) !== undefined) return;
  throw repositoryError(
    `"${oneLine(name)}" (${origin}) is not a name that git allows for a branch.`,
    'Use one such as ralph/login.',
  );
}

export async function isDefaultBranch(git: Git, name: string): Promise<boolean> {
  if (MAIN_BRANCH.test(name)) return true;
  // A clone of a checkout has as its remote's HEAD whichever branch was checked out.
  if (name.startsWith('ralph/')) return false;
  const [remotes, configured] = await Promise.all([
    git.lines(['for-each-ref', '--format=%(symref:lstrip=3)', 'refs/remotes/*/HEAD']),
    git.ask(['config', 'init.defaultBranch']),
  ]);
  return remotes.includes(name) || configured === name || (remotes.length === 0 && name === 'trunk');
}

/** Refuses a branch that another checkout has: moving it would pull the floor from under that one. */
export async function requireFree(git: Git, name: string): Promise<void> {
  const worktrees = (await git.text(['worktree', 'list', '--porcelain'])).split('\n\n');
  const holder = worktrees.find(
    (text) => text.split('\n').includes(`branch ${branchRef(name)}`) && !text.includes('\nprunable'),
  );
  if (holder)
    throw repositoryError(
      `${name} is checked out in ${holder.split('\n')[0]?.slice('worktree '.length)}.`,
      'Run Ralph there, or name another branch with --branch.',
    );
}

async function orRefuse(git: Git, args: string[], what: string, next: string): Promise<void> {
  const { code, stderr } = await git.try(args, { env: { GIT_REFLOG_ACTION: `${RALPH_MARK}: start` } });
  if (code !== 0) throw repositoryError(`Could not ${what}: ${clip(oneLine(stderr), 400)}`, next);
}

/** Only a branch of Ralph's is moved on: bringing any other up to HEAD would be a merge that nobody asked for. */
async function isSpent(git: Git, name: string, tip: string, head: string): Promise<boolean> {
  if (!(await git.isAncestor(tip, head)) || (await isDefaultBranch(git, name))) return false;
  return name.startsWith('ralph/') || (await ralphCommits(git, ['--no-walk', tip])).length > 0;
}

/** A new branch starts at HEAD, and so does one of Ralph's that has been merged. Returns whether it is at HEAD. */
export async function ensureBranch(git: Git, { head, tips }: Refs, name: string): Promise<boolean> {
  const tip = tips[branchRef(name)];
  if (tip === head?.commit) return true;
  if (!head || (tip && !(await isSpent(git, name, tip, head.commit)))) return false;
  const args = ['update-ref', '-m', `${RALPH_MARK}: start`, branchRef(name), head.commit, tip ?? ''];
  await orRefuse(git, args, `create the branch ${name}`, 'Name another with --branch.');
  return true;
}

export function switchTo(git: Git, name: string, isAtHead: boolean): Promise<void> {
  const args = isAtHead
    ? ['symbolic-ref', '-m', `${RALPH_MARK}: start`, 'HEAD', branchRef(name)]
    : ['switch', '--quiet', '--no-guess', '--no-overwrite-ignore', name];
  return orRefuse(
    git,
    args,
    `switch to ${name}`,
    'Commit or stash those changes, or leave the checkout alone with --worktree.',
  );
}

/** Where the branch is checked out, the files follow, and uncommitted changes stay. */
export function moveBranch(git: Git, refs: Refs, name: string, commit: string): Promise<void> {
  const ref = branchRef(name);
  const args =
    refs.branch === ref
      ? ['switch', '--quiet', '--no-overwrite-ignore', '--force-create', name, commit]
      : ['update-ref', '-m', `${RALPH_MARK}: start`, ref, commit, refs.tips[ref] ?? ''];
  return orRefuse(git, args, `bring ${name} up to date`, 'Stash those changes, and start Ralph again.');
}
