// Where a run's stories are worked on: in the user's checkout, or in worktrees.

import path from 'node:path';
import type { Project } from '../config/project.ts';
import { RalphError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { listOf } from '../core/text.ts';
import { Git } from '../git/git.ts';
import { branchRef, type Refs } from '../git/refs.ts';
import { openShadow } from '../git/shadow.ts';
import { LocalPlanStore, type PlanStoreOptions } from '../plan-store/local.ts';
import { checkedOutBranch, gitNameOf } from '../plan-store/on-branch.ts';
import { roomIn, unsavedFiles } from './in-place/unsaved-files.ts';
import { InPlaceWorkspace } from './in-place/workspace.ts';
import { type RunScope, slotDir } from './run-scope.ts';
import type { CheckoutWorkspace } from './workspace.ts';
import { LocalRunBranch, type RunBranch } from './worktree/run-branch.ts';
import { WorkAhead } from './worktree/work-ahead.ts';
import { WorktreeWorkspace } from './worktree/workspace.ts';
import { worktreePlace } from './worktree/worktree.ts';

export interface WorkspaceOptions {
  /** Where commits go. Without it, the checkout may be on any branch. */
  branch?: string;
  /** Default: that branch in this repository. */
  runBranch?: RunBranch;
  /** Where stories are not committed, the files that the user had changed at the start. */
  usersFiles?: ReadonlySet<string>;
  /** It only clears up after an earlier run, and the user may have switched branches since. */
  isRecovery?: boolean;
}

export interface Workspaces {
  at(slot: number): CheckoutWorkspace;
  /** The user's own, also in a run that works in worktrees. */
  checkout(): InPlaceWorkspace;
  branchTip(): Promise<string | undefined>;
  /** After a kill: brings the user's files along with the last landing in a worktree. */
  catchUp(): Promise<void>;
}

export const clashWarning = (paths: readonly string[]): string =>
  `Your checkout keeps your own version of ${listOf(paths)}, which a story has changed too. Compare with: git diff`;

export async function openWorkspaces(
  project: Project,
  scope: RunScope,
  options: WorkspaceOptions,
): Promise<Workspaces> {
  const { root, repo, stateDir } = project;
  const { settings, planPaths } = scope;
  const { branch, usersFiles, isRecovery } = options;
  const { git, gitDir } = repo ? { git: new Git(repo.top), gitDir: repo.gitDir } : await openShadow(root, stateDir);
  const commonDir = repo?.commonDir ?? gitDir;
  const onClash = (paths: string[]) => scope.emit({ type: 'notice', level: 'warning', text: clashWarning(paths) });
  const local =
    settings.isolated && branch && !options.runBranch
      ? new LocalRunBranch({ git, gitDir, commonDir, stateDir, branch, planPaths, onClash })
      : undefined;
  const [runBranch, ahead] = [options.runBranch ?? local, new WorkAhead(scope)];

  function inPlace(name: string): InPlaceWorkspace {
    const leavesHistory = !repo || (settings.source === 'prompt' && !settings.autoCommit);
    const rules = {
      leavesHistory,
      usersFiles,
      branch: branch && !runBranch && !isRecovery ? branchRef(branch) : undefined,
    };
    const files = { plan: settings.planFile, progress: settings.progressFile };
    return new InPlaceWorkspace(scope, {
      name,
      git,
      gitDir,
      commonDir,
      planPaths: files,
      isUsersCheckout: true,
      rules,
    });
  }

  function inWorktree(name: string, onto: RunBranch): WorktreeWorkspace {
    // A plan outside the repository gets a copy elsewhere. A link is not followed from a worktree: it may lead back here.
    const copyOf = (file?: string) => {
      if (file === undefined) return undefined;
      const known = gitNameOf(project, file);
      if (known === undefined) return path.join(slotDir(stateDir, name), path.basename(file));
      return path.relative(`/${scope.prefix}`, `/${known}`);
    };
    const copies = { plan: copyOf(settings.planFile), progress: copyOf(settings.progressFile) };
    return new WorktreeWorkspace(scope, worktreePlace(scope, commonDir, name, copies), onto, ahead);
  }

  let own: InPlaceWorkspace | undefined;
  const checkout = () => {
    own ??= inPlace('checkout');
    return own;
  };
  const slots: CheckoutWorkspace[] = [];
  return {
    at(slot) {
      slots[slot] ??= runBranch ? inWorktree(String(slot + 1), runBranch) : slot === 0 ? checkout() : inPlace('aside');
      return slots[slot];
    },
    checkout,
    branchTip: async () => (runBranch ? (await runBranch.tip()).commit : branch && git.resolve(branchRef(branch))),
    catchUp: async () => local?.follow(),
  };
}

export const openPlanStore = (options: PlanStoreOptions & { settings: Settings }): LocalPlanStore =>
  new LocalPlanStore({ ...options, areUsers: options.settings.isolated });

/** The branch of a run that has worked on it away from the checkout. */
export async function branchAway(project: Project, settings: Settings, branch?: string): Promise<string | undefined> {
  return settings.isolated && branch !== (await checkedOutBranch(project)) ? branch : undefined;
}

/** With `--worktree`, the checkout stays on its branch. `worktree` is the flag, or else the config's key. */
export const leavesCheckoutAlone = ({ isolated }: Settings, worktree: boolean | undefined): boolean =>
  isolated && worktree === true;

export function requireUsableHead({ isolated }: Settings, { branch, head }: Refs, dir: string): void {
  if (!branch && !isolated) {
    throw new RalphError('repository', `HEAD is detached in ${dir}, so there is no branch to come back to.`, {
      next: 'Switch to a branch with `git switch NAME`, or make one here with `git switch -c NAME`.',
    });
  }
  if (!head && isolated) {
    throw new RalphError('repository', 'A worktree starts from a commit, and this repository has none yet.', {
      next: 'Make a first commit.',
    });
  }
}

export const adviceOnEdits = ({ autoCommit, isolated }: Settings): string | false =>
  autoCommit &&
  !isolated &&
  "Edits that you make here during an iteration count as the agent's. To work alongside it, use --worktree.";

/** Names the ignored files that there is no room to copy. */
export async function adviceOnBackups(
  { root, repo, stateDir }: Project,
  { isolated }: Settings,
): Promise<string | false> {
  if (isolated) return false;
  const git = repo ? new Git(repo.top) : (await openShadow(root, stateDir)).git;
  const { uncovered } = await unsavedFiles(git, roomIn(stateDir));
  return (
    uncovered.length > 0 &&
    `There is no room to copy these files, which git ignores, so an agent could destroy them: ${listOf(uncovered)}. To keep agents out of this folder, add --worktree.`
  );
}
