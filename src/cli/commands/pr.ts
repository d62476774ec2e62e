import { type PullRequest, type PullRequestOptions, propose, publish } from '../../app/pr/index.ts';
import { printText } from '../../tui/output.ts';
import { type Handler, printJson } from '../context.ts';
import { rejoined } from '../rejoin.ts';

const OUTCOMES: Record<PullRequest['outcome'], string> = {
  created: 'Opened a draft pull request:',
  updated: 'Updated the report in its pull request:',
  kept: 'Its pull request was open already, and the text is left as it is:',
};

export const pr: Handler<PullRequestOptions> = async ({ flags, json, project }) => {
  const opened = await rejoined(project());
  const proposal = await propose(opened, flags);
  const { branch, remote, title, body } = proposal;
  if (flags.dryRun) {
    if (json) return printJson({ branch, remote, title, body });
    const once = proposal.lacksRemote ? ` once you have added it (git remote add ${remote} URL)` : '';
    return printText(`Would push ${branch} to ${remote}${once}, and open this as a draft:\n\n${title}\n\n${body}`);
  }
  const { url, outcome } = await publish(opened, proposal);
  if (json) printJson({ branch, remote, url, outcome });
  else printText(`Pushed ${branch} to ${remote}.\n${OUTCOMES[outcome]}\n${url}`);
};
