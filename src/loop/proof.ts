import { isGreen } from '../core/gate.ts';
import type { AttemptJob } from '../core/job.ts';
import { failureOf } from '../core/judge.ts';
import type { Claim, Evidence } from '../core/outcome.ts';
import { findingsOn } from '../core/proof.ts';
import { lookAtWork } from './browser.ts';
import { copiesOf } from './copies.ts';
import { grantsIn, type StoryContext } from './story-context.ts';

/** The evidence, with its proof and what follows from that. */
export async function withProof(
  context: StoryContext<AttemptJob>,
  claim: Claim,
  evidence: Evidence,
): Promise<Evidence> {
  const { services, workspace, job, story, signal } = context;
  const { proof: mode = 'off', testGlobs } = job.settings;
  if (mode === 'off') return evidence;
  services.emit({ type: 'proof-started', story: job.story, claim });
  const seen = await lookAtWork(context, claim, String(job.iteration));
  const findings = [...evidence.findings, ...(seen?.findings ?? [])];
  if (failureOf(findings)) return { ...evidence, findings };
  const [snapshot, checks] = [await workspace.snapshot(), await services.checks()];
  const { base, work } = snapshot;
  // A gate's own script is no behaviour of the product, and its change is flagged anyway.
  const { allowed, named } = checks.listGateFiles({ ...snapshot, job, grants: grantsIn(context) });
  const paths = snapshot.paths.filter((path) => !allowed.includes(path) && !named.includes(path));
  const proof = await checks.prove({
    ...{ base, work, paths, testGlobs, seen, signal },
    criteria: story.criteria,
    citations: claim.citations ?? [],
    isRefactoring: claim.isRefactoring ?? false,
    gates: evidence.gates.filter(isGreen),
    roundMs: evidence.gates.reduce((sum, { ms }) => sum + ms, 0),
    withCopy: copiesOf(context),
    onProgress() {},
  });
  if (!signal.aborted) services.emit({ type: 'proof-ended', story: job.story, proof });
  return {
    ...evidence,
    proof,
    browserChecks: seen?.evidence,
    earlierChecks: seen?.earlierChecks,
    findings: [...findings, ...findingsOn(proof, mode === 'require')],
  };
}
