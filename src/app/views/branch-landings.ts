// The landings on a branch: what its commits say, and what the journals here can add to that.
import { fromTop, type Project } from '../../config/project.ts';
import { type Commit, isSameLanding, type Landing, landingsIn, landingsOfRun } from '../../core/landings.ts';
import { groupBy } from '../../core/objects.ts';
import type { RunState } from '../../core/state.ts';
import type { Git } from '../../git/git.ts';
import { commitsIn, filesOf } from '../../git/history.ts';
import { progressFileOf } from '../../plan-store/plans.ts';

/** The plan and the progress, which change with every story, as git names them. */
export function bookkeepingOf(project: Project, planFile: string | undefined, progressFile?: string): string[] {
  const files = [planFile, progressFile ?? (planFile && progressFileOf(project, planFile))];
  return files.flatMap((file) => (file && fromTop(project, file)) || []);
}

/** A squash or an amend may drop a story's message. Its work is then in the first later commit that has all its files. */
async function withNewCommits(
  git: Git,
  lost: readonly Landing[],
  commits: readonly Commit[],
  told: readonly Landing[],
) {
  const old = await commitsIn(
    git,
    lost.flatMap(({ commit }) => commit ?? []),
    '--no-walk',
  );
  const since = Math.min(...old.map(({ at }) => at));
  const later = commits.filter(({ at }) => at >= since);
  const files = await filesOf(
    git,
    [...old, ...later].map(({ commit }) => commit),
  );
  return lost.flatMap((landing): Landing[] => {
    const was = old.find(({ commit }) => commit === landing.commit);
    const changed = files.get(was?.commit ?? '') ?? [];
    const isLaterWork = (commit: string) =>
      told.some((one) => one.commit === commit && (one.run ?? '') > (landing.run ?? ''));
    const holds = ({ commit, at }: Commit) =>
      at >= (was?.at ?? 0) && !isLaterWork(commit) && changed.every((file) => files.get(commit)?.includes(file));
    const now = changed.length > 0 ? later.find(holds) : undefined;
    return now ? [{ ...landing, commit: now.commit, files: changed }] : [];
  });
}

/** Oldest first. */
export async function landingsOn(git: Git, commits: readonly Commit[], runs: readonly RunState[]): Promise<Landing[]> {
  const told = landingsIn(commits);
  const lost: Landing[] = [];
  for (const known of runs.flatMap(landingsOfRun)) {
    const landing = told.findLast((one) => isSameLanding(one, known));
    // The journal also has the gates' commands and times, and the screenshots.
    if (landing)
      Object.assign(landing, { evidence: known.evidence, worker: known.worker, spent: landing.spent ?? known.spent });
    else lost.push(known);
  }
  const order = new Map(commits.map(({ commit }, at) => [commit, at]));
  const placeOf = ({ commit = '' }: Landing) => order.get(commit) ?? 0;
  return [...told, ...(await withNewCommits(git, lost, commits, told))].sort((a, b) => placeOf(a) - placeOf(b));
}

export async function withFiles(git: Git, landings: readonly Landing[], bookkeeping: readonly string[]): Promise<void> {
  const files = await filesOf(
    git,
    landings.flatMap(({ commit }) => commit ?? []),
  );
  const sharing = groupBy(landings, ({ commit }) => commit);
  for (const landing of landings) {
    const { commit = '' } = landing;
    // A squash does not tell whose each of its files is.
    const own = landing.files ?? (sharing.get(commit)?.length === 1 ? files.get(commit) : undefined);
    landing.files = own?.filter((file) => !bookkeeping.includes(file));
    if (landing.evidence.files === 0) landing.evidence = { ...landing.evidence, files: landing.files?.length ?? 0 };
  }
}
