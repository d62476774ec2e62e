// Landing: one commit of exactly what was verified, with the story marked and its progress entry.

import { sameBytes } from '../core/carry-over.ts';
import { ChangedMeanwhile } from '../core/changed-meanwhile.ts';
import { storyWordings, type Wordings } from '../core/commit-message.ts';
import { sameStory } from '../core/identity.ts';
import type { StoryJob } from '../core/job.ts';
import type { Candidate, Claim, Failure, LandOutcome } from '../core/outcome.ts';
import { type PlanFiles, rawOf, type Story } from '../core/plan.ts';
import { appendOnce, entryFor } from '../core/progress.ts';
import { clip, oneLine } from '../core/text.ts';
import { guardPlanFromHooks } from './guard-plan.ts';
import type { Committed, Services } from './ports.ts';
import { storyOf } from './story-context.ts';
import { undoRecord } from './undo-record.ts';
import { type Landing, pickUp, type Refusal, since, stillPasses, verifyAgain, withOthers } from './verify-again.ts';
import { type Choice, FIRST_CHOICE, messageAt, otherWording } from './wording.ts';

const NO_COMMIT: { kind: 'landed'; commit?: string } = { kind: 'landed' };

/** The plan files with the story done and its entry written. Applying it twice changes nothing more. */
function record(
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

/** The same, for a landing that reached the branch and was then cut off. */
export function recordIn(planFiles: PlanFiles, job: StoryJob, claim: Claim): PlanFiles {
  const story = storyOf(job, planFiles);
  return story ? record(planFiles, job, story, claim) : planFiles;
}

export async function land(
  services: Services,
  job: StoryJob,
  candidate: Candidate,
  signal: AbortSignal,
): Promise<LandOutcome> {
  for (;;) {
    const opened = await pickUp(services, job, signal, candidate);
    if (opened.kind !== 'open') return { ...opened, work: job.work };
    const landing = { ...opened.context, ...candidate };
    const refusal = await stillPasses(landing);
    const outcome = refusal ? (job.work ? withOthers(refusal) : refusal) : await commitWithPlan(landing);
    if (outcome?.kind === 'landed') return outcome;
    if (outcome)
      return { ...(signal.aborted ? { kind: 'interrupted' } : outcome), work: await landing.workspace.putDown(job) };
  }
}

/** Undefined where the branch moved or the plan was saved at the last moment, so that the landing has to start over. */
async function commitWithPlan(landing: Landing): Promise<LandOutcome | undefined> {
  const { services, workspace, job, story, claim, planFiles } = landing;
  const { autoCommit, detectGates, source } = job.settings;
  const recorded = record(planFiles, job, story, claim);
  await workspace.guard.beforeAgent({ role: 'land', job }, planFiles);
  try {
    workspace.planFiles.write(recorded, rawOf(planFiles));
  } catch (error) {
    if (!(error instanceof ChangedMeanwhile)) throw error;
    workspace.guard.endTurn();
    return undefined;
  }

  const isWorthCommit = source !== 'prompt' || landing.evidence.files > 0;
  // After a fault the turn stays open: only recovery can tell whether the commit was made.
  const made = autoCommit && isWorthCommit ? await commit(landing, recorded) : NO_COMMIT;
  const { areShared } = workspace.planFiles;
  if (areShared) await guardPlanFromHooks({ ...landing, planFiles: recorded });
  if (made?.kind !== 'landed') {
    await undoRecord(workspace, services.parsePlan, { story, before: planFiles, after: recorded });
    workspace.guard.endTurn();
    return made;
  }

  const recordNow = (current: PlanFiles) => record(current, job, story, claim);
  const committed = areShared ? recorded : await planFilesAfterHooks(landing, recorded);
  await services.planStore.update(
    (current) => (current === planFiles ? committed : recordNow(current)),
    undefined,
    rawOf(recorded),
  );
  // The user may have saved a version that they opened before the story was marked.
  if (areShared) await services.planStore.update((current) => ({ ...current, plan: recordNow(current).plan }));
  const gates = detectGates ? services.detectGates(workspace.root) : undefined;
  const hasChanged = (await workspace.snapshot()).content() !== landing.content || undefined;
  await workspace.close(job);
  return {
    kind: 'landed',
    commit: made.commit,
    complete: claim.complete,
    evidence: landing.evidence,
    gates,
    hasChanged,
  };
}

/** A hook may have reformatted them. */
async function planFilesAfterHooks({ services, workspace }: Landing, recorded: PlanFiles): Promise<PlanFiles> {
  const files = workspace.planFiles.read();
  const { plan } = recorded;
  const reread =
    plan && files.plan && !sameBytes(plan.bytes, files.plan)
      ? await services.parsePlan(plan.file, files.plan, plan.list).catch(() => plan)
      : plan;
  return { plan: reread, progress: files.progress ?? recorded.progress };
}

function wordingsOf({ services, job, story, evidence }: Landing, recent: readonly string[]): Wordings {
  const { run, sources, settings, spent = { attempts: 0, ms: 0 } } = job;
  const body = { planFile: settings.planFile, spent: { ...spent, attempts: spent.attempts + 1 }, mask: services.mask };
  const isForeign = sources.some(({ id }) => id === story.id);
  // A subject may be cut short, and half a secret is no longer known for one.
  const named = { ...story, title: services.mask(story.title) };
  return storyWordings(named, evidence, { run, isForeign, body }, { recent, template: settings.commitTemplate });
}

/**
 * A hook gets a second go where it has mended files and refused, or has changed what the message must say. One that
 * refuses the message gets another wording.
 */
async function commit(landing: Landing, recorded: PlanFiles): Promise<typeof NO_COMMIT | Refusal | undefined> {
  const { workspace, job, signal } = landing;
  const recent = await workspace.recentSubjects();
  let choice: Choice | undefined;
  const messageNow = () => messageAt(wordingsOf(landing, recent), choice ?? FIRST_CHOICE);
  async function verifyHooksChange(rounds?: number) {
    const changed = { ...landing, planFiles: recorded };
    const refusal = await verifyAgain(changed, { rounds });
    landing.evidence = changed.evidence;
    return refusal && since('after a commit hook changed the work', refusal);
  }

  for (let tries = 0; ; ) {
    const [message, { tree }] = [messageNow(), await workspace.snapshot()];
    let refusal: Refusal | undefined;
    async function acceptsChange() {
      // The commit is made, so no gate may change it any more.
      refusal = await verifyHooksChange(1);
      return !refusal && messageNow() === message;
    }
    const made = await workspace.commit({ message, job, signal, acceptsChange });
    if (made.kind === 'overtaken') return undefined;
    if (made.kind === 'landed') return made;
    const hasChanged = made.kind === 'taken-back' || (await workspace.snapshot()).tree !== tree;
    if (refusal) return refusal;
    if (!choice && !hasChanged && !signal.aborted) {
      choice = await otherWording(landing, wordingsOf(landing, recent));
      if (choice) continue;
    }
    if (++tries > 1 || !hasChanged || signal.aborted) return { kind: 'failed', failure: hookFailure(made) };
    refusal = made.kind === 'refused' ? await verifyHooksChange() : undefined;
    if (refusal) return refusal;
  }
}

function hookFailure(made: Committed): Failure {
  if (made.kind !== 'refused') return { cause: 'hook', reason: 'a commit hook changes the work each time' };
  const reason = `a commit hook refused it: ${clip(oneLine(made.output.trim().split('\n').at(-1) ?? ''), 200)}`;
  return { cause: 'hook', reason, detail: made.output };
}
