import { slug } from '../core/text.ts';
import type { Git } from './git.ts';

export interface Tip {
  commit: string;
  tree: string;
}

export interface Refs {
  /** The full name of the branch that is checked out. Absent for a detached HEAD. */
  branch?: string;
  /** Absent before the first commit. */
  head?: Tip;
  /** Every branch, and the stash. */
  tips: Record<string, string>;
}

export const STASH = 'refs/stash';

export const MAIN_BRANCH = /^(?:main|master)$/;

export const branchRef = (name: string): string => `refs/heads/${name}`;
export const branchName = (ref: string): string => ref.replace(/^refs\/heads\//, '');

export async function tipOf(git: Git, revision: string): Promise<Tip | undefined> {
  const [commit, tree] =
    (await git.ask(['rev-parse', `${revision}^{commit}`, `${revision}^{tree}`]))?.split('\n') ?? [];
  return commit && tree ? { commit, tree } : undefined;
}

/** One call to git, where a branch is checked out. */
export async function readRefs(git: Git): Promise<Refs> {
  const lines = await git.lines([
    'for-each-ref',
    '--format=%(refname) %(objectname) %(tree) %(HEAD)',
    'refs/heads',
    STASH,
  ]);
  const refs: Refs = { tips: {} };
  for (const [ref = '', commit = '', tree = '', current] of lines.map((line) => line.split(' '))) {
    refs.tips[ref] = commit;
    if (current === '*') Object.assign(refs, { branch: ref, head: { commit, tree } });
  }
  refs.head ??= await tipOf(git, 'HEAD');
  // Only a branch can be without a commit, so anything else is a fault.
  if (!refs.head) refs.branch = await git.text(['symbolic-ref', 'HEAD']);
  return refs;
}

/** The name of the branch that is checked out. */
export async function currentBranch(git: Git): Promise<string | undefined> {
  const ref = await git.ask(['symbolic-ref', '--quiet', 'HEAD']);
  return ref && branchName(ref);
}

/** What Ralph keeps: the user's own changes, what a guard undid, shelved work, and work in progress. */
export type Kept = 'saved' | 'undone' | 'shelved' | 'work';

export const keptRef = (kind: Kept, run: string, name: string): string =>
  `refs/ralph/${kind}/${run}/${/^\w[\w-]{0,60}(\.\d+)*$/.test(name) ? name : slug(name) || 'story'}`;

/** Never replaces a ref: a second one of the same name gets a number. Returns the name that it got. */
export async function keep(git: Git, ref: string, commit: string): Promise<string> {
  for (let count = 1; ; count++) {
    const name = count === 1 ? ref : `${ref}-${count}`;
    const existing = await git.resolve(name);
    if (!existing) await git.bytes(['update-ref', name, commit, '']);
    if (!existing || existing === commit) return name;
  }
}

export const emptyTree = (git: Git): Promise<string> => git.text(['mktree'], { input: '' });

/** Keeps work in progress under `ref`, or none, in place of `earlier`. */
export async function holdWork(
  git: Git,
  ref: string,
  commit: string | undefined,
  earlier: string | undefined,
): Promise<void> {
  if (commit === earlier) return;
  const replaced = earlier
    ? await git.lines(['for-each-ref', '--format=%(refname)', `--points-at=${earlier}`, 'refs/ralph/work'])
    : [];
  const commands = [
    ...replaced.filter((old) => !commit || old !== ref).map((old) => `delete ${old}\n`),
    commit ? `update ${ref} ${commit}\n` : '',
  ];
  await git.bytes(['update-ref', '--stdin'], { input: commands.join('') });
}

/** The refs that work is merged into, here and on remotes. */
export const defaultBranches = (git: Git): Promise<string[]> =>
  git.lines([
    'for-each-ref',
    '--format=%(refname)',
    ...['main', 'master'].flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`]),
    'refs/remotes/origin/HEAD',
  ]);
