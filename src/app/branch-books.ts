// The plan and the progress of a branch that is not checked out, as after a `--worktree` run.
import fs from 'node:fs';
import path from 'node:path';
import { carryOver, sameStory } from '../core/carry-over.ts';
import type { Ledger, Plan } from '../core/plan.ts';
import { absorbProgress } from '../core/progress.ts';
import type { RunState } from '../core/state.ts';
import { branchRef, currentBranch, peekRef } from '../git/refs.ts';
import { parsePlan } from '../plan/parse.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';
import { keyOf } from './plans.ts';
import { decodeProgress } from './progress-file.ts';
import { fromTop, gitOf, type Project } from './project.ts';

/** What has been noted since the branch's last commit. It counts while the branch is still at `tip`. */
interface Draft {
  tip: string;
  /** Base64. */
  plan?: string;
  progress?: string;
}

/** The plan or the progress as git names it. Where that is a link, its target is what changes. */
export function gitNameOf(project: Project, file: string): string | undefined {
  const absolute = path.resolve(project.root, file);
  return fromTop(project, fs.existsSync(absolute) ? fs.realpathSync(absolute) : absolute);
}

const draftFile = ({ stateDir }: Project, branch: string) =>
  path.join(stateDir, 'plans', `${encodeURIComponent(branch)}.draft.json`);

export async function saveDraft(project: Project, branch: string, { plan, progress }: Ledger): Promise<void> {
  const ref = branchRef(branch);
  const tip = (project.repo && peekRef(project.repo.commonDir, ref)) ?? (await gitOf(project)?.resolve(ref)) ?? '';
  const draft: Draft = { tip, plan: plan && Buffer.from(plan.bytes).toString('base64'), progress };
  makePrivateDir(path.dirname(draftFile(project, branch)));
  writeAtomic(draftFile(project, branch), JSON.stringify(draft), { mode: PRIVATE_FILE });
}

export const dropDraft = (project: Project, branch: string): void =>
  fs.rmSync(draftFile(project, branch), { force: true });

export async function checkedOutBranch(project: Project): Promise<string | undefined> {
  const git = gitOf(project);
  return git && project.repo && currentBranch(git, project.repo.gitDir);
}

/** The branch that is set for a plan, or where an earlier run left its work, if not simply the current one. */
export function branchOfPlan(
  project: Project,
  plan: Plan,
  last: RunState | undefined,
  current: string | undefined,
): string | undefined {
  const isSame = last?.planKey === keyOf(project, plan) && last.stories.some((story) => sameStory(plan, story));
  const earlier = isSame ? last?.branch : undefined;
  if (earlier && last?.options.worktree) return earlier;
  const wasMadeUp = earlier?.startsWith('ralph/') && (current === 'main' || current === 'master');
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
  own: Ledger,
  progressFile?: string,
): Promise<Ledger> {
  const git = gitOf(project);
  const tip = await git?.resolve(branchRef(branch));
  if (!git || !tip) return own;
  const stored = readJson<Draft>(draftFile(project, branch));
  const draft = stored?.tip === tip ? stored : undefined;
  const fork = await git.ask(['merge-base', 'HEAD', tip]);
  if (fork === tip && !draft) return own;

  const at = async (commit: string | undefined, file: string | undefined) => {
    const name = file === undefined ? undefined : gitNameOf(project, file);
    return commit && name ? git.show(commit, name) : undefined;
  };
  const file = own.plan?.file;
  const parse = (bytes?: Buffer) => (file && bytes ? parsePlan(file, bytes).catch(() => undefined) : undefined);
  const theirs = await parse(draft?.plan ? Buffer.from(draft.plan, 'base64') : await at(tip, file));
  const plan = own.plan && theirs ? carryOver(own.plan, theirs, await parse(await at(fork, file))) : own.plan;

  const logged = progressFile && (draft?.progress ?? decodeProgress(await at(tip, progressFile)));
  if (logged === undefined) return { plan, progress: own.progress };
  const shared = decodeProgress(await at(fork, progressFile)) ?? '';
  return { plan, progress: absorbProgress(logged, shared, own.progress ?? shared).text };
}
