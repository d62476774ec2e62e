import { gitOf, type Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import { clip, oneLine } from '../../core/text.ts';
import { createDraft, findGh, type NewPullRequest, readBody, writeBody } from '../../forges/github.ts';
import { mask, maskData } from '../../sys/secrets/mask.ts';
import { learnSecrets } from '../secrets.ts';
import { report as reportOf } from '../views/report.ts';
import { bodyOf, ofPullRequest, refreshedBody } from './body.ts';
import { planPush, push, type Target } from './push.ts';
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
export interface Proposal extends NewPullRequest, Target {}

export interface PullRequest {
  url: string;
  /** `kept`: one was open already, and its body has no report of Ralph's to replace. */
  outcome: 'created' | 'updated' | 'kept';
}

function repositoryOf(project: Project) {
  const git = gitOf(project);
  if (git) return git;
  throw new RalphError('repository', `${project.root} is not in a git repository, so there is no branch to push.`, {
    next: 'Run it in a checkout, or name a project with -p.',
  });
}

/** Changes nothing, and does not use the network. */
export async function propose(project: Project, options: PullRequestOptions): Promise<Proposal> {
  const { prd, remote, base, title, dryRun } = options;
  const git = repositoryOf(project);
  await learnSecrets(project);
  const report = ofPullRequest(maskData(await reportOf(project, { prd, base }), true));
  const target = await planPush(git, { branch: report.branch, remote, base, dryRun });
  const wording = oneLine(mask(title ?? '')) || oneLine(titleOf(report, target.branch)) || target.branch;
  return { ...target, base, title: clip(wording, LONGEST_TITLE), body: bodyOf(report) };
}

/** Pushes the branch and opens a draft for it. Where one is open, brings the report in it up to date. */
export async function publish(project: Project, proposal: Proposal): Promise<PullRequest> {
  const gh = findGh(project.root);
  await push(repositoryOf(project), proposal);
  const { url, existed } = await createDraft(gh, proposal);
  if (!existed) return { url, outcome: 'created' };
  const body = refreshedBody(await readBody(gh, url), proposal.body);
  if (body === undefined) return { url, outcome: 'kept' };
  await writeBody(gh, url, body);
  return { url, outcome: 'updated' };
}
