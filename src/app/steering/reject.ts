import { loadConfig } from '../../config/index.ts';
import { gitOf, type Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import { requireFree, requireIdentity, requireSettled } from '../../git/branch.ts';
import { branchRef } from '../../git/refs.ts';
import { LocalPlanStore } from '../../plan-store/local.ts';
import { checkedOutBranch } from '../../plan-store/on-branch.ts';
import { newRunId } from '../../store/runs.ts';
import { createScope } from '../run/scope.ts';
import { createServices, removeWorktrees } from '../run/services.ts';
import { settle } from '../run/settings.ts';
import type { Overview } from '../views/overview.ts';
import { revertStory } from './revert.ts';

/** Reverts the story where its commit is: in the checkout, or on a branch that has not been merged. */
export async function rejectBetweenRuns(project: Project, view: Overview, id: string, reason: string): Promise<string> {
  const git = gitOf(project);
  if (!git || !project.repo) {
    throw new RalphError('repository', 'Outside git there is no commit to revert.', {
      next: 'Reopen it with: ralph story retry ID "NOTE"',
    });
  }
  const { last, current, elsewhere, planFile } = view;
  const tip = elsewhere && (await git.resolve(branchRef(elsewhere)));
  const away = tip && !(await git.isAncestor(tip, 'HEAD')) ? elsewhere : undefined;
  await Promise.all([requireIdentity(git), away ? requireFree(git, away) : requireSettled(git, project.repo.gitDir)]);

  const config = await loadConfig(project.root);
  const options = {
    prd: planFile,
    progress: current ? last?.options.progress : undefined,
    sandbox: current ? last?.options.sandbox : undefined,
  };
  const settings = {
    ...settle(project, config, options).settings,
    autoCommit: true,
    isolated: away !== undefined,
    slots: 1,
  };
  const scope = createScope({
    project,
    config,
    settings,
    run: last?.run ?? newRunId(project.stateDir, Date.now()),
    emit() {},
  });
  const planStore = new LocalPlanStore({ project, settings, away });
  const services = await createServices({
    project,
    scope,
    options,
    planStore,
    branch: away ?? (await checkedOutBranch(project)),
  });
  try {
    return await revertStory(services, settings, id, reason);
  } finally {
    removeWorktrees(project);
  }
}
