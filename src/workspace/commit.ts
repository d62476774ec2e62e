// Real `git commit`, so that hooks and signing apply, on a private index, so that the user's own changes stay out.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import { clipMiddle, printable } from '../core/text.ts';
import { type Git, gitFault, isDiskFull } from '../git/git.ts';
import { clearStaleLocks, copyIndex } from '../git/indexes.ts';
import { WAIT_FOR_REFTABLE } from '../git/ref-storage.ts';
import { moveRef, RALPH_MARK } from '../git/reflog.ts';
import { type Tip, tipOf } from '../git/refs.ts';
import { Excerpt } from '../sys/output.ts';
import { type Confinement, supervise } from '../sys/supervise.ts';
import type { Checkout } from './checkout.ts';
import { sortAfterCommands } from './sort-output.ts';

/** Git's own trouble, which no agent can mend. */
const NOT_A_HOOK =
  /^(?:error: (?:gpg|ssh).* sign|fatal: (?:failed to write commit|cannot lock ref|Unable to create))/im;

/** Housekeeping would go on in the background, where it is ended with the rest. */
const NO_HOUSEKEEPING = ['-c', 'maintenance.auto=false', '-c', 'gc.auto=0', '-c', WAIT_FOR_REFTABLE];
const COMMIT = [...NO_HOUSEKEEPING, 'commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'];

export interface CommitOptions {
  hasHooks: boolean;
  timeoutMs: number;
  env: Record<string, string>;
  sandbox?: Confinement;
  signal?: AbortSignal;
}

export interface Made {
  tip: Tip;
  /** Where a hook has changed the work: the tree that it was given, and the one that was committed. */
  altered?: { from: string; to: string };
}

export const commitIndexOf = (gitDir: string): string => path.join(gitDir, 'ralph-commit-index');

/** Returns the output of a refusal. `git` is bound to the index to commit. */
async function runWithHooks(
  git: Git,
  args: string[],
  input: string,
  options: CommitOptions,
): Promise<string | undefined> {
  const { hasHooks, timeoutMs, env, sandbox, signal } = options;
  const excerpt = new Excerpt(32 * 1024);
  const collect = (chunk: Buffer) => excerpt.push(chunk);
  const { code, startError, timedOut } = await supervise({
    command: 'git',
    args,
    cwd: git.dir,
    env: { ...git.env, ...env, GIT_REFLOG_ACTION: RALPH_MARK },
    input,
    sandbox: hasHooks ? sandbox : undefined,
    timeoutMs,
    // Without hooks it is about to finish by itself.
    signal: hasHooks ? signal : undefined,
    onOutput: collect,
  }).done;
  if (timedOut) collect(Buffer.from('\nThe commit took longer than --gate-timeout.'));
  if (code === 0) return undefined;
  const output = clipMiddle(printable(startError ?? excerpt.text()).trim(), 6000);
  if (!hasHooks || startError || NOT_A_HOOK.test(output) || isDiskFull(output, git.dir))
    throw gitFault(git.dir, ['commit'], output);
  return output || 'It gave no reason.';
}

/** Commits the story's work and the plan files. Returns the output of a refusal. The user's index stays as it is. */
export async function commitWork(
  checkout: Checkout,
  planPaths: readonly string[],
  message: string,
  options: CommitOptions,
): Promise<Made | string> {
  const { trees, gitDir, isWork } = checkout;
  const { hasHooks } = options;
  const point = checkout.open;
  const index = commitIndexOf(gitDir);
  const git = checkout.git.withIndex(index);
  copyIndex(checkout.snapshots.index, index);

  if (point.base !== (await checkout.headTree())) {
    const merged = await trees.merge({
      base: point.base,
      ours: await checkout.headTree(),
      theirs: checkout.tree,
      prefer: 'theirs',
      only: isWork,
    });
    await git.bytes(['read-tree', '--reset', merged.tree]);
  }
  if (planPaths.length > 0) await git.bytes(['update-index', '--add', '--remove', '--', ...planPaths]);
  point.expected = hasHooks ? await git.text(['write-tree']) : undefined;
  checkout.save();

  const refusal = await runWithHooks(git, COMMIT, message, options);
  const tip = await tipOf(checkout.git, 'HEAD');
  // A post-commit hook that hangs or fails does not take the commit back.
  if (!tip || tip.commit === point.refs.head?.commit) {
    if (refusal === undefined)
      throw new RalphError('git', 'A hook undid the commit.', { next: 'Check the post-commit hook.' });
    await clearStaleLocks([`${index}.lock`]);
    await sortAfterCommands(checkout, () => false);
    return refusal;
  }
  const from = point.expected;
  const byHooks = new Set((from ? await checkout.diff(from, tip.tree) : []).map((change) => change.path));
  if (hasHooks) await sortAfterCommands(checkout, (file) => byHooks.has(file));
  return { tip, altered: from && byHooks.size > 0 ? { from, to: tip.tree } : undefined };
}

/** Runs `hooks` on a message as a commit does, with the index of the last try, and commits nothing. */
export async function refusalOfMessage(
  checkout: Checkout,
  hooks: readonly string[],
  message: string,
  options: CommitOptions,
): Promise<string | undefined> {
  const [git, file] = [
    checkout.git.withIndex(commitIndexOf(checkout.gitDir)),
    path.join(checkout.gitDir, 'COMMIT_EDITMSG'),
  ];
  fs.writeFileSync(file, message);
  const env = { ...options.env, GIT_EDITOR: ':' };
  for (const hook of hooks) {
    const args = ['hook', 'run', '--ignore-missing', hook, '--', file, ...(hook === 'commit-msg' ? [] : ['message'])];
    const refusal = await runWithHooks(git, args, '', { ...options, env });
    if (refusal !== undefined) return refusal;
  }
  return undefined;
}

export async function uncommit({ git, open }: Checkout, commit: string): Promise<void> {
  const { branch = 'HEAD', head } = open.refs;
  await moveRef(git, branch, commit, head?.commit, 'take back a commit that a hook changed');
}
