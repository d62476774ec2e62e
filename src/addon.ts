// All that an add-on may use of Ralph. It is bundled with the add-on, and no promise to programs.
export { createNotifier, type Notifier } from './app/notify/index.ts';
export { notice } from './app/run/advice.ts';
export type { Prepared } from './app/run/prepare.ts';
export { pushable } from './app/run/pushable.ts';
export { tidy, withRun } from './app/run/run.ts';
export { createScope, planPathsOf } from './app/run/scope.ts';
export { createServices, type LocalServices, readPrompt } from './app/run/services.ts';
export { type RunHooks, type RunResult, Session } from './app/run/session.ts';
export { rooted } from './app/run/settings.ts';
export { examples } from './cli/context.ts';
export { interruptibly } from './cli/interrupt.ts';
export { collect, text, wholeNumber } from './cli/values.ts';
export { configOf, loadConfig } from './config/index.ts';
export { loadLayers } from './config/layers.ts';
export { fromTop, gitOf, openProject, type Project } from './config/project.ts';
export { storyNamed } from './core/amend.ts';
export { carryOver } from './core/carry-over.ts';
export type { Config } from './core/config.ts';
export type { Amendment, AnyControl } from './core/control.ts';
export { formatClock, HOUR, MINUTE, parseDuration, SECOND } from './core/duration.ts';
export { finalEnding, goOn, interrupted, stopped } from './core/endings.ts';
export { asFault, type ErrorCode, messageOf, RalphError, usageError } from './core/errors.ts';
export type { ActivityEvent, EventBody, LiveEvent, RunEvent } from './core/events.ts';
export { apply, fold, initialState } from './core/fold.ts';
export type { Gate, GateResult, TestReport } from './core/gate.ts';
export { grantsOf } from './core/grants.ts';
export type { Identity } from './core/identity.ts';
export type { AttemptJob, Context, QueueJob, StoryJob } from './core/job.ts';
export { migrateEvent } from './core/migrate.ts';
export type {
  Baseline,
  Candidate,
  Ending,
  FreshCloneOutcome,
  LandOutcome,
  QueueOutcome,
  ShelveOutcome,
} from './core/outcome.ts';
export { type Outline, outlineOf, type PlanFiles } from './core/plan.ts';
export { absorbProgress } from './core/progress.ts';
export type { RunOptions, Settings } from './core/settings.ts';
export type { RunStart, RunState } from './core/state.ts';
export { clip, clipMiddle, listOf, oneLine, plural, printable, shellQuote, slug } from './core/text.ts';
export { Git } from './git/git.ts';
export { commitHooks } from './git/hooks.ts';
export { committable } from './git/ignore.ts';
export { clearStaleLocks } from './git/indexes.ts';
export { type Logged, ralphCommits } from './git/log.ts';
export { branchRef, holdWork, keptRef, type Tip, tipOf } from './git/refs.ts';
export type { AttemptEnd } from './loop/attempt.ts';
export { drive } from './loop/drive.ts';
export { type Effects, effectsOf } from './loop/effects.ts';
export type { Host } from './loop/host.ts';
export { recordIn } from './loop/land.ts';
export type { PlanStore } from './loop/ports.ts';
export { storyOf } from './loop/story-context.ts';
export { parsePlan } from './plan/index.ts';
export { LocalPlanStore } from './plan-store/local.ts';
export { checkedOutBranch } from './plan-store/on-branch.ts';
export { keyOf } from './plan-store/plans.ts';
export { checkSandbox } from './sandbox/index.ts';
export { backupsDir } from './store/file-backups.ts';
export { fleetMark } from './store/fleet.ts';
export { readInbox } from './store/inbox.ts';
export { readEvents, readLatestRun } from './store/journal.ts';
export { acquireLock, readLock } from './store/lock.ts';
export { runFiles } from './store/runs.ts';
export { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from './sys/files.ts';
export { packageFile } from './sys/package.ts';
export { oneAtATime } from './sys/queue.ts';
export { mask, maskData } from './sys/secrets/mask.ts';
export { type Supervised, supervise } from './sys/supervise.ts';
export { endOrphans, setOwner } from './sys/survivors.ts';
export { which } from './sys/which.ts';
export { clashWarning } from './workspace/index.ts';
export { type Reports, type RunScope, slotDir } from './workspace/run-scope.ts';
export { LocalRunBranch, type RunBranch } from './workspace/worktree/run-branch.ts';
export { removeWorktrees } from './workspace/worktree/worktree.ts';
