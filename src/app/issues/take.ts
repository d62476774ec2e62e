// From the issues that the user asks for to the plan that has them.
import { loadConfig } from '../../config/index.ts';
import type { Project } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import type { Plan, Story } from '../../core/plan.ts';
import type { RunOptions } from '../../core/settings.ts';
import { listOf } from '../../core/text.ts';
import { isSameName, issueAt } from '../../forges/address.ts';
import { requireBranchName } from '../../git/branch.ts';
import { currentBranch } from '../../git/refs.ts';
import { parsePlan, renderPlan } from '../../plan/index.ts';
import type { Connection } from '../forge/connect.ts';
import { endedPull } from '../pr/ended.ts';
import { type IssuePlan, issuePlans, placeFor } from './plans.ts';
import { askedIssues, storiesOf } from './select.ts';

export interface Taken {
  /** What the plan's file is to hold. */
  plan: Plan;
  /** Where the plan was there before. */
  earlier?: IssuePlan;
  added: string[];
  warnings: string[];
}

/** A branch may have been merged since this clone last heard of it, and with commits that it has never seen. */
async function knownPlans(project: Project, connection: Connection): Promise<IssuePlan[]> {
  const merged = new Set<string>();
  for (const { branch, isSpent } of await issuePlans(project, connection.git))
    if (!isSpent && (await endedPull(connection, branch))?.state === 'merged') merged.add(branch);
  // Anew, since that has fetched the base.
  const known = await issuePlans(project, connection.git);
  return known.map((one) => ({ ...one, isSpent: one.isSpent || merged.has(one.branch) }));
}

/** It changes no file and no branch. */
export async function takeIssues(project: Project, connection: Connection, options: RunOptions): Promise<Taken> {
  const { git, forge } = connection;
  if (options.branch !== undefined) await requireBranchName(git, options.branch, '--branch');
  const [asked, known, current] = [
    await askedIssues(forge, options),
    await knownPlans(project, connection),
    await currentBranch(git),
  ];
  const isFor = ({ importedFrom = '' }: Story, number: number) => {
    const issue = issueAt(importedFrom);
    return issue?.number === number && isSameName(issue.repo, forge.repo);
  };
  const askedIn = ({ plan }: IssuePlan) =>
    plan.stories.filter((story) => asked.some(({ number }) => isFor(story, number)));
  const homeOf = (number: number) =>
    known.find(({ plan, isSpent }) =>
      plan.stories.some((one) => isFor(one, number) && (!isSpent || one.state === 'done')),
    );
  const fresh = asked.filter(({ number }) => !homeOf(number));

  const live = known.filter(({ isSpent, branch }) => !isSpent && branch === (options.branch ?? branch));
  const earlier =
    live.find((one) => askedIn(one).some(({ state }) => state === 'open')) ??
    live.find(({ branch }) => branch === (options.branch ?? current)) ??
    live.find((one) => askedIn(one).length > 0);
  const { taken, leftOut } = await storiesOf(forge, fresh, earlier?.plan.stories ?? []);
  const elsewhere = asked.flatMap(({ number }) => {
    const home = homeOf(number);
    if (!home || home === earlier) return [];
    const where = home.isSpent
      ? `is done and merged, in ${home.plan.file}. Close the issue, and open a new one for what is left`
      : `is on the branch ${home.branch}`;
    return `Left out #${number}: its story ${where}.`;
  });
  const warnings = [...leftOut, ...elsewhere];
  const numbers = taken.map(({ importedFrom = '' }) => issueAt(importedFrom)?.number ?? 0);
  const added = numbers.map((number) => `#${number}`);
  if (earlier && (taken.length > 0 || askedIn(earlier).length > 0))
    return {
      plan: taken.reduce((plan, story) => plan.add(story), earlier.own ?? earlier.plan),
      earlier,
      added,
      warnings,
    };

  const [first] = numbers;
  if (!first) throw usageError(`No issue is left to work on. ${listOf(warnings, 20, ' ')}`, 'No run was started.');
  const { worktree, parallel = 1, temporal } = { ...(await loadConfig(project.root)).defaults, ...options };
  const { file, branch } = await placeFor(git, first, known, Boolean(worktree || temporal) || parallel > 1);
  const text = renderPlan({ branchName: options.branch ?? branch, stories: taken }, 'json');
  return { plan: await parsePlan(file, Buffer.from(text)), added, warnings };
}
