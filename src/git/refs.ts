import fs from 'node:fs';
import path from 'node:path';
import { slug } from '../core/text.ts';
import { readBytes, readText } from '../sys/files.ts';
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

/** The name of the branch that is checked out. It spares `ralph status` a call to git where it can. */
export async function currentBranch(git: Git, gitDir: string): Promise<string | undefined> {
  const [, name] = /^ref: refs\/heads\/(.+)/.exec(fs.readFileSync(path.join(gitDir, 'HEAD'), 'utf8')) ?? [];
  if (name !== '.invalid') return name;
  const ref = await git.ask(['symbolic-ref', '--quiet', 'HEAD']);
  return ref && branchName(ref);
}

/** A ref's commit without a call to git. Undefined where it has no file of its own. */
export const peekRef = (commonDir: string, ref: string): string | undefined =>
  readText(path.join(commonDir, ref))?.trim();

/** HEAD without a call to git, where its files tell. */
export function peekHead(dirs: { gitDir: string; commonDir: string }): { branch?: string; commit: string } | undefined {
  const head = peekRef(dirs.gitDir, 'HEAD');
  const [, branch] = /^ref: (.+)/.exec(head ?? '') ?? [];
  const commit = branch ? peekRef(dirs.commonDir, branch) : head;
  return commit ? { branch, commit } : undefined;
}

/** The refs once nothing but a commit has happened, without a call to git. A new commit has a file of its own. */
export function peekAfterCommit(dirs: { gitDir: string; commonDir: string }, before: Refs): Refs | undefined {
  const { branch, commit = '' } = peekHead(dirs) ?? {};
  const object = readBytes(path.join(dirs.commonDir, 'objects', commit.slice(0, 2), commit.slice(2)));
  const [, tree] = (object && /^commit \d+\0tree (\w+)/.exec(inflate(object))) ?? [];
  if (!tree || branch !== before.branch) return undefined;
  return { branch, head: { commit, tree }, tips: { ...before.tips, ...(branch && { [branch]: commit }) } };
}

/** Loaded when it is needed, which `ralph status` never does. */
const inflate = (bytes: Buffer) => process.getBuiltinModule('node:zlib').inflateSync(bytes).toString('latin1');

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
