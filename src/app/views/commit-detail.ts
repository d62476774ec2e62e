import { fromTop, gitOf, type Project } from '../../config/project.ts';
import { usageError } from '../../core/errors.ts';
import type { Landing } from '../../core/landings.ts';
import { linesOf } from '../../core/patch.ts';
import type { Gap } from '../../core/proof.ts';
import { oneLine } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { bookkeepingOf } from './branch-landings.ts';
import { reportedView } from './report.ts';
import { commitDiff, type Diff } from './story-diff.ts';

interface Landed {
  commit: string;
  /** Those of other commits are passed over. */
  landings: readonly Landing[];
  bookkeeping: readonly string[];
}

/** After a rebase or a squash, its line may have another number. */
function placedIn({ files }: Diff, gap: Gap): Gap {
  const { patch = '' } = files.find(({ path }) => path === gap.path) ?? {};
  const start = oneLine(gap.code).replace(/…$/, '');
  const alike = linesOf(patch).filter(({ number, text }) => number && oneLine(text).startsWith(start));
  const distance = ({ number = 0 }) => Math.abs(number - gap.line);
  return { ...gap, line: alike.sort((a, b) => distance(a) - distance(b))[0]?.number ?? gap.line };
}

/** With the lines that no test notices. */
export async function landedDiff(project: Project, git: Git, { commit, landings, bookkeeping }: Landed) {
  const diff = await commitDiff(git, commit, { source: 'landed', bookkeeping });
  const gaps = landings.flatMap((one) => (one.commit === commit ? (one.evidence.proof?.unnoticed ?? []) : []));
  const unnoticed = gaps.map((gap) => ({ ...gap, path: fromTop(project, gap.path) ?? gap.path }));
  return diff && { ...diff, unnoticed: unnoticed.map((gap) => placedIn(diff, gap)) };
}

/** One of the commits that the report lists, and no other. */
export async function commitDetail(project: Project, commit: string): Promise<Diff> {
  const [git, { work }] = [gitOf(project), await reportedView(project)];
  const bookkeeping = work.plans.flatMap(({ file }) => bookkeepingOf(project, file));
  const isListed = git && work.commits.some((one) => one.commit === commit);
  const diff = isListed && (await landedDiff(project, git, { commit, landings: work.landings, bookkeeping }));
  if (diff) return diff;
  throw usageError('The branch does not have this commit.', 'Load the report again.');
}
