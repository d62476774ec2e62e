// Gathers the evidence for the work that is in the workspace.
import type { FileEdit, GateResult, Weakening } from '../core/gate.ts';
import { stillFlaky, vouches } from '../core/judge.ts';
import type { Claim, Doubt, Evidence, Failure } from '../core/outcome.ts';
import { type Desk, gatesOf } from './desk.ts';
import { isNamed, testsOfGates } from './gate-files.ts';
import { type Gated, runGates } from './gates.ts';
import { type Guarded, guardFiles } from './guard-files.ts';

const MOST_NAMED = 20;

async function gateOnce(desk: Desk): Promise<Gated & { rewrote: boolean }> {
  const since = desk.shop.now();
  const gates = gatesOf(desk);
  const gated = await runGates(desk, gates);
  const rewrote = gates.length > 0 && (await desk.workspace.sweep(since, (path) => isNamed(desk, path)));
  return { ...gated, rewrote };
}

/** A gate may change tracked files, as a formatter does. What lands must be what passed, so they then run again. */
export async function gate(desk: Desk): Promise<Gated> {
  const gated = await gateOnce(desk);
  if (gated.failure || desk.signal.aborted || !gated.rewrote) return gated;
  const { failure } = await guardFiles(desk);
  if (failure) return { ...gated, failure };
  const again = await gateOnce(desk);
  return { ...again, results: stillFlaky(gated.results, again.results) };
}

export const withoutOutput = (results: GateResult[]): GateResult[] =>
  results.map((result) => ({ ...result, output: undefined }));

async function weakenings(desk: Desk): Promise<Weakening[]> {
  const { shop, workspace, job } = desk;
  const globs = [...job.settings.testGlobs, ...(await testsOfGates(desk))];
  const edits: FileEdit[] = [];
  for (const path of workspace.work.paths.filter((one) => shop.isTestPath(one, globs))) {
    edits.push({ path, before: await workspace.original(path), after: workspace.read(path) });
  }
  return edits.length > 0 ? shop.findWeakenings(edits, globs, await workspace.originalPaths()) : [];
}

export async function verify(
  desk: Desk,
  { gateFiles, needsReview }: Guarded,
  { engine, unnamed }: Claim,
): Promise<{ evidence: Evidence; failure?: Failure }> {
  const gatedAt = desk.shop.now();
  const { results, failure, lost } = await gate(desk);
  const { paths, dirty } = desk.workspace.work;
  const weakened = failure ? [] : [...(await weakenings(desk)), ...lost];
  const ignored = desk.workspace.stowaways(gatedAt);
  // For a loop without a plan, the user has said what counts as finished.
  const hasStory = desk.job.settings.source !== 'prompt';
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
