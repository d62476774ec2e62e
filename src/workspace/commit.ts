// Real `git commit`, so that hooks and signing apply, on a private index, so that the user's own changes stay out.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import { clipMiddle, printable } from '../core/text.ts';
import { type Git, gitFault, isDiskFull } from '../git/git.ts';
import { clearStaleLocks, copyIndex, installIndex } from '../git/indexes.ts';
import { moveRef, RALPH_MARK } from '../git/reflog.ts';
import { peekAfterCommit, type Refs, readRefs, type Tip } from '../git/refs.ts';
import { advanceIndex } from '../git/staging.ts';
import { startTimer } from '../sys/clock.ts';
import { Excerpt } from '../sys/output.ts';
import { type Confinement, supervise } from '../sys/supervise.ts';
import type { Checkout } from './checkout.ts';
import { sweep } from './sort-output.ts';

/** Git's own trouble, which no agent can mend. */
const NOT_A_HOOK =
  /^(?:error: (?:gpg|ssh).* sign|fatal: (?:failed to write commit|cannot lock ref|Unable to create))/im;

/** Housekeeping would go on in the background, where it is ended with the rest. */
const NO_HOUSEKEEPING = ['-c', 'maintenance.auto=false', '-c', 'gc.auto=0'];
const COMMIT = [...NO_HOUSEKEEPING, 'commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'];

export interface CommitOptions {
  hasHooks: boolean;
  /** Git starts no other program, so nothing can hang or linger. */
  isPlain: boolean;
  /** The last commit that was made here. */
  previous?: Made;
  timeoutMs: number;
  env: Record<string, string>;
  sandbox?: Confinement;
  signal?: AbortSignal;
}

export interface Made {
  refs: Refs;
  tip: Tip;
  /** Files that also hold lines of the user's. */
  whole: string[];
  /** A hook changed the work. */
  altered: boolean;
  hadHooks: boolean;
  /** The planPaths that it holds. */
  planPaths: string[];
}

export const commitIndexOf = (gitDir: string): string => path.join(gitDir, 'ralph-commit-index');

/** Returns the output of a refusal. `git` is bound to the index to commit. */
async function runCommit(git: Git, message: string, options: CommitOptions): Promise<string | undefined> {
  const { hasHooks, timeoutMs, env, sandbox, signal } = options;
  const excerpt = new Excerpt(32 * 1024);
  const collect = (chunk: Buffer) => excerpt.push(chunk);
  const child = supervise({
    command: 'git',
    args: COMMIT,
    cwd: git.dir,
    env: { ...git.env, ...env, GIT_REFLOG_ACTION: RALPH_MARK },
    input: message,
    sandbox: hasHooks ? sandbox : undefined,
    onStdout: collect,
    onStderr: collect,
  });
  const timer = startTimer(timeoutMs, () => {
    collect(Buffer.from('\nThe commit took longer than --gate-timeout.'));
    child.stop();
  });
  // Without hooks it is about to finish by itself.
  if (hasHooks) signal?.addEventListener('abort', child.stop);
  const { code, startError } = await child.done.finally(() => {
    timer.cancel();
    signal?.removeEventListener('abort', child.stop);
  });
  if (code === 0) return undefined;
  const output = clipMiddle(printable(startError ?? excerpt.text()).trim(), 6000);
  if (!hasHooks || startError || NOT_A_HOOK.test(output) || isDiskFull(output)) throw gitFault(['commit'], output);
  return output || 'It gave no reason.';
}

/** Where git starts nothing else. It can take in files that it knows, such as the planPaths, in the same call. */
async function runPlainCommit(git: Git, message: string, include: readonly string[]): Promise<undefined> {
  const args = ['--literal-pathspecs', ...COMMIT, ...(include.length > 0 ? ['--include', '--', ...include] : [])];
  const { code, stderr } = await git.try(args, { input: message, env: { GIT_REFLOG_ACTION: RALPH_MARK } });
  if (code !== 0) throw gitFault(['commit'], stderr);
}

/** Those of the plan and the progress that git does not ignore. */
export async function committable(git: Git, planPaths: readonly string[]): Promise<string[]> {
  if (planPaths.length === 0) return [];
  const { stdout } = await git.try(['check-ignore', '-z', '--stdin'], { input: planPaths.join('\0') });
  const ignored = stdout.toString('utf8').split('\0');
  return planPaths.filter((file) => !ignored.includes(file));
}

/** Commits the story's work and `books`. The user's index is left for `settleIndex`. */
export async function commitWork(
  checkout: Checkout,
  planPaths: readonly string[],
  message: string,
  options: CommitOptions,
): Promise<Made | string> {
  const { trees, gitDir, isWork } = checkout;
  const { hasHooks, isPlain, previous } = options;
  await checkout.catchUp();
  const point = checkout.open;
  const index = commitIndexOf(gitDir);
  const git = checkout.git.withIndex(index);
  copyIndex(checkout.snapshots.index, index);

  let whole: string[] = [];
  if (point.base !== (await checkout.headTree())) {
    const merged = await trees.merge({
      base: point.base,
      ours: await checkout.headTree(),
      theirs: checkout.tree,
      prefer: 'theirs',
      only: isWork,
    });
    await git.bytes(['read-tree', '--reset', merged.tree]);
    whole = merged.conflicts;
  }
  const present = planPaths.filter((file) => checkout.stat(file));
  const areTracked =
    isPlain && previous?.tip.commit === point.refs.head?.commit && previous?.planPaths.join() === present.join();
  if (planPaths.length > 0 && !areTracked) await git.bytes(['update-index', '--add', '--remove', '--', ...planPaths]);
  point.expected = hasHooks ? await git.text(['write-tree']) : undefined;
  checkout.save();

  checkout.forget();
  const refusal = await (isPlain
    ? runPlainCommit(git, message, areTracked ? present : [])
    : runCommit(git, message, options));
  const refs = (isPlain && peekAfterCommit(checkout.options, point.refs)) || (await readRefs(checkout.git));
  const tip = refs.head;
  // A post-commit hook that hangs or fails does not take the commit back.
  if (!tip || tip.commit === point.refs.head?.commit) {
    if (refusal === undefined)
      throw new RalphError('git', 'A hook undid the commit.', { next: 'Check the post-commit hook.' });
    await clearStaleLocks([`${index}.lock`]);
    await checkout.refresh();
    return refusal;
  }
  const altered = point.expected !== undefined && (await checkout.diff(point.expected, tip.tree)).length > 0;
  if (hasHooks) await sweep(checkout, Date.now(), () => altered);
  // The gates have to see what was committed, also where the hook changed only the index.
  if (altered && point.expected) {
    await checkout.moveTo(
      (await trees.merge({ base: point.expected, ours: checkout.tree, theirs: tip.tree, prefer: 'theirs' })).tree,
    );
  }
  return { refs, tip, whole, altered, hadHooks: hasHooks, planPaths: present };
}

export async function uncommit({ git, open }: Checkout, { tip }: Pick<Made, 'tip'>): Promise<void> {
  await moveRef(
    git,
    open.refs.branch ?? 'HEAD',
    tip.commit,
    open.refs.head?.commit,
    'take back a commit that a hook changed',
  );
}

/** Brings the user's index up to the commit. `settled` is the index that the last call left, if it was clean. */
export async function settleIndex(
  checkout: Checkout,
  { tip, hadHooks }: Made,
  settled: string | undefined,
): Promise<string | undefined> {
  const index = commitIndexOf(checkout.gitDir);
  const stamp = () => {
    const stat = fs.statSync(checkout.index, { throwIfNoEntry: false });
    return stat && `${stat.ino} ${stat.mtimeMs}`;
  };
  const hasNothingStaged = async () =>
    (settled !== undefined && settled === stamp()) ||
    (await checkout.git.ask(['diff-index', '--cached', '--quiet', await checkout.headTree()])) !== undefined;
  const isClean = checkout.own.length === 0 && (await hasNothingStaged());
  if (isClean) await installIndex(index, checkout.index);
  else await advanceIndex(checkout, checkout.index, await checkout.headTree(), tip.tree);
  if (isClean && !hadHooks) {
    checkout.snapshots.adopt(index, tip.tree);
    checkout.tree = tip.tree;
  }
  fs.rmSync(index, { force: true });
  return isClean ? stamp() : undefined;
}
