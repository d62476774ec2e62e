// Which commits are a story's. Positions shift and the next plan reuses ids, so a trailer's id alone does not tell.
import path from 'node:path';
import { hasTitle, subjectsFor } from '../../core/commit-subject.ts';
import { newIds } from '../../core/identity.ts';
import { outlinesOf, type Plan, type Story } from '../../core/plan.ts';
import type { Git } from '../../git/git.ts';
import { type Logged, ralphCommits } from '../../git/log.ts';
import { parsePlan } from '../../plan/index.ts';

/** For a plan that git does not have. A hook may have changed the subject. */
function isNamed({ subject, story: id, rejected }: Logged, story: Story): boolean {
  const isOwn = subjectsFor(story, { recent: [] }).includes(
    rejected ? subject.replace(/^Revert "(.*)"$/, '$1') : subject,
  );
  const hasId = (id ?? rejected) === story.id;
  return isOwn ? hasId || story.idKind === 'position' : hasId && hasTitle(subject, story);
}

/** The story's commits since it was last rejected, newest first. Each commit's own plan says whose it is. */
export async function commitsOf(git: Git, root: string, plan: Plan, story: Story): Promise<Logged[]> {
  const name = path.relative(git.dir, path.resolve(root, plan.file));
  const now = outlinesOf(plan);
  const found: Logged[] = [];
  for (const logged of await ralphCommits(git, ['HEAD'])) {
    const id = logged.story ?? logged.rejected;
    const mayBeOwn = id === story.id || /^\d+$/.test(id ?? '') || hasTitle(logged.subject, story);
    if (id === undefined || !mayBeOwn) continue;
    const text = await git.ask(['show', `${logged.commit}:${name}`]);
    const then = text ? await parsePlan(plan.file, Buffer.from(text), plan.list).catch(() => undefined) : undefined;
    const ids = then && newIds(now, outlinesOf(then));
    if (then && ids) {
      // An earlier plan may have had a story of the same words.
      const isOtherPlan =
        then.branchName !== plan.branchName || ids.size * 2 < Math.min(now.length, then.stories.length);
      if (!ids.has(story.id) || (isOtherPlan && (found.length > 0 || !isNamed(logged, story)))) break;
    }
    if (ids ? ids.get(story.id) !== id : !isNamed(logged, story)) continue;
    if (logged.rejected) break;
    found.push(logged);
  }
  return found;
}
