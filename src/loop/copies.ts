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
  ({ services, workspace, job, signal }: Copying, commit: string): ProofInput['withCopy'] =>
  async (isInstalled, use) => {
    const options = { job, signal, local: (await workspace.localFiles()).ignored, borrows: !isInstalled };
    const log = services.logFile(`${job.sequence}-${job.story ?? 'app'}-proof`);
    return workspace.withTree(commit, options, ({ root, runGate }) =>
      use({ root, run: ({ name, command }, how) => runGate({ name, command }, log, how) }),
    );
  };
