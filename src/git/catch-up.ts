// What has happened to a run's branch elsewhere, as far as the last fetch tells: more stories, or a merge.
import type { Git } from './git.ts';
import { type Base, isMergedInto, placeOfBranch } from './history.ts';
import { ralphCommits } from './log.ts';
import { movesOf } from './reflog.ts';
import { branchRef, type Refs } from './refs.ts';

/** `origin` comes first. The name is the likes of `origin/ralph/shop`. */
export async function remoteBranch(git: Git, branch: string): Promise<Base | undefined> {
  const lines = await git.lines([
    'for-each-ref',
    '--format=%(objectname) %(refname:lstrip=2)',
    `refs/remotes/*/${branch}`,
  ]);
  const found = lines.map((line) => line.split(' ')).map(([commit = '', name = '']) => ({ commit, name }));
  return found.find(({ name }) => name === `origin/${branch}`) ?? found[0];
}

const LONGEST_FETCH_MS = 15_000;

/** A branch that has been pushed may have been merged there. False where the remote could not be asked. */
export async function fetchBases(git: Git, branch: string): Promise<boolean> {
  const pushedTo = (await remoteBranch(git, branch))?.name.slice(0, -branch.length - 1);
  if (!pushedTo) return true;
  const { bases } = await placeOfBranch(git, branch);
  const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
  // Nobody may be there to answer a prompt.
  const options = { timeoutMs: LONGEST_FETCH_MS, env: { SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' } };
  for (const remote of new Set([pushedTo, 'upstream'])) {
    const known = await git.lines(['for-each-ref', '--format=%(refname)', `refs/remotes/${remote}/`]);
    const names = new Set(
      bases.map(({ name }) => name).filter((name) => known.includes(`refs/remotes/${remote}/${name}`)),
    );
    const specs = [...names].map((name) => `+${branchRef(name)}:refs/remotes/${remote}/${name}`);
    if (specs.length > 0 && (await git.try(['fetch', ...flags, '--', remote, ...specs], options)).code !== 0)
      return false;
  }
  return true;
}

/** The remote's branch, where there is none here, or where it has stories that this one never had. */
async function furtherOnRemote(git: Git, branch: string, tip: string | undefined): Promise<Base | undefined> {
  const remote = await remoteBranch(git, branch);
  if (!remote || !tip) return remote;
  if (remote.commit === tip || !(await git.isAncestor(tip, remote.commit))) return undefined;
  // The user has taken those commits off the branch.
  if ((await movesOf(git, branchRef(branch))).some(({ commit }) => commit === remote.commit)) return undefined;
  return (await ralphCommits(git, [`${tip}..${remote.commit}`])).length > 0 ? remote : undefined;
}

/** The newest place that has all of the branch's work. It is never behind HEAD, where a new branch would start. */
async function afterMerge(
  git: Git,
  refs: Refs,
  branch: string,
  tip: string,
  planPaths: readonly string[],
): Promise<Base | undefined> {
  const isCurrent = refs.branch === branchRef(branch);
  const head = isCurrent || !refs.head ? undefined : { name: 'HEAD', commit: refs.head.commit };
  const { bases } = await placeOfBranch(git, branch);
  const places = new Map([...(head ? [head] : []), ...bases].map((base) => [base.commit, base]));
  let newest: Base | undefined;
  for (const base of places.values()) {
    const floor = newest ?? head;
    if (base.commit === tip || (floor && !(await git.isAncestor(floor.commit, base.commit)))) continue;
    if (await isMergedInto(git, tip, base.commit, planPaths)) newest = base;
  }
  if (!newest) return undefined;
  // Any other branch is the user's own to move, and one without work has not been merged.
  const isInBase = await git.isAncestor(tip, newest.commit);
  const range = isInBase ? ['--no-walk', tip] : [`${newest.commit}..${tip}`];
  return (await ralphCommits(git, range)).length > 0 ? newest : undefined;
}

export interface CatchUp {
  /** Absent where the branch is not here. */
  from?: string;
  to: Base;
  why: 'merged' | 'remote';
}

/** Where the branch has to go before more work is put on it, if anywhere. */
export async function catchUpOf(
  git: Git,
  refs: Refs,
  branch: string,
  planPaths: readonly string[] = [],
): Promise<CatchUp | undefined> {
  const from = refs.tips[branchRef(branch)];
  const remote = await furtherOnRemote(git, branch, from);
  const tip = remote?.commit ?? from;
  const base = tip && (await afterMerge(git, refs, branch, tip, planPaths));
  return base ? { from, to: base, why: 'merged' } : remote && { from, to: remote, why: 'remote' };
}
