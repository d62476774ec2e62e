import { type PullRequest, type PullRequestOptions, propose, publish } from '../../app/pr/index.ts';
import { usageError } from '../../core/errors.ts';
import type { RunOptions } from '../../core/settings.ts';
import { printable } from '../../core/text.ts';
import { printText } from '../../tui/output.ts';
import { type Handler, printJson } from '../context.ts';
import { rejoined } from '../rejoin.ts';

const OUTCOMES: Record<PullRequest['outcome'], string> = {
  created: 'Opened a pull request:',
  updated: 'Updated the report in its pull request:',
  kept: 'Its pull request was open already, and the text is left as it is:',
};

type Flags = PullRequestOptions &
  RunOptions & { follow?: boolean; once?: boolean; interval?: number; detach?: boolean };

export const pr: Handler<Flags> = async (invocation) => {
  const { flags, json, project } = invocation;
  const { prd, base, remote: asked, title: wording, dryRun, follow, once, interval, detach, ...run } = flags;
  const options = { prd, base, remote: asked, title: wording, dryRun };
  const opened = await rejoined(project());
  if ((follow || once) && !dryRun)
    return (await import('./follow.ts')).followPull(opened, { ...options, once, interval, detach, run }, invocation);
  if (!dryRun && (detach || interval || Object.keys(run).length > 0))
    throw usageError('Those options are for following a pull request.', 'Add --follow or --once, or leave them out.');
  const proposal = await propose(opened, options);
  const { branch, remote, title } = proposal;
  if (dryRun) {
    const body = proposal.body();
    if (json) return printJson({ branch, remote, title, body });
    const later = proposal.lacksRemote ? ` once you have added it (git remote add ${remote} URL)` : '';
    return printText(`Would push ${branch} to ${remote}${later}, and open this as a draft:\n\n${title}\n\n${body}`);
  }
  const { url, outcome, isDraft } = await publish(opened, proposal, {
    warn: (text) => process.stderr.write(printable(`${text}\n`)),
  });
  const said = outcome === 'created' && isDraft ? 'Opened a draft pull request:' : OUTCOMES[outcome];
  if (json) printJson({ branch, remote, url, outcome });
  else printText(`Pushed ${branch} to ${remote}.\n${said}\n${url}`);
};
