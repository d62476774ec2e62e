// Gathers the evidence for the work that is in the workspace.
import type { FileEdit, GateResult, Weakening } from '../core/gate.ts';
import { stillFlaky, vouches } from '../core/judge.ts';
import type { Claim, Doubt, Evidence, Failure } from '../core/outcome.ts';
import { isNamed, testsOfGates } from './gate-files.ts';
import { type Gated, runGates } from './gates.ts';
import { type Guarded, guardFiles } from './guard-files.ts';
import { gatesOf, type StoryContext } from './story-context.ts';

const MOST_NAMED = 20;

async function gateOnce(context: StoryContext): Promise<Gated & { rewrote: boolean }> {
  const since = context.services.now();
  const gates = gatesOf(context);
  const gated = await runGates(context, gates);
  const rewrote = gates.length > 0 && (await context.workspace.sweep(since, (path) => isNamed(context, path)));
  return { ...gated, rewrote };
}

/** A gate may change tracked files, as a formatter does. What lands must be what passed, so they then run again. */
export async function gate(context: StoryContext): Promise<Gated> {
  const gated = await gateOnce(context);
  if (gated.failure || context.signal.aborted || !gated.rewrote) return gated;
  const { failure } = await guardFiles(context);
  if (failure) return { ...gated, failure };
  const again = await gateOnce(context);
  return { ...again, results: stillFlaky(gated.results, again.results) };
}

export const withoutOutput = (results: GateResult[]): GateResult[] =>
  results.map((result) => ({ ...result, output: undefined }));

async function weakenings(context: StoryContext): Promise<Weakening[]> {
  const { services, workspace, job } = context;
  const globs = [...job.settings.testGlobs, ...(await testsOfGates(context))];
  const edits: FileEdit[] = [];
  for (const path of workspace.work.paths.filter((one) => services.isTestPath(one, globs))) {
    edits.push({ path, before: await workspace.original(path), after: workspace.read(path) });
  }
  return edits.length > 0 ? services.findWeakenings(edits, globs, await workspace.originalPaths()) : [];
}

export async function verify(
  context: StoryContext,
  { gateFiles, needsReview }: Guarded,
  { engine, unnamed }: Claim,
): Promise<{ evidence: Evidence; failure?: Failure }> {
  const gatedAt = context.services.now();
  const { results, failure, lost } = await gate(context);
  const { paths, dirty } = context.workspace.work;
  const weakened = failure ? [] : [...(await weakenings(context)), ...lost];
  const ignored = context.workspace.ignoredSources(gatedAt);
  // For a loop without a plan, the user has said what counts as finished.
  const hasStory = context.job.settings.source !== 'prompt';
  const doubts: (Doubt | false)[] = [
    hasStory && !results.some(vouches) && 'no-gate',
    hasStory && paths.length === 0 && 'no-change',
    weakened.length > 0 && 'tests-weakened',
    needsReview && 'gate-changed',
    ignored.length > 0 && 'files-ignored',
    unnamed === true && 'story-unnamed',
  ];
  const gates = withoutOutput(results);
  const evidence = {
    gates,
    doubts: doubts.filter((doubt) => doubt !== false),
    weakened,
    gateFiles,
    ignored: ignored.length > 0 ? ignored.slice(0, MOST_NAMED) : undefined,
    dirty,
    files: paths.length,
    engine,
  };
  return { evidence, failure };
}
