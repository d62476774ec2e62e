// A branch's commits, and how they stand to the branches that work is merged into.
import { recordsIn } from '../core/commit-record.ts';
import type { Commit } from '../core/landings.ts';
import type { Git } from './git.ts';
import { branchRef, MAIN_BRANCH } from './refs.ts';

/** How far back any one look at the history goes. */
const MOST_COMMITS = 5000;
const USUAL_BASES = ['main', 'master', 'trunk', 'develop'];

export interface Base {
  name: string;
  commit: string;
}

export interface BranchPlace {
  /** Here or, failing that, on a remote. Absent where the branch is neither. */
  tip?: string;
  bases: Base[];
}

/** Without a branch, it is about a detached HEAD. `asked` names the base, where the user has. */
export async function placeOfBranch(git: Git, branch = 'HEAD', asked?: string): Promise<BranchPlace> {
  const names = [branch, ...(asked ? [asked] : USUAL_BASES)];
  const patterns = [...names.flatMap((name) => [branchRef(name), `refs/remotes/*/${name}`]), 'refs/remotes/*/HEAD'];
  const lines = await git.lines(['for-each-ref', '--format=%(objectname) %(refname) %(symref)', ...patterns]);
  const refs = lines.map((line) => {
    const [commit = '', ref = '', target] = line.split(' ');
    return { commit, name: (target || ref).replace(/^refs\/(?:heads|remotes\/[^/]+)\//, ''), isHead: Boolean(target) };
  });
  // A clone of a checkout has as its remote's HEAD whichever branch was checked out.
  const isBase = ({ name, isHead }: (typeof refs)[number]) =>
    name !== branch && (names.includes(name) || (isHead && !asked && !name.startsWith('ralph/')));
  return {
    tip: branch === 'HEAD' ? await git.resolve(branch) : refs.find(({ name }) => name === branch)?.commit,
    bases: MAIN_BRANCH.test(branch) ? [] : refs.filter(isBase),
  };
}

/** Oldest first. A revision that is gone selects nothing. */
export async function commitsIn(git: Git, revisions: readonly string[], ...options: string[]): Promise<Commit[]> {
  const format = '--format=%H%n%ct%n%an%n%s%n%B';
  const args = ['log', '-z', format, '--encoding=UTF-8', '--topo-order', `--max-count=${MOST_COMMITS}`, ...options];
  const input = revisions.map((revision) => `${revision}\n`).join('');
  const output = revisions.length > 0 ? await git.text([...args, '--ignore-missing', '--stdin'], { input }) : '';
  return output
    .split('\0')
    .slice(0, -1)
    .map((record) => {
      const [commit = '', time, author = '', subject = '', ...message] = record.split('\n');
      return { commit, at: Number(time) * 1000, author, subject, message: message.join('\n') };
    })
    .reverse();
}

export const beyond = (tip: string, bases: readonly Base[]): string[] => [
  tip,
  ...bases.map(({ commit }) => `^${commit}`),
];

/** By commit, the files that it changes, from the top of the repository. */
export async function filesOf(git: Git, commits: readonly string[]): Promise<Map<string, string[]>> {
  const files = new Map(commits.map((commit): [string, string[]] => [commit, []]));
  if (files.size === 0) return files;
  const input = [...files.keys()].map((commit) => `${commit}\n`).join('');
  const output = await git.text(['diff-tree', '--stdin', '-r', '-z', '--root', '--name-only'], { input });
  let current: string[] = [];
  for (const field of output.split('\0').filter(Boolean)) {
    const next = files.get(field);
    if (next) current = next;
    else current.push(field);
  }
  return files;
}

/** Whether merging the branch into `commit` would change nothing, but for the files in `apart`. */
async function addsNothingTo(git: Git, tip: string, commit: string, apart: readonly string[]): Promise<boolean> {
  const { code, stdout } = await git.try([
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    '-z',
    commit,
    tip,
  ]);
  const [tree, ...conflicts] = stdout.toString('utf8').split('\0').filter(Boolean);
  if (!tree || (code !== 0 && conflicts.length === 0)) return false;
  const changed = await git.fields(['diff-tree', '-r', '-z', '--name-only', commit, tree]);
  return [...conflicts, ...changed].every((file) => apart.includes(file));
}

/** Whether one commit of the base makes all the changes of the branch. It may make more, as after a review. */
async function isSquashedInto(git: Git, tip: string, base: string, planPaths: readonly string[]): Promise<boolean> {
  const fork = await git.ask(['merge-base', tip, base]);
  const all = fork ? await git.fields(['diff-tree', '-r', '-z', '--name-only', fork, tip]) : [];
  if (!fork || all.length === 0) return false;
  const apart = all.every((file) => planPaths.includes(file)) ? [] : planPaths;
  const files = all.filter((file) => !apart.includes(file));
  const later = await git.lines(['rev-list', '--no-merges', `--max-count=${MOST_COMMITS}`, `${fork}..${base}`]);
  const alike = [...(await filesOf(git, later))].filter(([, changed]) => {
    const names = new Set(changed);
    return files.every((file) => names.has(file));
  });
  for (const commit of new Set([...alike.slice(-10).map(([one]) => one), base]))
    if (await addsNothingTo(git, tip, commit, apart)) return true;
  return false;
}

/** Whether the branch is only stories, and the base's messages have them all, as after a squash with conflicts. */
async function isToldIn(git: Git, tip: string, base: string): Promise<boolean> {
  const landingsIn = ({ message }: Commit) => recordsIn(message).map(({ run, id }) => `${run} ${id}`);
  const own = (await commitsIn(git, [tip, `^${base}`], '--no-merges')).map(landingsIn);
  if (own.length === 0 || own.some((landings) => landings.length === 0)) return false;
  const told = (await commitsIn(git, [base, `^${tip}`], '--grep=Ralph-Story: ')).flatMap(landingsIn);
  // A loop lands the same id many times in one run.
  const count = (all: string[], landing: string) => all.filter((one) => one === landing).length;
  return own.flat().every((landing, _, all) => count(told, landing) >= count(all, landing));
}

/** By a merge, a rebase or a squash. The plan files may have been edited on the way. */
export async function isMergedInto(
  git: Git,
  tip: string,
  base: string,
  planPaths: readonly string[] = [],
): Promise<boolean> {
  const sides = ['rev-list', '--count', '--left-right', '--cherry-pick', '--no-merges', `${base}...${tip}`];
  const [behind, ahead] = (await git.text(sides)).split('\t').map(Number);
  if (ahead === 0 || behind === 0) return ahead === 0;
  return (await isSquashedInto(git, tip, base, planPaths)) || isToldIn(git, tip, base);
}

/** The base that has all of the branch's work. */
export async function mergedInto(git: Git, { tip, bases }: BranchPlace): Promise<string | undefined> {
  if (!tip) return undefined;
  for (const { name, commit } of new Map(bases.toReversed().map((base) => [base.commit, base])).values())
    if (await isMergedInto(git, tip, commit)) return name;
  return undefined;
}
