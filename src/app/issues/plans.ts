// The plans that issues have been taken into. Each belongs to one branch, so two pull requests never share a file.
import path from 'node:path';
import { fromTop, type Project } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import { ISSUES_FOLDER, isPlanOfIssues, type Plan } from '../../core/plan.ts';
import { shellQuote } from '../../core/text.ts';
import { isDefaultBranch } from '../../git/branch.ts';
import type { Git } from '../../git/git.ts';
import { mergedInto, placeOfBranch } from '../../git/history.ts';
import { branchRef, currentBranch } from '../../git/refs.ts';
import { parsePlan } from '../../plan/parse.ts';
import { issuePlansIn } from '../../plan-store/choose.ts';
import { withBranch } from '../../plan-store/on-branch.ts';
import { readPlanFile } from '../../plan-store/plans.ts';
import { readLatestRun } from '../../store/journal.ts';

export interface IssuePlan {
  /** With what has happened on its branch. */
  plan: Plan;
  /** As the checkout has it. */
  own?: Plan;
  branch: string;
  /** Where only a remote has the branch: its tip. */
  fetched?: string;
  /** Its branch is merged or gone, so nothing more can be added. */
  isSpent: boolean;
}

const hasDone = ({ stories }: Plan) => stories.some(({ state }) => state === 'done');

async function planOf(project: Project, git: Git, found: Plan, own?: Plan): Promise<IssuePlan> {
  const branch = found.branchName ?? '';
  const place = await placeOfBranch(git, branch);
  const plan = (own && (await withBranch(project, branch, { plan: own })).plan) ?? found;
  const isSpent = !branch || (hasDone(plan) && (!place.tip || (await mergedInto(git, place)) !== undefined));
  return { plan, own, branch, isSpent, fetched: (await git.resolve(branchRef(branch))) ? undefined : place.tip };
}

/** In the checkout, and on Ralph's branches. */
export async function issuePlans(project: Project, git: Git): Promise<IssuePlan[]> {
  const plans = new Map<string, IssuePlan>();
  for (const file of issuePlansIn(project)) {
    const own = await readPlanFile(project, file);
    plans.set(file, await planOf(project, git, own, own));
  }
  const last = readLatestRun(project.stateDir)?.state.branch;
  const patterns = ['refs/heads/ralph', 'refs/remotes/*/ralph/*', ...(last ? [branchRef(last)] : [])];
  const folder = fromTop(project, ISSUES_FOLDER) ?? ISSUES_FOLDER;
  for (const ref of await git.lines(['for-each-ref', '--no-merged=HEAD', '--format=%(refname)', ...patterns])) {
    for (const name of await git.fields(['ls-tree', '-r', '-z', '--name-only', ref, '--', folder])) {
      const file = path.posix.join(ISSUES_FOLDER, path.posix.relative(folder, name));
      const bytes = isPlanOfIssues(file) && !plans.has(file) && (await git.show(ref, name));
      const plan = bytes && (await parsePlan(file, bytes).catch(() => undefined));
      if (plan && ref.endsWith(`/${plan.branchName}`)) plans.set(file, await planOf(project, git, plan));
    }
  }
  return [...plans.values()];
}

/** A new branch from there would propose the same commits again. */
async function refuseSquashed(git: Git, branch: string): Promise<void> {
  const { bases } = await placeOfBranch(git, branch);
  for (const { commit } of bases) if (await git.isAncestor('HEAD', commit)) return;
  const base = shellQuote(bases[0]?.name ?? 'main');
  // A story that has not landed leaves its plan uncommitted, and git would refuse to switch.
  const left = await git.fields(['diff', '--name-only', '-z', 'HEAD', '--', `:(top,glob)**/${ISSUES_FOLDER}/**`]);
  const stash = left.length > 0 ? `git stash push ${left.map((file) => shellQuote(`:/${file}`)).join(' ')} && ` : '';
  throw usageError(
    `${branch} has been merged as other commits, so new work should not start from it.`,
    `Run \`${stash}git switch ${base} && git pull\`, and try again.`,
  );
}

/** Where a new plan goes that starts with this issue. On a branch of the user's own, the work stays there. */
export async function placeFor(git: Git, number: number, known: readonly IssuePlan[], leavesCheckout: boolean) {
  const current = await currentBranch(git);
  const isSpent = known.some((one) => one.branch === current && one.isSpent);
  if (current && isSpent) await refuseSquashed(git, current);
  const stays = current && !leavesCheckout && !isSpent && !(await isDefaultBranch(git, current));
  for (let count = 1; ; count++) {
    const name = count === 1 ? `${number}` : `${number}-${count}`;
    const [file, branch] = [`${ISSUES_FOLDER}/${name}/prd.json`, `ralph/issue-${name}`];
    if (!known.some(({ plan }) => plan.file === file) && (stays || !(await placeOfBranch(git, branch)).tip))
      return { file, branch: stays ? current : branch };
  }
}
