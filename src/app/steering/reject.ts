import { loadConfig } from '../../config/index.ts';
import { gitOf, type Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import { shellQuote } from '../../core/text.ts';
import { requireFree, requireIdentity, requireSettled } from '../../git/branch.ts';
import type { Git } from '../../git/git.ts';
import { isMergedInto, placeOfBranch } from '../../git/history.ts';
import { branchRef } from '../../git/refs.ts';
import { checkedOutBranch } from '../../plan-store/on-branch.ts';
import { newRunId } from '../../store/runs.ts';
import { openPlanStore, openWorkspaces } from '../../workspace/index.ts';
import { removeWorktrees } from '../../workspace/worktree/worktree.ts';
import { createScope } from '../run/scope.ts';
import { settle } from '../run/settings.ts';
import type { Overview } from '../views/overview.ts';
import { type Reverted, revertStory } from './revert.ts';

/** After a squash or a rebase, a revert on the branch would never reach the base, not even by another merge. */
async function refuseSquashed(git: Git, branch: string | undefined, id: string): Promise<void> {
  const { tip, bases } = branch ? await placeOfBranch(git, branch) : { bases: [] };
  for (const { name, commit } of bases) {
    if (!tip || (await git.isAncestor(tip, commit)) || !(await isMergedInto(git, tip, commit))) continue;
    throw new RalphError(
      'repository',
      `${branch} has been merged into ${name} as other commits, so a revert on it would not reach ${name}. Nothing was changed.`,
      {
        next: `Have it mended or taken out: ralph story fix ${shellQuote(id)} "REQUEST"`,
      },
    );
  }
}

/** Reverts the story where its commit is: in the checkout, or on a branch that has not been merged. */
export async function rejectBetweenRuns(
  project: Project,
  view: Overview,
  id: string,
  reason: string,
): Promise<Reverted> {
  const git = gitOf(project);
  if (!git || !project.repo) {
    throw new RalphError('repository', 'Outside git there is no commit to revert.', {
      next: 'Reopen it with: ralph story retry ID "NOTE"',
    });
  }
  const { last, current, elsewhere, planFile } = view;
  const tip = elsewhere && (await git.resolve(branchRef(elsewhere)));
  const away = tip && !(await git.isAncestor(tip, 'HEAD')) ? elsewhere : undefined;
  await refuseSquashed(git, away ?? (await checkedOutBranch(project)), id);
  await Promise.all([requireIdentity(git), away ? requireFree(git, away) : requireSettled(git, project.repo.gitDir)]);

  const config = await loadConfig(project.root);
  const options = {
    prd: planFile,
    progress: current ? last?.options.progress : undefined,
    sandbox: current ? last?.options.sandbox : undefined,
    autoCommit: true,
    worktree: away !== undefined,
    parallel: 1,
  };
  const { settings } = await settle(project, config, options);
  const scope = createScope({
    project,
    config,
    settings,
    run: last?.run ?? newRunId(project.stateDir, Date.now()),
    emit() {},
  });
  const planStore = openPlanStore({ project, settings, away });
  const workspaces = await openWorkspaces(project, scope, { branch: away ?? (await checkedOutBranch(project)) });
  try {
    return await revertStory({ workspaces, planStore, settings }, id, reason);
  } finally {
    removeWorktrees(project);
  }
}
