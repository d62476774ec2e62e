// What GitHub's and Gitea's APIs have in common, which is most of issues and pull requests.
import { MINUTE } from '../core/duration.ts';
import { usageError } from '../core/errors.ts';
import { httpRequest } from '../sys/http.ts';
import { isSameHost, isSameName } from './address.ts';
import type { Check, Comment, Issue, Pull } from './forge.ts';
import { Refusal, type Rest, unless } from './rest.ts';

export interface User {
  login: string;
}

export interface Written {
  id: number;
  html_url: string;
  user?: User | null;
  /** Gitea files what it has migrated under the account that did so. */
  original_author?: string;
  body?: string | null;
  created_at?: string;
  submitted_at?: string;
}

export interface RawIssue extends Written {
  number: number;
  title: string;
  state: string;
  updated_at: string;
  labels?: { name: string }[] | null;
  pull_request?: object | null;
}

export interface RawPull extends RawIssue {
  draft?: boolean;
  merged_at?: string | null;
  base: { ref: string };
  head: { sha: string; ref: string; label: string; repo?: { full_name: string } | null };
}

export interface RawStatus {
  context: string;
  state?: string;
  status?: string;
  description?: string | null;
  target_url?: string | null;
}

interface RawRepository {
  default_branch: string;
  parent?: { full_name: string } | null;
}

export const WRITES = ['write', 'admin', 'owner'];
const VERDICTS = ['APPROVED', 'REQUEST_CHANGES'];

const authorOf = ({ user, original_author }: Written) => (original_author ? undefined : user?.login);
const textOf = ({ body }: Written) => (body ?? '').replaceAll('\r\n', '\n');

export const commentOf = (kind: string, raw: Written): Comment => ({
  id: `${kind}-${raw.id}`,
  url: raw.html_url,
  author: authorOf(raw),
  body: textOf(raw),
  at: Date.parse(raw.submitted_at ?? raw.created_at ?? '') || 0,
});

const issueOf = (raw: RawIssue): Issue => ({
  number: raw.number,
  url: raw.html_url,
  title: raw.title,
  body: textOf(raw),
  author: authorOf(raw),
  isOpen: raw.state === 'open',
  isPull: Boolean(raw.pull_request),
  updatedAt: Date.parse(raw.updated_at),
});

export const pullOf = (raw: RawPull): Pull => ({
  number: raw.number,
  url: raw.html_url,
  state: raw.state === 'open' ? 'open' : raw.merged_at ? 'merged' : 'closed',
  title: raw.title ?? '',
  isDraft: Boolean(raw.draft),
  body: raw.body ?? '',
  base: raw.base.ref,
  commit: raw.head.sha,
});

export abstract class RestForge {
  readonly repo: string;
  protected readonly rest: Rest;
  protected readonly path: string;
  readonly #hostname: string;
  /** Access can be taken away while Ralph follows a pull request. */
  readonly #maintainers = new Map<string, { isOne?: boolean; until: number }>();
  #self?: Partial<User>;

  constructor(rest: Rest, hostname: string, repo: string) {
    this.rest = rest;
    this.repo = repo;
    this.path = `repos/${repo}`;
    this.#hostname = hostname;
  }

  /** For a login that may not ask about the permissions of others. */
  protected abstract seemsToWrite(login: string): Promise<boolean | undefined>;

  async repository(name = this.repo) {
    const found = await this.rest.json<RawRepository>(`repos/${name}`).catch(unless(404));
    if (found) return { defaultBranch: found.default_branch, parent: found.parent?.full_name };
    const { server } = this.rest;
    throw usageError(
      `${server.name} has no repository ${name}, or this login may not see it.`,
      `Check the remote with \`git remote -v\`. ${server.loginAdvice}`,
    );
  }

  /** Not every token tells its scopes. But an empty request is checked for them before it is refused as invalid. */
  async requireAccess(to: 'issues' | 'pulls'): Promise<void> {
    await this.rest.call('POST', `${this.path}/${to}`, {}).catch((error) => {
      const isAboutOthers = error instanceof Refusal && error.status !== 401 && error.status !== 403;
      if (!isAboutOthers) throw error;
    });
  }

  async isMaintainer(login: string | undefined): Promise<boolean | undefined> {
    if (!login) return false;
    const known = this.#maintainers.get(login);
    if (known && known.until > Date.now()) return known.isOne;
    this.#self ??= (await this.rest.json<User>('user').catch(unless(403, 404))) ?? {};
    const isOne = isSameName(login, this.#self.login) || (await this.#writes(login));
    this.#maintainers.set(login, { isOne, until: Date.now() + MINUTE });
    return isOne;
  }

  async #writes(login: string): Promise<boolean | undefined> {
    if (isSameName(login, this.repo.split('/')[0])) return true;
    const answer = await this.rest
      .json<{ permission: string }>(`${this.path}/collaborators/${encodeURIComponent(login)}/permission`)
      .catch((error) => unless(404)(error) ?? { permission: 'none' })
      .catch(unless(403));
    return answer ? WRITES.includes(answer.permission) : this.seemsToWrite(login);
  }

  async issue(number: number): Promise<Issue | undefined> {
    const raw = await this.rest.json<RawIssue>(`${this.path}/issues/${number}`).catch(unless(404, 410));
    return raw && issueOf(raw);
  }

  async issuesLabelled(label: string): Promise<Issue[]> {
    // A comma would make two labels of it. And Gitea ignores a label that it does not know, and lists every issue.
    const filter = label.includes(',') ? '' : `&labels=${encodeURIComponent(label)}`;
    const all = await this.rest.list<RawIssue>(`${this.path}/issues?state=open${filter}`);
    return all
      .filter((one) => !one.pull_request && one.labels?.some(({ name }) => isSameName(name, label)))
      .map(issueOf);
  }

  protected async numbersIn(path: string, { url }: Issue): Promise<number[]> {
    const all = (await this.rest.list<RawIssue>(path).catch(unless(403, 404))) ?? [];
    const home = (link: string) => link.replace(/\/\w+\/\d+$/, '');
    return all.filter(({ html_url }) => home(html_url) === home(url)).map(({ number }) => number);
  }

  async comments(number: number): Promise<Comment[]> {
    const all = await this.rest.list<Written>(`${this.path}/issues/${number}/comments`);
    return all.map((raw) => commentOf('comment', raw));
  }

  protected async converse(number: number, body: string): Promise<void> {
    await this.rest.call('POST', `${this.path}/issues/${number}/comments`, { body });
  }

  async pull(number: number): Promise<Pull> {
    return pullOf(await this.rest.json(`${this.path}/pulls/${number}`));
  }

  async commitsOf(number: number) {
    const path = `${this.path}/pulls/${number}/commits`;
    const all = await this.rest
      .list<{ commit: { message: string; author?: { date: string } | null } }>(path)
      .catch(unless(404));
    return (all ?? []).map(({ commit }) => ({
      message: commit.message,
      writtenAt: Date.parse(commit.author?.date ?? ''),
    }));
  }

  async edit(number: number, changes: { title?: string; body?: string }): Promise<void> {
    await this.rest.call('PATCH', `${this.path}/pulls/${number}`, changes);
  }

  /** Those that are submitted, and stand. */
  protected async submittedReviews<More>(number: number) {
    const all = await this.rest.list<Written & More & { state: string; dismissed?: boolean }>(
      `${this.path}/pulls/${number}/reviews`,
    );
    // Gitea also calls a review dismissed once its author has given another verdict.
    const isFollowed = ({ id, user }: Written) =>
      all.some((one) => one.id > id && one.user?.login === user?.login && VERDICTS.includes(one.state));
    return all
      .filter((one) => !one.dismissed || isFollowed(one))
      .filter(({ state }) => !['PENDING', 'DISMISSED', 'REQUEST_REVIEW'].includes(state))
      .map((raw) => ({ raw, text: { ...commentOf('review', raw), isApproval: raw.state === 'APPROVED' } }));
  }

  protected async statuses(commit: string): Promise<Check[]> {
    const all = await this.rest.list<RawStatus>(`${this.path}/commits/${commit}/status`, { key: 'statuses' });
    return all.map(({ context, status, state = status, description, target_url }) => ({
      name: context,
      state: state === 'success' ? 'passed' : state === 'failure' || state === 'error' ? 'failed' : 'other',
      summary: description ?? '',
      url: target_url || undefined,
      log: () => this.#logAt(target_url ?? ''),
    }));
  }

  /** Without the token, and only from the forge's own host: a link must not make Ralph read from just anywhere. */
  async #logAt(link: string): Promise<string | undefined> {
    const url = URL.canParse(link) ? new URL(link) : undefined;
    if (!url || !isSameHost(url.hostname, this.#hostname)) return undefined;
    const response = await httpRequest({ url, signal: AbortSignal.timeout(5000) }).catch(() => undefined);
    const isText = /^text\/plain/.test(String(response?.headers['content-type'] ?? 'text/plain'));
    return response?.status === 200 && isText ? response.body : undefined;
  }
}
