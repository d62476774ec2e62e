// Copies of a commit, for the checks that run its code in ways of their own.
import type { ProofInput } from '../core/check.ts';
import type { OpenJob, Services, Workspace } from './ports.ts';

interface Copying {
  services: Pick<Services, 'logFile'>;
  workspace: Workspace;
  job: OpenJob;
  signal: AbortSignal;
}

/** Code is only ever broken in a spare worktree, so neither a kill nor an edit of the user's can meet it. */
export const copiesOf =
  ({ services, workspace, job, signal }: Copying): ProofInput['withCopy'] =>
  async (commit, isInstalled, use) => {
    const options = { job, signal, local: (await workspace.localFiles()).ignored, borrows: !isInstalled };
    const log = services.logFile(`${job.sequence}-${job.story ?? 'app'}-proof`);
    return workspace.withTree(commit, options, ({ root, runGate, bearsCompany }) =>
      use({
        root,
        async run({ name, command }, how) {
          const gate = { name, command };
          const first = await runGate(gate, log, how);
          // A port that is taken proves nothing. But most trials are meant to be red, and one alone holds up every gate.
          const isInDoubt = first.hadCompany && first.status === 'fail' && !bearsCompany(gate) && !signal.aborted;
          return isInDoubt ? runGate(gate, log, { ...how, retryOf: first }) : first;
        },
      }),
    );
  };
