import { RalphError } from '../../core/errors.ts';
import { clipMiddle, listOf, printable, shellQuote } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';

export interface Target {
  branch: string;
  remote: string;
  /** The branch as the forge names it. */
  head: string;
  /** There is no such remote yet, which only a dry run puts up with. */
  lacksRemote?: boolean;
}

interface Wishes {
  branch: string | null;
  remote?: string;
  base?: string;
  dryRun?: boolean;
}

const refuse = (message: string, next: string) => new RalphError('repository', message, { next });

/** Not the remote that the branch tracks: in a fork, that is often the one that takes no pushes. */
async function chooseRemote(git: Git, remotes: string[], branch: string, asked?: string): Promise<string> {
  if (remotes.length === 0) throw refuse('This repository has no remote.', 'Add one with: git remote add origin URL');
  const wanted =
    asked ??
    (await git.ask(['config', `branch.${branch}.pushRemote`])) ??
    (await git.ask(['config', 'remote.pushDefault'])) ??
    (remotes.length === 1 ? remotes[0] : undefined);
  if (remotes.includes(wanted ?? 'origin')) return wanted ?? 'origin';
  const problem = wanted === undefined ? 'There are several remotes' : `There is no remote named ${wanted}`;
  throw refuse(`${problem}.`, `Choose one with --remote: ${listOf(remotes)}`);
}

/** As far as this clone knows. Where it does not, the usual names all count. */
async function defaultBranches(git: Git, remote: string): Promise<string[]> {
  const head = await git.ask(['symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`]);
  return head ? [head.slice(`refs/remotes/${remote}/`.length)] : ['main', 'master'];
}

/** A fork's branch goes by its owner's name. */
async function headOf(git: Git, remotes: string[], remote: string, branch: string): Promise<string> {
  const ownerOf = async (name: string) =>
    /^(?:\w+:\/\/[^/]+\/|[^/]+:)([\w-]+)\/[^/]+\/?$/.exec((await git.ask(['config', `remote.${name}.url`])) ?? '')?.[1];
  const owner = await ownerOf(remote);
  const others = await Promise.all(remotes.map(ownerOf));
  return owner && others.some((other) => other && other !== owner) ? `${owner}:${branch}` : branch;
}

/** Where the branch would go. Refuses one that must not be pushed, or has nothing to propose. */
export async function planPush(git: Git, { branch, remote: asked, base, dryRun }: Wishes): Promise<Target> {
  if (!branch || !(await git.resolve(`refs/heads/${branch}`))) {
    throw refuse(`There is no branch ${branch ?? 'to push'} yet.`, 'Start the work with `ralph run`.');
  }
  const remotes = await git.lines(['remote']);
  const lacksRemote = dryRun && remotes.length === 0;
  const remote = lacksRemote ? (asked ?? 'origin') : await chooseRemote(git, remotes, branch, asked);
  const defaults = await defaultBranches(git, remote);
  if (defaults.includes(branch) || branch === base) {
    throw refuse(
      `The branch is ${branch}, which a pull request would go into. Ralph does not push to that.`,
      'Start the work with `ralph run`, which gives it a branch of its own, or switch to the branch that has it.',
    );
  }
  for (const name of base ? [base] : defaults) {
    if (await git.isAncestor(`refs/heads/${branch}`, `refs/remotes/${remote}/${name}`)) {
      throw refuse(`${branch} has no commit that ${remote}/${name} lacks.`, 'See what has landed with `ralph report`.');
    }
  }
  return { branch, remote, lacksRemote, head: await headOf(git, remotes, remote, branch) };
}

/** This one branch, never by force, with the user's hooks and passphrase prompts. */
export async function push(git: Git, { branch, remote }: Target): Promise<void> {
  const tracks = await git.ask(['config', `branch.${branch}.remote`]);
  const flags = ['--porcelain', '--no-follow-tags', ...(tracks ? [] : ['--set-upstream'])];
  const { code, stdout, stderr } = await git.try(
    ['push', ...flags, '--', remote, `refs/heads/${branch}:refs/heads/${branch}`],
    { asUser: true, interactive: true, env: { GIT_TERMINAL_PROMPT: process.env.GIT_TERMINAL_PROMPT } },
  );
  if (code === 0) return;
  if (/^!\t.*\t\[rejected\]/m.test(stdout.toString('utf8'))) {
    throw new RalphError('git', `${remote} has commits on ${branch} that are not here. Nothing was pushed.`, {
      next: `On ${branch}, fetch them with \`git pull --rebase ${shellQuote(remote)} ${shellQuote(branch)}\`, then run \`ralph pr\` again.`,
    });
  }
  const said = clipMiddle(printable(`${stdout}${stderr}`).trim(), 2000);
  throw new RalphError('git', `Could not push ${branch} to ${remote}:\n${said}`, {
    next: 'Mend what git names, then run `ralph pr` again.',
  });
}
