import { type PullRequest, type PullRequestOptions, propose, publish } from '../../app/pr/index.ts';
import { printable } from '../../core/text.ts';
import { type Handler, printJson } from '../context.ts';
import { rejoined } from '../rejoin.ts';

const OUTCOMES: Record<PullRequest['outcome'], string> = {
  created: 'Opened a draft pull request:',
  updated: 'Updated the report in its pull request:',
  kept: 'Its pull request was open already, and the text is left as it is:',
};

export const pr: Handler<PullRequestOptions & { dryRun?: boolean }> = async ({ flags, json, project }) => {
  const say = (text: string) => json || process.stdout.write(printable(`${text}\n`));
  const opened = await rejoined(project());
  const proposal = await propose(opened, flags);
  const { branch, remote, title, body } = proposal;
  if (flags.dryRun) {
    say(`Would push ${branch} to ${remote}, and open this as a draft:\n\n${title}\n\n${body}`);
    if (json) printJson({ branch, remote, title, body });
    return;
  }
  const { url, outcome } = await publish(opened, proposal);
  say(`Pushed ${branch} to ${remote}.\n${OUTCOMES[outcome]}\n${url}`);
  if (json) printJson({ branch, remote, url, outcome });
};
