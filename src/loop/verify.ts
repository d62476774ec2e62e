// Guards, gates and checks, on the work that is in the workspace.
import type { CheckInput, Snapshot } from '../core/check.ts';
import type { Finding } from '../core/finding.ts';
import { type GateResult, gatesBeyond, isTestGate } from '../core/gate.ts';
import { isLogOrCache, isObjectFile, mayBeNeeded } from '../core/generated.ts';
import type { QueueJob, StoryJob } from '../core/job.ts';
import { failureOf, stillFlaky } from '../core/judge.ts';
import type { LeftOut } from '../core/left-out.ts';
import type { Claim, Evidence, Failure } from '../core/outcome.ts';
import { namesFile } from '../core/permission.ts';
import { listOf } from '../core/text.ts';
import { redOn } from './fresh-clone.ts';
import { type Gated, gatesFor, nameOfFiles, reportsOf, runGates } from './gates.ts';
import { grantsIn, type StoryContext, tell } from './story-context.ts';

/** Enough for a gate that changes what another one has changed. */
const MOST_ROUNDS = 3;

export type Verified = { evidence: Evidence; failure?: undefined } | { evidence?: undefined; failure: Failure };

/** The agent may have worked on another machine. */
function withEarlier({ leftOut, changed }: Snapshot, job: StoryJob & Partial<QueueJob>): LeftOut[] {
  const isKnown = (path: string) => changed.has(path) || leftOut.some((file) => file.path === path);
  return [...leftOut, ...(job.handover?.leftOut ?? []).filter(({ path }) => !isKnown(path))];
}

async function inputOf(context: StoryContext): Promise<CheckInput> {
  const { workspace, job, story, planFiles } = context;
  const snapshot = await workspace.snapshot();
  const leftOut = withEarlier(snapshot, job);
  return { ...snapshot, leftOut, job, story, plan: planFiles.plan, grants: grantsIn(context) };
}

/** Runs the guards, and puts back the files that they name. */
export async function guard(context: StoryContext): Promise<Finding[]> {
  const { services, workspace } = context;
  const found = await (await services.checks()).runGuards(await inputOf(context));
  const repairs = found.flatMap(({ repair }) => repair ?? []);
  if (repairs.length > 0) {
    const saved = await workspace.guard.putBack(repairs);
    tell(context, { text: `put back ${listOf(repairs.map(({ path }) => path))}`, saved });
  }
  return found.map(({ repair, ...finding }) => finding);
}

/** Make builds on what the last build has left, and some makefiles trip over that. */
const isMakeBuild = (result?: GateResult) =>
  result?.status === 'fail' && /^g?make(?: |$)/.test(result.command) && !isTestGate(result) && !result.ofStory;

async function gate(context: StoryContext, { work, tree, changed }: Snapshot): Promise<Gated> {
  const { services, workspace, job, signal } = context;
  const { texts, verify } = grantsIn(context);
  const found = job.settings.detectGates ? services.detectGates(workspace.root) : [];
  const brought = gatesBeyond([...job.gates, ...(job.leftOutGates ?? []), ...verify], found).map((one) => ({
    ...one,
    isNew: true,
  }));
  const gates = [...gatesFor(context, [...changed]), ...brought, ...verify];
  if (gates.length === 0) return { results: [] };
  const commands = gates.map(({ command }) => command);
  const isWanted = (path: string) => namesFile(texts, path, commands);
  const runIn = (local?: string[]) =>
    workspace.withTree(work.commit, { job, signal, isWanted, local }, (folder) =>
      runGates({ services, job, signal, folder }, gates, tree),
    );
  const gated = await runIn();
  const last = gated.results.at(-1);
  if (!gated.failure || signal.aborted || !isMakeBuild(last)) return gated;
  if (!(await workspace.localFiles()).ignored.some(isObjectFile)) return gated;
  const text = `An earlier build's files may be in the way of ${last?.name}, so it runs once more on a clean checkout.`;
  services.emit({ type: 'notice', level: 'info', text });
  const clean = await runIn([]);
  return clean.failure ? gated : clean;
}

/**
 * The evidence is about a commit that the gates were started on. Where they change it, as a formatter does, they get
 * the changed one in another round. What they change in the last round, or for a second time, is put back.
 */
export async function verify(context: StoryContext, claim: Claim, rounds = MOST_ROUNDS): Promise<Verified> {
  const { services, workspace, job, signal } = context;
  const [rewritten, byGates] = [new Set<string>(), [] as string[]];
  let [guarded, results]: [Finding[], GateResult[]] = [await guard(context), []];
  for (let round = 1; !failureOf(guarded); round++) {
    const before = await workspace.snapshot();
    const gated = await gate(context, before);
    results = stillFlaky(results, gated.results);
    // Gates run the agent's code, which may do all that the agent may not.
    guarded = await guard(context);
    if (gated.failure) return { failure: failureOf(guarded) ?? gated.failure };
    const changed = await (await workspace.snapshot()).changedSince(before);
    if (changed.length === 0 || signal.aborted) break;
    if (round === rounds || changed.every((path) => rewritten.has(path))) {
      const saved = await workspace.guard.putBack(
        changed.map((path) => ({ path })),
        before.work.commit,
      );
      tell(context, { text: `put back ${listOf(changed)}, which the gates change each time`, saved });
      break;
    }
    for (const path of changed) rewritten.add(path);
    byGates.push(...changed.filter((path) => !before.changed.has(path)));
  }
  const failure = failureOf(guarded);
  if (failure) return { failure };

  const input = await inputOf(context);
  const gates = results.map((result) => ({ ...result, output: undefined }));
  const local = await workspace.localFiles();
  const checked = await (await services.checks()).runChecks({
    ...input,
    claim,
    gates,
    local,
    redOn: (...args) => redOn(context, ...args),
    reportsOf: (result) => reportsOf({ services, job }, result),
  });
  const findings = [...guarded, ...checked];
  const unseen = [...local.uncommitted, ...local.ignored, ...input.leftOut.map(({ path }) => path)];
  const couldMatter =
    gates.length > 0 &&
    unseen.some((path) => (!isLogOrCache(path) || mayBeNeeded(path)) && !path.startsWith('.ralph/'));
  const { dirty, paths } = input;
  return {
    evidence: {
      gates,
      findings,
      dirty,
      local: couldMatter,
      gatedOn: nameOfFiles(context, input, local),
      ...(byGates.length > 0 && job.settings.slots > 1 && { byGates }),
      files: paths.length,
      engine: claim.engine,
      ...claim.remarks,
    },
  };
}
