// Brings a run's branch up to date, where it has been merged or another clone has pushed stories to it.
import { gitOf, type Project } from '../../config/project.ts';
import type { RunState } from '../../core/state.ts';
import { shellQuote } from '../../core/text.ts';
import { isDefaultBranch, moveBranch, requireFree, requireSettled } from '../../git/branch.ts';
import { catchUpOf, fetchBases, remoteBranch } from '../../git/catch-up.ts';
import { keep, keptRef } from '../../git/refs.ts';
import { moveDraft } from '../../plan-store/on-branch.ts';
import type { Prepared } from './prepare.ts';
import { planPathsOf } from './scope.ts';

/** Returns what the user should hear, if anything. */
export async function catchUpBranch(
  project: Project,
  prepared: Prepared,
  last?: RunState,
): Promise<string | undefined> {
  const { start, refs, target, planFiles, isIdle } = prepared;
  const [git, { branch }] = [gitOf(project), start];
  if (!git || !project.repo || !refs || !branch || start.options.temporal) return undefined;
  // A branch that merely happens to be checked out stays where the user has put it.
  const isRuns = target || branch.startsWith('ralph/') || [last?.branch, planFiles.plan?.branchName].includes(branch);
  if (!isRuns || (await isDefaultBranch(git, branch))) return undefined;
  const isFetched = isIdle || (await fetchBases(git, branch));
  const move = await catchUpOf(git, refs, branch, planPathsOf(project, start.settings));
  if (!move) return isFetched ? undefined : `Could not fetch, so ${branch} is taken as not merged yet.`;
  const { from, to, why } = move;
  if (isIdle && target && why === 'merged' && to.commit === refs.head?.commit) return undefined;

  await requireSettled(git, project.repo.gitDir);
  if (target) await requireFree(git, target);
  if (from && !(await git.isAncestor(from, to.commit))) await keep(git, keptRef('saved', start.run, 'branch'), from);
  await moveDraft(project, branch, from, to.commit);
  await moveBranch(git, refs, branch, to.commit);
  if (why === 'remote') return `${branch} goes on from ${to.name}.`;
  const remote = await remoteBranch(git, branch);
  const isInTheWay = remote && !(await git.isAncestor(remote.commit, to.commit));
  const removal = `git push ${shellQuote(remote?.name.slice(0, -branch.length - 1) ?? '')} --delete ${shellQuote(branch)}`;
  const advice = isInTheWay ? ` If the remote still has the old one, delete it before you push: ${removal}` : '';
  return `${branch} has been merged, so it starts again from ${to.name}.${advice}`;
}
