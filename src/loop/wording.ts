// Finds a commit message that the project's hooks accept. No agent can mend Ralph's wording.
import type { Wordings } from '../core/commit-message.ts';
import { RalphError } from '../core/errors.ts';
import type { StoryJob } from '../core/job.ts';
import type { Workspace } from './ports.ts';

/** A place in the wordings. */
export type Choice = [subject: number, form: number];

export const FIRST_CHOICE: Choice = [0, 0];

export const messageAt = (wordings: Wordings, [subject, form]: Choice): string => wordings[subject]?.[form] ?? '';

interface Asking {
  workspace: Pick<Workspace, 'refusalOfMessage'>;
  job: StoryJob;
  signal: AbortSignal;
}

/** After a refused commit: another wording, or none where the hooks have nothing against the first. */
export async function otherWording(
  { workspace, job, signal }: Asking,
  wordings: Wordings,
): Promise<Choice | undefined> {
  const refusalAt = (choice: Choice) =>
    workspace.refusalOfMessage({ message: messageAt(wordings, choice), job, signal });
  const refusal = await refusalAt(FIRST_CHOICE);
  if (refusal === undefined) return undefined;
  const forms = wordings[0]?.length ?? 0;
  // A subject is tried with a short body, which some hooks demand, and then with none.
  for (const plain of [forms - 2, forms - 1]) {
    for (const subject of wordings.keys()) {
      if (signal.aborted) return undefined;
      if ((await refusalAt([subject, plain])) !== undefined) continue;
      for (let form = subject === 0 ? 1 : 0; form < plain; form++)
        if ((await refusalAt([subject, form])) === undefined) return [subject, form];
      return [subject, plain];
    }
  }
  if (signal.aborted) return undefined;
  throw new RalphError('config', `A commit hook refuses every message that Ralph can write:\n${refusal}`, {
    next: 'Set `commit_template` in the config to a message that it accepts, such as "feat(shop): {title}", and try again. The work so far is kept.',
  });
}
