import { RalphError } from '../../core/errors.ts';
import { requireFree, requireIdentity, requireSettled } from '../../git/branch.ts';
import { branchRef } from '../../git/refs.ts';
import { newRunId } from '../../store/runs.ts';
import { checkedOutBranch } from '../branch-books.ts';
import { loadConfig } from '../config/index.ts';
import { gitOf, type Project } from '../project.ts';
import { LocalBooks } from '../run/books.ts';
import { settle } from '../run/settings.ts';
import { createSite } from '../run/site.ts';
import { createWorkshop, removeWorktrees } from '../run/workshop.ts';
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
  const site = createSite({
    project,
    config,
    settings,
    run: last?.run ?? newRunId(project.stateDir, Date.now()),
    emit() {},
  });
  const books = new LocalBooks({ project, settings, away });
  const shop = await createWorkshop({
    project,
    site,
    options,
    books,
    branch: away ?? (await checkedOutBranch(project)),
  });
  try {
    return await revertStory(shop, settings, id, reason);
  } finally {
    removeWorktrees(project);
  }
}
