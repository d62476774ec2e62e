// GitHub, through `gh api`, which has the user's login.
import { RalphError, usageError } from '../core/errors.ts';
import { clip, oneLine } from '../core/text.ts';
import { exec } from '../sys/exec.ts';
import { parseJson } from '../sys/files.ts';
import { NO_FORGE_TOKENS } from '../sys/forge-tokens.ts';
import type { HttpResponse } from '../sys/http.ts';
import { which } from '../sys/which.ts';
import { isSameName } from './address.ts';
import {
  type Check,
  type Comment,
  type Forge,
  type Head,
  type Issue,
  type NewPull,
  Outage,
  type Thread,
} from './forge.ts';
import { type Call, Refusal, Rest, unless } from './rest.ts';
import { commentOf, pullOf, type RawPull, RestForge, type User, type Written } from './rest-forge.ts';

const PATIENCE_MS = 120_000;
const NOT_LOGGED_IN = 4;
/** Newer versions hold back a log with colours unless they get this flag, and older ones do not know it. */
const WITH_COLOURS = '--allow-escape-sequences';
const EDITS = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
}`;
const THREADS = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(last: 100) { nodes { isResolved comments(first: 1) { nodes { databaseId } } } }
  } }
}`;

interface LineComment extends Written {
  in_reply_to_id?: number;
  pull_request_review_id?: number | null;
  path: string;
  line?: number | null;
  original_line?: number | null;
  diff_hunk: string;
}

interface CheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  html_url?: string;
  app?: { slug: string } | null;
  output?: { title?: string | null; summary?: string | null; text?: string | null };
}

const isCloud = (hostname: string) => /^(?:github\.com|.+\.ghe\.com)$/.test(hostname);

/** gh would send an enterprise token to any host. `GH_HOST` says which one it is for. */
function tokenFor(hostname: string): string | undefined {
  const { GH_TOKEN, GITHUB_TOKEN, GH_HOST, GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN } = process.env;
  if (isCloud(hostname)) return GH_TOKEN || GITHUB_TOKEN || undefined;
  return (isSameName(GH_HOST, hostname) && (GH_ENTERPRISE_TOKEN || GITHUB_ENTERPRISE_TOKEN)) || undefined;
}

/** As far as this machine knows. It asks nobody. */
export async function isGitHub(hostname: string): Promise<boolean> {
  if (isCloud(hostname) || isSameName(process.env.GH_HOST, hostname)) return true;
  const gh = which('gh');
  if (!gh) return false;
  return (await exec(gh, ['auth', 'token', '--hostname', hostname], { env: NO_FORGE_TOKENS })).code === 0;
}

function responseIn(output: string): HttpResponse | undefined {
  const [whole, status, lines = ''] = /^HTTP\/[\d.]+ (\d+).*\r?\n((?:.+\r?\n)*?)\r?\n/.exec(output) ?? [];
  if (!whole) return undefined;
  const headers = [...lines.matchAll(/^([\w-]+): *(.*)/gm)].map(([, name = '', value]) => [name.toLowerCase(), value]);
  return { status: Number(status), headers: Object.fromEntries(headers), body: output.slice(whole.length) };
}

function restOf(hostname: string): Rest {
  const gh = which('gh');
  if (!gh) {
    throw usageError(
      'Ralph reaches GitHub through gh, which is not installed.',
      'Install it from https://cli.github.com, then run: gh auth login',
    );
  }
  const loginAdvice = `Log in with \`gh auth login --hostname ${hostname}\`. A token needs the scope repo, or write access to issues and pull requests.`;
  const env = {
    ...NO_FORGE_TOKENS,
    [isCloud(hostname) ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN']: tokenFor(hostname),
    ...{ GH_PROMPT_DISABLED: '1', GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined, GH_DEBUG: undefined },
  };
  const send = async (call: Call, ...more: string[]): Promise<HttpResponse> => {
    const { method, path, headers = {}, body } = call;
    const args = [
      ...['api', path, '--include', '--hostname', hostname, '--method', method, ...more],
      ...Object.entries(headers).flatMap(([name, value]) => ['--header', `${name}: ${value}`]),
      ...(body ? ['--input', '-'] : []),
    ];
    const { code, stdout, stderr } = await exec(gh, args, { env, input: body, timeoutMs: PATIENCE_MS });
    if (more.length === 0 && stderr.includes(WITH_COLOURS)) return send(call, WITH_COLOURS);
    const response = responseIn(stdout.toString('utf8'));
    // gh also fails where a whole answer lists GraphQL errors.
    if (response && (code === 0 || response.status >= 300 || parseJson(response.body))) return response;
    if (code === NOT_LOGGED_IN) throw usageError(`gh is not logged in to ${hostname}.`, loginAdvice);
    const why = clip(oneLine(stderr), 300) || 'it did not answer in time';
    if (code === -1 || response || /connect|dial |time|EOF|lookup|stream error/i.test(stderr))
      throw new Outage(`gh could not reach ${hostname}: ${why}`);
    throw new RalphError('failed', `gh failed: ${why}`, { next: 'Mend what gh names, and try again.' });
  };
  return new Rest({ name: hostname, loginAdvice, pageSize: 'per_page=100', send });
}

export class GitHub extends RestForge implements Forge {
  readonly token?: string;
  readonly accessAdvice = 'GitHub tells that only to a login that has write access itself.';

  constructor(hostname: string, repo: string) {
    super(restOf(hostname), hostname, repo);
    this.token = tokenFor(hostname);
  }

  /** Nothing else tells: a member or a collaborator may have only read access. */
  protected seemsToWrite = async () => undefined;

  /** For what only the GraphQL API tells. */
  async #query<T>(query: string, number: number): Promise<T | undefined> {
    const [owner, name] = this.repo.split('/');
    const request = { query, variables: { owner, name, number } };
    return (await this.rest.json<{ data?: { repository?: T } }>('graphql', 'POST', request).catch(unless(403, 404)))
      ?.data?.repository;
  }

  /** The first comment of each resolved thread. */
  async #resolved(number: number): Promise<(number | undefined)[]> {
    type Node = { isResolved: boolean; comments: { nodes: { databaseId: number }[] } };
    const found = await this.#query<{ pullRequest?: { reviewThreads: { nodes: Node[] } } }>(THREADS, number);
    const threads = found?.pullRequest?.reviewThreads.nodes ?? [];
    return threads.filter(({ isResolved }) => isResolved).map(({ comments }) => comments.nodes[0]?.databaseId);
  }

  async labelling({ number }: Issue, label: string) {
    type Event = { event: string; actor?: User | null; created_at: string; label?: { name: string } };
    const events = await this.rest.list<Event>(`${this.path}/issues/${number}/events`);
    const at = events.findLastIndex((one) => one.event === 'labeled' && isSameName(one.label?.name, label));
    const edited = (await this.#query<{ issue?: { lastEditedAt: string | null } }>(EDITS, number))?.issue?.lastEditedAt;
    const isAsItWas = edited === null || Date.parse(edited ?? '') < Date.parse(events[at]?.created_at ?? '');
    const isRenamed = events.slice(at + 1).some(({ event }) => event === 'renamed');
    return { by: events[at]?.actor?.login, mayHaveChanged: !isAsItWas || isRenamed };
  }

  blockers = (issue: Issue) => this.numbersIn(`${this.path}/issues/${issue.number}/dependencies/blocked_by`, issue);

  async comment(number: number, body: string, thread?: Thread): Promise<void> {
    if (thread)
      await this.rest.call('POST', `${this.path}/pulls/${number}/comments/${thread.address.first}/replies`, { body });
    else await this.converse(number, body);
  }

  async findPull({ repo, branch }: Head, state: 'open' | 'closed') {
    const head = encodeURIComponent(`${repo.split('/')[0]}:${branch}`);
    const all = await this.rest.list<RawPull>(`${this.path}/pulls?state=${state}&head=${head}`, { pages: 1 });
    const raw = all.find((one) => isSameName(one.head.repo?.full_name, repo));
    return raw && pullOf(raw);
  }

  titleFor = ({ title }: Pick<NewPull, 'title'>) => title;

  async createPull({ head: { repo, branch }, isFinished, ...rest }: NewPull) {
    // An organisation may own both repositories. And only a fork's own maintainer can let others push to it.
    const head = isSameName(repo, this.repo)
      ? { head: branch }
      : { head: `${repo.split('/')[0]}:${branch}`, head_repo: repo, maintainer_can_modify: false };
    const create = (draft: boolean) =>
      this.rest.json<RawPull>(`${this.path}/pulls`, 'POST', { ...rest, ...head, draft });
    return pullOf(
      await create(true).catch((error) => {
        if (error instanceof Refusal && /draft pull requests are not supported/i.test(error.message))
          return create(false);
        throw error;
      }),
    );
  }

  async reviews(number: number): Promise<Comment[]> {
    const reviews = await this.submittedReviews(number);
    const submitted = new Set(reviews.map(({ raw }) => raw.id));
    const all = await this.rest.list<LineComment>(`${this.path}/pulls/${number}/comments`);
    const resolved = all.length > 0 ? await this.#resolved(number) : [];
    const onLines = all
      .filter(({ pull_request_review_id: review }) => !review || submitted.has(review))
      .map((raw): Comment => {
        const { path, diff_hunk: hunk, in_reply_to_id: first = raw.id } = raw;
        const line = raw.line ?? raw.original_line ?? undefined;
        return {
          ...commentOf('line', raw),
          review: `review-${raw.pull_request_review_id}`,
          thread: { id: String(first), path, line, hunk, isResolved: resolved.includes(first), address: { first } },
        };
      });
    return [...reviews.map(({ text }) => text), ...onLines];
  }

  async checks(commit: string): Promise<Check[]> {
    const runs = await this.rest.list<CheckRun>(`${this.path}/commits/${commit}/check-runs`, { key: 'check_runs' });
    const jobLog = (id: number) =>
      this.rest.call('GET', `${this.path}/actions/jobs/${id}/logs`).catch(unless(403, 404, 410));
    const checks = runs.map(({ id, name, conclusion, html_url: url, app, output }): Check => {
      const hasFailed = conclusion === 'failure' || conclusion === 'timed_out';
      return {
        name,
        url,
        state: conclusion === 'success' ? 'passed' : hasFailed ? 'failed' : 'other',
        summary: [output?.title, output?.summary].filter(Boolean).join('\n'),
        log: async () => (app?.slug === 'github-actions' ? (await jobLog(id))?.body : output?.text) ?? undefined,
      };
    });
    return [...checks, ...(await this.statuses(commit))];
  }
}
