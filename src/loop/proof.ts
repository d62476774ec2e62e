// Tests a story's evidence, once its gates are green.
import type { ProofInput } from '../core/check.ts';
import { isGreen } from '../core/gate.ts';
import type { Claim, Evidence } from '../core/outcome.ts';
import { findingsOn } from '../core/proof.ts';
import type { OpenJob, Services, Workspace } from './ports.ts';
import type { StoryContext } from './story-context.ts';

interface Copying {
  services: Pick<Services, 'logFile'>;
  workspace: Workspace;
  job: OpenJob;
  signal: AbortSignal;
}

/** Code is only ever broken in a spare worktree, so neither a kill nor an edit of the user's can meet it. */
export const copiesOf =
  ({ services, workspace, job, signal }: Copying, commit: string): ProofInput['withCopy'] =>
  async (isInstalled, use) => {
    const options = { job, signal, local: (await workspace.localFiles()).ignored, borrows: !isInstalled };
    const log = services.logFile(`${job.sequence}-${job.story}-proof`);
    return workspace.withTree(commit, options, ({ root, runGate }) =>
      use({ root, run: ({ name, command }, how) => runGate({ name, command }, log, how) }),
    );
  };

/** The evidence, with its proof and what follows from that. */
export async function withProof(context: StoryContext, claim: Claim, evidence: Evidence): Promise<Evidence> {
  const { services, workspace, job, story, signal } = context;
  const { proof: mode = 'off', testGlobs } = job.settings;
  if (mode === 'off') return evidence;
  services.emit({ type: 'proof-started', story: job.story, claim });
  const { base, work, paths } = await workspace.snapshot();
  const proof = await (await services.checks()).prove({
    ...{ base, work, paths, testGlobs, signal },
    criteria: story.criteria,
    citations: claim.citations ?? [],
    isRefactoring: claim.isRefactoring ?? false,
    gates: evidence.gates.filter(isGreen),
    roundMs: evidence.gates.reduce((sum, { ms }) => sum + ms, 0),
    withCopy: copiesOf(context, work.commit),
    onProgress() {},
  });
  if (!signal.aborted) services.emit({ type: 'proof-ended', story: job.story, proof });
  return { ...evidence, proof, findings: [...evidence.findings, ...findingsOn(proof, mode === 'require')] };
}
