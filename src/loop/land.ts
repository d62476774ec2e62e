// Landing: one commit of exactly what was verified, with the story marked and its progress entry.
import { sameBytes, sameStory } from '../core/carry-over.ts';
import { commitMessage } from '../core/commit-message.ts';
import type { Gate } from '../core/gate.ts';
import type { StoryJob } from '../core/job.ts';
import { stillFlaky } from '../core/judge.ts';
import type { Candidate, Claim, Evidence, Failure, LandOutcome } from '../core/outcome.ts';
import type { PlanFiles, Story } from '../core/plan.ts';
import { appendOnce, entryFor } from '../core/progress.ts';
import { clip, listOf, oneLine } from '../core/text.ts';
import { guardFiles } from './guard-files.ts';
import type { Committed, Services } from './ports.ts';
import { type StoryContext, storyOf } from './story-context.ts';
import { gate, withoutOutput } from './verify.ts';

type Landing = StoryContext & { claim: Claim; evidence: Evidence };

/** The books with the story done and its entry written. Applying it twice changes nothing more. */
export function record(
  { plan, progress }: PlanFiles,
  { settings, sequence }: StoryJob,
  story: Story,
  claim: Claim,
): PlanFiles {
  const own = claim.complete ? sameStory(plan, story) : undefined;
  const about = settings.source === 'prompt' ? { id: `Iteration ${sequence}`, title: story.title } : story;
  const entry = settings.progressFile && !claim.wroteProgress && entryFor(about, claim.summary, claim.at);
  return {
    plan: own && own.state !== 'done' ? plan?.mark(own.id, 'done') : plan,
    progress: entry ? appendOnce(progress ?? '', entry) : progress,
  };
}

export async function land(
  services: Services,
  job: StoryJob,
  candidate: Candidate,
  signal: AbortSignal,
): Promise<LandOutcome> {
  const workspace = services.workspace(job.slot);
  for (;;) {
    const clash = await workspace.open(job, signal);
    if (clash) {
      const reason = `a story that landed meanwhile changed the same lines of ${listOf(clash.paths, 5)}`;
      return { kind: 'returned', failure: { cause: 'conflict', reason }, work: job.work };
    }
    const planFiles = await services.planStore.read();
    const story = storyOf(job, planFiles);
    if (!story || signal.aborted) return { kind: 'interrupted', work: job.work };
    workspace.writePlanFiles(planFiles);
    const landing = { services, workspace, job, story, planFiles, signal, ...candidate };

    // A story that landed meanwhile may have brought a new gate.
    const hasRun = ({ command }: Gate) => candidate.evidence.gates.some((result) => result.command === command);
    const isVerified = workspace.work.tree === candidate.tree && (!job.settings.isolated || job.gates.every(hasRun));
    const stale = isVerified ? undefined : await regate(landing);
    const outcome = stale ? asReturned(job, stale) : await commitWithBooks(landing);
    if (outcome?.kind === 'landed') return outcome;
    if (outcome) return { ...(signal.aborted ? { kind: 'interrupted' } : outcome), work: await workspace.putDown(job) };
  }
}

function asReturned({ settings }: StoryJob, failure: Failure): LandOutcome {
  if (!settings.isolated) return { kind: 'failed', failure };
  return {
    kind: 'returned',
    failure: { ...failure, reason: `together with what landed meanwhile, ${failure.reason}` },
  };
}

async function regate(landing: Landing): Promise<Failure | undefined> {
  const { results, failure } = await gate(landing);
  const gates = withoutOutput(stillFlaky(landing.evidence.gates, results));
  landing.evidence = { ...landing.evidence, gates, dirty: landing.workspace.work.dirty };
  return failure;
}

/** Undefined where the branch moved at the last moment, so that the landing has to start over. */
async function commitWithBooks(landing: Landing): Promise<LandOutcome | undefined> {
  const { services, workspace, job, story, claim, planFiles } = landing;
  const { autoCommit, detectGates } = job.settings;
  const recorded = record(planFiles, job, story, claim);
  await workspace.beforeAgent({ role: 'land', job }, planFiles);
  workspace.writePlanFiles(recorded);

  const isWorthCommit = job.settings.source !== 'prompt' || workspace.work.paths.length > 0;
  // After a fault the turn stays open: only recovery can tell whether the commit was made.
  const result = autoCommit && isWorthCommit ? await commit(landing) : {};
  if (result.failure || (result.commit && !(await workspace.publish()))) {
    workspace.writePlanFiles(planFiles);
    await workspace.endTurn();
    return result.failure && { kind: 'failed', failure: result.failure };
  }

  const committed = await booksAfterHooks(landing, recorded);
  await services.planStore.update((current) =>
    current === planFiles ? committed : record(current, job, story, claim),
  );
  const gates = detectGates ? services.detectGates(workspace.root) : undefined;
  await workspace.close(job);
  return { kind: 'landed', commit: result.commit, complete: claim.complete, evidence: landing.evidence, gates };
}

/** A hook may have reformatted them. */
async function booksAfterHooks({ services, workspace }: Landing, recorded: PlanFiles): Promise<PlanFiles> {
  const files = workspace.readPlanFiles();
  const { plan } = recorded;
  const reread =
    plan && files.plan && !sameBytes(plan.bytes, files.plan)
      ? await services.parsePlan(plan.file, files.plan).catch(() => plan)
      : plan;
  return { plan: reread, progress: files.progress ?? recorded.progress };
}

async function commit(landing: Landing): Promise<{ commit?: string; failure?: Failure }> {
  const { services, workspace, job, story, signal } = landing;
  const recheck = async () => (await guardFiles(landing)).failure ?? (await regate(landing));
  const tryCommit = () => workspace.commit(commitMessage(story, landing.evidence, job.run), job, signal);
  const { tree } = workspace.work;

  let made: Committed = await tryCommit();
  // Some hooks mend the files and then refuse, so that someone looks. The gates do the looking.
  if (made.kind === 'refused' && workspace.work.tree !== tree && !signal.aborted) {
    const failure = await recheck();
    if (failure) return { failure };
    made = await tryCommit();
  }
  if (made.kind === 'refused') {
    const reason = `a commit hook refused it: ${clip(oneLine(made.output.trim().split('\n').at(-1) ?? ''), 200)}`;
    return { failure: { cause: 'hook', reason, detail: made.output } };
  }
  const failure = made.altered ? await recheck() : undefined;
  if (failure) {
    await workspace.uncommit();
    return { failure: { ...failure, reason: `after a commit hook changed the work, ${failure.reason}` } };
  }
  if (made.whole.length > 0) {
    const text = `The agent edited lines that you had changed, so these are committed whole: ${listOf(made.whole)}. Your version is under refs/ralph/saved.`;
    services.emit({ type: 'notice', level: 'warning', story: job.story, text });
  }
  return { commit: made.commit };
}
