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

/** Whether one commit of the base makes the same changes as all of the branch. */
async function isSquashedInto(git: Git, tip: string, base: string): Promise<boolean> {
  const fork = await git.ask(['merge-base', tip, base]);
  const files = fork ? await git.fields(['diff-tree', '-r', '-z', '--name-only', fork, tip]) : [];
  if (!fork || files.length === 0) return false;
  const later = await git.lines(['rev-list', '--no-merges', `--max-count=${MOST_COMMITS}`, `${fork}..${base}`]);
  const alike = [...(await filesOf(git, later))].filter(([, changed]) => changed.join('\0') === files.join('\0'));
  if (alike.length === 0) return false;
  const idOf = async (...range: string[]) => {
    const input = await git.bytes(['diff-tree', '-r', '-p', '--unified=0', '--no-commit-id', ...range]);
    return (await git.text(['patch-id', '--stable'], { input })).split(' ')[0];
  };
  const [own, ...others] = await Promise.all([idOf(fork, tip), ...alike.slice(-10).map(([commit]) => idOf(commit))]);
  return others.includes(own);
}

/** Whether merging the branch would change nothing. That also tells a squash which took in later commits. */
async function addsNothingTo(git: Git, tip: string, base: string): Promise<boolean> {
  const [merged, tree] = await Promise.all([
    git.ask(['merge-tree', '--write-tree', base, tip]),
    git.resolve(`${base}^{tree}`),
  ]);
  return merged !== undefined && merged === tree;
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

/** By a merge, a rebase or a squash. */
export async function isMergedInto(git: Git, tip: string, base: string): Promise<boolean> {
  const sides = ['rev-list', '--count', '--left-right', '--cherry-pick', '--no-merges', `${base}...${tip}`];
  const [behind, ahead] = (await git.text(sides)).split('\t').map(Number);
  if (ahead === 0 || behind === 0) return ahead === 0;
  for (const shows of [addsNothingTo, isSquashedInto, isToldIn]) if (await shows(git, tip, base)) return true;
  return false;
}

/** The base that has all of the branch's work. */
export async function mergedInto(git: Git, { tip, bases }: BranchPlace): Promise<string | undefined> {
  if (!tip) return undefined;
  for (const { name, commit } of new Map(bases.toReversed().map((base) => [base.commit, base])).values())
    if (await isMergedInto(git, tip, commit)) return name;
  return undefined;
}
