import type { Project } from '../../config/project.ts';
import { clip, oneLine, shellQuote } from '../../core/text.ts';
import type { Pull } from '../../forges/forge.ts';
import { mask, maskData } from '../../sys/secrets/mask.ts';
import { type Connection, connect, refuse, repositoryOf } from '../forge/connect.ts';
import { type Patience, patiently } from '../forge/patience.ts';
import { push } from '../forge/transfer.ts';
import { learnSecrets } from '../secrets.ts';
import { reportedView, reportOf } from '../views/report.ts';
import { bodyOf, closingLines, draftMark, ofPullRequest, refreshedBody } from './body.ts';
import { endedPull } from './ended.ts';
import { refuseBase, requireNewCommits, type Target, targetOf } from './target.ts';
import { titleOf } from './title.ts';

const LONGEST_TITLE = 120;

export interface PullRequestOptions {
  prd?: string;
  remote?: string;
  /** Default: the repository's default branch. */
  base?: string;
  title?: string;
  dryRun?: boolean;
}

/** What `ralph pr` is about to publish. */
export interface Proposal extends Target {
  base?: string;
  title: string;
  /** No story is left to do. */
  isFinished: boolean;
  /** For the repository that gets it, where that is known. */
  body(repo?: string, mark?: string): string;
}

export interface PullRequest {
  url: string;
  /** `kept`: one was open already, and its body has no report of Ralph's to replace. */
  outcome: 'created' | 'updated' | 'kept';
  isDraft: boolean;
}

/** Changes nothing, and does not use the network. `branch` is for a caller that has settled on one. */
export async function describe(project: Project, options: PullRequestOptions, branch?: string): Promise<Proposal> {
  const { prd, remote, base, title, dryRun } = options;
  const git = repositoryOf(project);
  await learnSecrets(project);
  const reported = await reportedView(project, { prd, base, branch });
  const report = ofPullRequest(maskData(await reportOf(project, reported), true));
  const target = await targetOf(git, { branch: report.branch, remote, base, dryRun });
  const wording = oneLine(mask(title ?? '')) || oneLine(titleOf(report, target.branch)) || target.branch;
  const body = (repo?: string, mark?: string) => bodyOf(report, closingLines(reported.work.stories, repo), mark);
  // A task or a fix that has failed belongs to no plan.
  const isFinished = !reported.work.stories.some((one) => one.plan && one.state === 'open' && !one.skipped);
  return { ...target, base, title: clip(wording, LONGEST_TITLE), isFinished, body };
}

/** The same, and it refuses a branch that has nothing to propose. */
export async function propose(project: Project, options: PullRequestOptions): Promise<Proposal> {
  const proposal = await describe(project, options);
  await requireNewCommits(repositoryOf(project), proposal, options.base);
  return proposal;
}

/** Brings the report in the body up to date, and takes Ralph's own `WIP:` off finished work. False where it has none. */
export async function refresh({ forge }: Connection, pull: Pull, proposal: Proposal): Promise<boolean> {
  const mark = draftMark(pull.title);
  const isOwnDraft = pull.body.includes(mark);
  const title = isOwnDraft && proposal.isFinished ? pull.title.replace(/^WIP: /, '') : undefined;
  const body = refreshedBody(pull.body, proposal.body(forge.repo, isOwnDraft && !title ? mark : undefined));
  if (body !== undefined && body !== pull.body) await forge.edit(pull.number, { title, body });
  return body !== undefined;
}

/** Pushes the branch, and opens a pull request for it unless one is open. It is safe to repeat. */
export async function pushAndOpen(connection: Connection, proposal: Proposal) {
  const { forge, defaultBranch } = connection;
  const { branch, title, isFinished, base = defaultBranch } = proposal;
  const head = { repo: connection.head.repo, branch };
  refuseBase(branch, [defaultBranch]);
  await forge.requireAccess('pulls');
  const ended = await endedPull(connection, branch);
  if (ended?.state === 'merged' && ended.base === base)
    throw refuse(
      `${branch} is merged already: ${ended.url}`,
      `Go on with \`git switch ${shellQuote(base)} && git pull\`.`,
    );
  await push(connection, branch);
  const open = await forge.findPull(head, 'open');
  if (open) return { pull: open, outcome: (await refresh(connection, open, proposal)) ? 'updated' : 'kept' } as const;
  const shown = forge.titleFor(proposal);
  const body = proposal.body(forge.repo, shown === title ? undefined : draftMark(shown));
  const pull = await forge.createPull({ head, base, title, isFinished, body });
  return { pull, outcome: 'created' } as const;
}

export async function publish(project: Project, proposal: Proposal, patience: Patience = {}): Promise<PullRequest> {
  const connection = await patiently(() => connect(project, proposal.remote), patience);
  const { pull, outcome } = await patiently(() => pushAndOpen(connection, proposal), patience);
  const { unusedParent, forge } = connection;
  if (unusedParent && outcome === 'created')
    patience.warn?.(
      `It is in your fork ${forge.repo}. To propose to ${unusedParent}, add that as the remote upstream.`,
    );
  return { url: pull.url, outcome, isDraft: pull.isDraft };
}
