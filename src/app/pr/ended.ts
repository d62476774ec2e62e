import type { Pull } from '../../forges/forge.ts';
import { commitsIn } from '../../git/history.ts';
import { branchRef } from '../../git/refs.ts';
import type { Connection } from '../forge/connect.ts';
import { fetchBranch } from '../forge/transfer.ts';

/** The forge may have updated or rebased the branch, and deleted it since. Git then cannot tell. */
async function hadTip({ git, forge }: Connection, pull: Pull, branch: string): Promise<boolean> {
  if (await git.isAncestor(branchRef(branch), pull.commit)) return true;
  const [tip] = await commitsIn(git, [branchRef(branch)], '--no-walk');
  if (!tip) return false;
  const at = Number(await git.text(['log', '-1', '--no-show-signature', '--format=%at', tip.commit])) * 1000;
  const commits = await forge.commitsOf(pull.number);
  return commits.some(({ message, writtenAt }) => writtenAt === at && message.trim() === tip.message.trim());
}

/** The pull request that was merged or closed with all of the branch's work. This clone learns of a merge on the way. */
export async function endedPull(connection: Connection, branch: string): Promise<Pull | undefined> {
  const pull = await connection.forge.findPull({ repo: connection.head.repo, branch }, 'closed');
  if (pull?.state === 'merged') await fetchBranch(connection, 'base', pull.base);
  return pull && (await hadTip(connection, pull, branch)) ? pull : undefined;
}
