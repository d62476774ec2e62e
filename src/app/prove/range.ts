// The two commits that `ralph prove` compares.
import path from 'node:path';
import type { Repo } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import { toolFolderOf } from '../../core/generated.ts';
import { Git } from '../../git/git.ts';
import { defaultBranches } from '../../git/refs.ts';
import { Snapshots } from '../../git/snapshots.ts';

export interface Range {
  /** Absent before the first commit. */
  base: string | undefined;
  work: string;
  hasUncommitted: boolean;
}

const EXAMPLES = 'Give a range such as main..HEAD, or HEAD for only the uncommitted work.';

async function commitOf(git: Git, name: string): Promise<string> {
  const commit = name.startsWith('-') ? undefined : await git.resolve(`${name}^{commit}`);
  if (commit) return commit;
  throw usageError(`Git does not know the commit "${name}".`, EXAMPLES);
}

/** Where `tip` has left the nearest of `others`. */
async function forkOf(git: Git, tip: string, others: readonly string[]): Promise<string> {
  const fork = await git.ask(['merge-base', tip, ...others]);
  if (fork) return fork;
  throw usageError(
    `No commit here is shared with ${others.join(' or ')}.`,
    'In a shallow clone, get the history first: git fetch --unshallow',
  );
}

async function filesOnDisk(git: Git, { gitDir }: Repo, scratch: string, head: string | undefined): Promise<string> {
  const untracked = await git.fields(['ls-files', '-z', '--others', '--exclude-standard', '--directory']);
  const snapshots = new Snapshots(git, path.join(scratch, 'prove.index'), () => untracked.filter(toolFolderOf));
  const { tree } = await snapshots.takeAll(path.join(gitDir, 'index'));
  const isCommitted = head !== undefined && tree === (await git.resolve(`${head}^{tree}`));
  return isCommitted ? head : git.commitTree(tree, head, 'Uncommitted work');
}

/** It reads a range as `git diff` does, but always from where the two sides have parted. */
export async function readRange(repo: Repo, scratch: string, range: string | undefined): Promise<Range> {
  const git = new Git(repo.top);
  const [, single] = /^(.+)\^!$/.exec(range ?? '') ?? [];
  if (single) {
    const work = await commitOf(git, single);
    return { base: await git.resolve(`${work}^`), work, hasUncommitted: false };
  }
  const [from, to, more] = range?.split(/\.\.\.?/) ?? [];
  if (more !== undefined) throw usageError(`"${range}" is not a range.`, EXAMPLES);
  if (from !== undefined) await commitOf(git, from || 'HEAD');
  if (to !== undefined) {
    const work = await commitOf(git, to || 'HEAD');
    return { base: await forkOf(git, work, [from || 'HEAD']), work, hasUncommitted: false };
  }
  const [head, branch] = [await git.resolve('HEAD'), await git.ask(['symbolic-ref', '-q', 'HEAD'])];
  const others = from ? [from] : (await defaultBranches(git)).filter((ref) => ref !== branch);
  const work = await filesOnDisk(git, repo, scratch, head);
  return {
    base: head && others.length > 0 ? await forkOf(git, head, others) : head,
    work,
    hasUncommitted: work !== head,
  };
}
