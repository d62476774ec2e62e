// The plan and the progress of a branch that is not checked out, as after a `--worktree` run.
import fs from 'node:fs';
import path from 'node:path';
import { fromTop, gitOf, type Project } from '../config/project.ts';
import { carryOver } from '../core/carry-over.ts';
import { type Identity, identityOf, pairStories } from '../core/identity.ts';
import { outlinesOf, type Plan, type PlanFiles } from '../core/plan.ts';
import { absorbProgress } from '../core/progress.ts';
import type { RunState } from '../core/state.ts';
import { remoteBranch } from '../git/catch-up.ts';
import type { Git } from '../git/git.ts';
import { ralphCommits } from '../git/log.ts';
import { branchRef, currentBranch, MAIN_BRANCH } from '../git/refs.ts';
import { parsePlan } from '../plan/parse.ts';
import { makePrivateDir, namesIn, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';
import { decodeExact } from '../sys/text.ts';
import { keyOf } from './plans.ts';

interface Stored {
  /** Base64. */
  plan?: string;
  progress?: string;
}

/** What has been noted since the branch's last commit. It counts until Ralph next commits there. */
interface Draft extends Stored {
  tip: string;
  /** Where the branch has been moved since, to catch up with a merge or a remote. */
  movedTo?: string;
  /** The plan's file. */
  file?: string;
  /** The checkout's files as the branch last took them in. They need not be committed. */
  seen?: Stored & { head?: string };
}

/** By plan key, the branch that a `--worktree` run left the work on. The stories tell the plan from its successor. */
type Whereabouts = Record<string, { branch: string; stories: Identity[] } | undefined>;

const stored = ({ plan, progress }: PlanFiles): Stored => ({
  plan: plan && Buffer.from(plan.bytes).toString('base64'),
  progress,
});

export function writeState(file: string, value: unknown): void {
  makePrivateDir(path.dirname(file));
  writeAtomic(file, JSON.stringify(value), { mode: PRIVATE_FILE });
}

/** The plan or the progress as git names it. Where that is a link, its target is what changes. */
export function gitNameOf(project: Project, file: string): string | undefined {
  const absolute = path.resolve(project.root, file);
  return fromTop(project, fs.existsSync(absolute) ? fs.realpathSync(absolute) : absolute);
}

const draftFile = ({ stateDir }: Project, branch: string) =>
  path.join(stateDir, 'plans', `${encodeURIComponent(branch)}.draft.json`);

/** `own` are the checkout's files, where `planFiles` has all that the user has done to them. */
export async function saveDraft(
  project: Project,
  branch: string,
  planFiles: PlanFiles,
  own?: PlanFiles,
): Promise<void> {
  const [git, file] = [gitOf(project), draftFile(project, branch)];
  if (!git) return;
  const tip = (await git.resolve(branchRef(branch))) ?? '';
  const head = own && (await git.resolve('HEAD'));
  const seen = own ? { ...stored(own), head } : readJson<Draft>(file)?.seen;
  writeState(file, { tip, file: planFiles.plan?.file, ...stored(planFiles), seen } satisfies Draft);
}

export const dropDraft = (project: Project, branch: string): void =>
  fs.rmSync(draftFile(project, branch), { force: true });

export async function checkedOutBranch(project: Project): Promise<string | undefined> {
  const git = gitOf(project);
  return git && currentBranch(git);
}

/** The branch that is checked out, if something was noted for this plan while it was not. */
export async function draftedBranch(project: Project, planFile: string): Promise<string | undefined> {
  if (!namesIn(path.join(project.stateDir, 'plans')).some((name) => name.endsWith('.draft.json'))) return undefined;
  const branch = await checkedOutBranch(project);
  return branch && readJson<Draft>(draftFile(project, branch))?.file === planFile ? branch : undefined;
}

/** What was noted for a branch outlives it, if the branch was merged first. */
async function mergedTip(git: Git, draft: Draft | undefined): Promise<string | undefined> {
  const tip = draft?.tip && (await git.resolve(draft.tip));
  return tip && (await git.isAncestor(tip, 'HEAD')) ? tip : undefined;
}

/** A commit of Ralph's has all that was noted before it. The user's own have none of it. */
async function isStillDue(git: Git, draft: Draft, tip: string): Promise<boolean> {
  const since = draft.movedTo ?? draft.tip;
  if (draft.tip === tip || since === tip) return true;
  if (!since || !(await git.resolve(since)) || !(await git.isAncestor(since, tip))) return false;
  return (await ralphCommits(git, [`${since}..${tip}`])).length === 0;
}

/** The commits that a branch catches up with were made elsewhere, so they have nothing of what was noted here. */
export async function moveDraft(project: Project, branch: string, from: string | undefined, to: string): Promise<void> {
  const [git, file] = [gitOf(project), draftFile(project, branch)];
  const draft = readJson<Draft>(file);
  if (git && draft && (!from || (await isStillDue(git, draft, from)))) writeState(file, { ...draft, movedTo: to });
}

const whereaboutsFile = ({ stateDir }: Project) => path.join(stateDir, 'plans/branches.json');

/** Without a branch, the work is in the checkout again. */
export function noteBranchOfPlan(project: Project, plan: Plan, branch: string | undefined): void {
  const [all, key] = [readJson<Whereabouts>(whereaboutsFile(project)), keyOf(project, plan)];
  const entry = branch && { branch, stories: outlinesOf(plan).map(identityOf) };
  if (entry || all?.[key]) writeState(whereaboutsFile(project), { ...all, [key]: entry });
}

/** The branch that is set for a plan, or where an earlier run left its work, if not simply the current one. */
export function branchOfPlan(
  project: Project,
  plan: Plan,
  last: RunState | undefined,
  current: string | undefined,
): string | undefined {
  const key = keyOf(project, plan);
  const isThisPlan = ({ stories }: { stories: Identity[] }) => pairStories(stories, outlinesOf(plan)).size > 0;
  const noted = readJson<Whereabouts>(whereaboutsFile(project))?.[key];
  if (noted && isThisPlan(noted)) return noted.branch;
  const earlier = last?.planKey === key && isThisPlan(last) ? last.branch : undefined;
  const wasMadeUp = earlier?.startsWith('ralph/') && MAIN_BRANCH.test(current ?? '');
  return plan.branchName ?? (wasMadeUp ? earlier : undefined);
}

/** The branch where this plan's work has gone, unless that is the one checked out. */
export async function branchElsewhere(project: Project, plan: Plan, last?: RunState): Promise<string | undefined> {
  const current = await checkedOutBranch(project);
  const branch = project.repo && branchOfPlan(project, plan, last, current);
  return branch === current ? undefined : branch;
}

/** The checkout's plan and progress, with what has happened on `branch` since it was last merged. */
export async function withBranch(
  project: Project,
  branch: string,
  own: PlanFiles,
  progressFile?: string,
): Promise<PlanFiles> {
  const git = gitOf(project);
  const saved = readJson<Draft>(draftFile(project, branch));
  const tip =
    git &&
    ((await git.resolve(branchRef(branch))) ??
      (await mergedTip(git, saved)) ??
      (await remoteBranch(git, branch))?.commit);
  if (!git || !tip) return own;
  const draft = saved && (await isStillDue(git, saved, tip)) ? saved : undefined;
  const forkOf = (commit: string) => git.ask(['merge-base', commit, tip]);
  const fork = await forkOf('HEAD');
  if (fork === tip && !draft) return own;
  // Once some of the branch is merged, the checkout's files have changed without any edit.
  const seen = saved?.seen?.head && (await forkOf(saved.seen.head)) === fork ? saved.seen : undefined;

  const at = async (commit: string | undefined, file: string) => {
    const name = gitNameOf(project, file);
    return commit && name ? git.show(commit, name) : undefined;
  };
  const planAt = async (commit: string | undefined, newer: Stored | undefined) => {
    const file = own.plan?.file;
    const bytes = file && (newer?.plan ? Buffer.from(newer.plan, 'base64') : await at(commit, file));
    return file && bytes ? parsePlan(file, bytes, own.plan?.list).catch(() => undefined) : undefined;
  };
  const progressAt = async (commit: string | undefined, newer: Stored | undefined) => {
    const bytes = progressFile && newer?.progress === undefined ? await at(commit, progressFile) : undefined;
    return progressFile && (bytes ? decodeExact(bytes) : newer?.progress);
  };

  const latestPlan = async () => {
    const noted = await planAt(tip, draft);
    if (!noted || !draft?.plan || draft.tip === tip) return noted;
    const [committed, before] = [await planAt(tip, undefined), await planAt(draft.tip, undefined)];
    return committed ? carryOver(committed, noted, before) : noted;
  };

  const [theirs, base, logged, shared = ''] = await Promise.all([
    latestPlan(),
    planAt(fork, seen),
    progressAt(tip, draft?.tip === tip ? draft : undefined),
    progressAt(fork, seen),
  ]);
  return {
    plan: own.plan && theirs ? carryOver(own.plan, theirs, base) : own.plan,
    progress: logged === undefined ? own.progress : absorbProgress(logged, shared, own.progress ?? shared).text,
  };
}
