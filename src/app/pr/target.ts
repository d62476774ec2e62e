import type { Git } from '../../git/git.ts';
import { chooseRemote, refuse } from '../forge/connect.ts';

export interface Target {
  branch: string;
  remote: string;
  /** There is no such remote yet, which only a dry run puts up with. */
  lacksRemote?: boolean;
}

interface Wishes {
  branch: string | null;
  remote?: string;
  base?: string;
  dryRun?: boolean;
}

/** As far as this clone knows. Where it does not, the usual names all count. */
async function defaultBranches(git: Git, remote: string): Promise<string[]> {
  const head = await git.ask(['symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`]);
  return head ? [head.slice(`refs/remotes/${remote}/`.length)] : ['main', 'master'];
}

export function refuseBase(branch: string, bases: readonly (string | undefined)[]): void {
  if (!bases.includes(branch)) return;
  throw refuse(
    `The branch is ${branch}, which a pull request would go into. Ralph does not push to that.`,
    'Start the work with `ralph run`, which gives it a branch of its own, or switch to the branch that has it.',
  );
}

/** Where the branch would go. Refuses one that must not be pushed. */
export async function targetOf(git: Git, { branch, remote: asked, base, dryRun }: Wishes): Promise<Target> {
  if (!branch || !(await git.resolve(`refs/heads/${branch}`))) {
    throw refuse(`There is no branch ${branch ?? 'to push'} yet.`, 'Start the work with `ralph run`.');
  }
  const lacksRemote = dryRun && (await git.lines(['remote'])).length === 0;
  const remote = lacksRemote ? (asked ?? 'origin') : await chooseRemote(git, branch, asked);
  refuseBase(branch, [...(await defaultBranches(git, remote)), base]);
  return { branch, remote, lacksRemote };
}

export async function requireNewCommits(git: Git, { branch, remote }: Target, base?: string): Promise<void> {
  for (const name of base ? [base] : await defaultBranches(git, remote)) {
    if (await git.isAncestor(`refs/heads/${branch}`, `refs/remotes/${remote}/${name}`)) {
      throw refuse(`${branch} has no commit that ${remote}/${name} lacks.`, 'See what has landed with `ralph report`.');
    }
  }
}
