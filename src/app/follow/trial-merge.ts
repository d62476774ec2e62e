// A merge or a rebase that is made aside, and moves no branch.
import fs from 'node:fs';
import path from 'node:path';
import { fromTop, type Project } from '../../config/project.ts';
import { carryOver } from '../../core/carry-over.ts';
import { Git, gitFault, RALPH_IDENTITY } from '../../git/git.ts';
import { parsePlan } from '../../plan/parse.ts';
import { progressFileOf } from '../../plan-store/plans.ts';
import { withScratchDir } from '../../sys/scratch.ts';

export interface TrialMerge {
  /** It has both parents, and conflict markers in the files that are `left`. */
  commit: string;
  /** As git names them. */
  conflicts: string[];
  left: string[];
}

/** After a squash, both sides seem to have added the file, though theirs is only an earlier one of ours. */
async function hadTheirs(git: Git, name: string): Promise<boolean> {
  const blob = await git.text(['rev-parse', `:3:${name}`]);
  return (await git.text(['log', '-1', '--format=%H', `--find-object=${blob}`, 'HEAD', '--', name])) !== '';
}

/** Agents may not edit a plan or a progress file, so Ralph joins these. False where it cannot. */
async function joinOwn(git: Git, name: string, kind: 'plan' | 'progress', scratch: string): Promise<boolean> {
  const [base, ours, theirs] = await Promise.all([1, 2, 3].map((stage) => git.show(`:${stage}`, name)));
  if (!ours || !theirs) return false;
  let joined: Uint8Array | undefined;
  if (!base && (await hadTheirs(git, name))) joined = ours;
  else if (kind === 'plan') {
    const read = (bytes: Buffer) => parsePlan(name, bytes);
    const join = async () => base && carryOver(await read(theirs), await read(ours), await read(base));
    const plan = await join().catch(() => undefined);
    // Where the other side has the next plan by now, the stories of this one would be lost.
    joined = plan && plan.branchName === (await read(ours)).branchName ? plan.bytes : undefined;
  } else {
    const files = [ours, base ?? '', theirs].map((bytes, at) => {
      fs.writeFileSync(path.join(scratch, `${at}`), bytes);
      return path.join(scratch, `${at}`);
    });
    joined = await git.bytes(['merge-file', '--union', '--stdout', ...files]);
  }
  if (!joined) return false;
  fs.rmSync(path.join(git.dir, name), { force: true });
  fs.writeFileSync(path.join(git.dir, name), joined);
  return true;
}

function inWorktree<T>(repository: Git, at: string, env: Git['env'], use: (git: Git, scratch: string) => Promise<T>) {
  return withScratchDir(async (scratch) => {
    const git = new Git(path.join(scratch, 'tree'), { ...env, GIT_LFS_SKIP_SMUDGE: '1' });
    await repository.bytes(['worktree', 'add', '--quiet', '--detach', git.dir, at], { env: git.env });
    return use(git, scratch).finally(() => repository.try(['worktree', 'remove', '--force', git.dir]));
  });
}

/** The commits from `fork` to `ours`, on top of `theirs`. Undefined on a conflict. */
export const trialRebase = (repository: Git, fork: string, [ours, theirs]: [string, string]) =>
  inWorktree(repository, ours, {}, async (git) => {
    const settings = ['-c', 'rerere.enabled=false', '-c', 'rebase.updateRefs=false'];
    const { code } = await git.try([...settings, 'rebase', '--quiet', '--onto', theirs, fork]);
    return code === 0 ? git.resolve('HEAD') : undefined;
  });

/** Not `git merge-tree`, which the git of some distributions is too old for. */
export function trialMerge(
  project: Project,
  repository: Git,
  [ours, theirs]: [string, string],
  plans: readonly string[],
) {
  const named = (file: string) => fromTop(project, file);
  const progress = [...plans, 'prd.json'].map((file) => named(progressFileOf(project, file)));
  return inWorktree(repository, ours, RALPH_IDENTITY, async (git, scratch): Promise<TrialMerge> => {
    const args = ['merge', '--no-commit', '--no-ff', '--no-verify-signatures', theirs];
    const { code, stderr } = await git.try(['-c', 'rerere.enabled=false', ...args]);
    const conflicts = await git.fields(['diff', '--name-only', '-z', '--diff-filter=U']);
    if (code !== 0 && conflicts.length === 0) throw gitFault(git.dir, args, stderr);
    const left: string[] = [];
    for (const name of conflicts) {
      const kind = plans.map(named).includes(name) ? 'plan' : progress.includes(name) && 'progress';
      if (!(kind && (await joinOwn(git, name, kind, scratch)))) left.push(name);
    }
    await git.bytes(['add', '--update']);
    const tree = await git.text(['write-tree']);
    const commit = await git.text(['commit-tree', '--no-gpg-sign', tree, '-p', ours, '-p', theirs], {
      input: 'Unfinished merge',
    });
    return { commit, conflicts, left };
  });
}
