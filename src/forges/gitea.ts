// Gitea and Forgejo, through their API.
import { errnoOf, messageOf } from '../core/errors.ts';
import { parseJson } from '../sys/files.ts';
import { type HttpRequest, type HttpResponse, httpRequest, isPassing } from '../sys/http.ts';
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
import { Refusal, Rest, unless } from './rest.ts';
import { commentOf, pullOf, type RawPull, RestForge, type User, WRITES, type Written } from './rest-forge.ts';

const PAGE = 50;

interface LineComment extends Written {
  path: string;
  /** The line in the new file, or else 0 and the line in the old one. */
  position: number;
  original_position: number;
  diff_hunk: string;
  commit_id: string;
  resolver?: User | null;
}

interface Event extends Written {
  type: string;
  label?: { name: string } | null;
}

interface Team {
  id: number;
  permission: string;
  units_map?: Record<string, string> | null;
}

const placeOf = ({ position, original_position: old, path }: LineComment) => `${position}:${old}:${path}`;

const isAssignable = ({ permission, units_map: units }: Team) =>
  !units || units['repo.pulls'] === 'read' || [permission, ...Object.values(units)].some((one) => WRITES.includes(one));

async function send(request: HttpRequest): Promise<HttpResponse> {
  return httpRequest(request).catch((error) => {
    if (!isPassing(errnoOf(error) ?? '')) throw error;
    throw new Outage(`${request.url.origin} does not answer (${errnoOf(error) ?? messageOf(error)}).`);
  });
}

/** It is asked without the token. */
export async function isGitea(site: string, signal?: AbortSignal): Promise<boolean> {
  const { status, body } = await send({ url: new URL(`${site}/api/v1/version`), signal });
  if (isPassing(status)) throw new Outage(`${site} is out of order (HTTP ${status}).`);
  const { version, message = '' } = parseJson<{ version?: unknown; message?: string } | null>(body) ?? {};
  return status === 200 ? typeof version === 'string' : /only signed in user|token is required/i.test(message);
}

export class Gitea extends RestForge implements Forge {
  readonly token: string;
  readonly accessAdvice =
    'Make the account of GITEA_TOKEN an admin of the repository. Or add it to their team, and give the token the scopes read:organization and read:user.';
  readonly #site: string;

  constructor(site: string, repo: string, token: string, signal?: AbortSignal) {
    const rest = new Rest({
      name: site,
      loginAdvice: `Set GITEA_TOKEN to a token with the scopes write:repository and write:issue, from ${site}/user/settings/applications`,
      pageSize: `limit=${PAGE}`,
      send: ({ path, headers, ...call }) =>
        send({
          ...call,
          url: new URL(`${site}/api/v1/${path}`),
          headers: { ...headers, Authorization: `token ${token}`, 'Content-Type': 'application/json' },
          repeatable: call.method !== 'POST',
          signal,
        }),
    });
    super(rest, new URL(site).hostname, repo);
    this.token = token;
    this.#site = site;
  }

  /** Issues can be assigned to those who write, and also to some teams that may not write code. */
  protected async seemsToWrite(login: string): Promise<boolean | undefined> {
    const has = (users?: User[]) => users?.some((user) => isSameName(user.login, login)) ?? false;
    const listed = (path: string) => this.rest.list<User>(path).catch(unless(403, 404));
    if (!has(await this.rest.json<User[]>(`${this.path}/assignees`))) return false;
    // 405: no organisation owns it.
    const teams = await this.rest
      .json<Team[] | null>(`${this.path}/teams`)
      .catch((error) => unless(405)(error) ?? [])
      .catch(unless(403, 404));
    if (teams === undefined) return undefined;
    let mayOnlyRead = false;
    for (const team of (teams ?? []).filter(isAssignable)) {
      const writes = WRITES.includes(team.units_map?.['repo.code'] ?? team.permission);
      const members = await listed(`teams/${team.id}/members`);
      if (writes && has(members)) return true;
      if (!writes && (!members || has(members))) mayOnlyRead = true;
    }
    if (!mayOnlyRead) return true;

    const [org] = this.repo.split('/');
    const role = await this.rest
      .json<{ is_owner?: boolean }>(`users/${encodeURIComponent(login)}/orgs/${org}/permissions`)
      .catch(unless(403, 404));
    if (role?.is_owner) return true;
    // One who is in no team can only be a collaborator who writes. Only a member is told who else is one.
    const own = await this.rest.json<{ username: string }[] | null>(`user/orgs?limit=${PAGE}`).catch(unless(403, 404));
    if (!own?.some(({ username }) => isSameName(username, org))) return undefined;
    return this.rest.call('GET', `orgs/${org}/members/${encodeURIComponent(login)}`).then(
      () => undefined,
      (error) => (error instanceof Refusal && error.status === 404 ? true : unless(303, 403)(error)),
    );
  }

  async labelling(issue: Issue, label: string) {
    const events: Event[] = [];
    for (let page = 1, isFull = true; isFull; page++) {
      const path = `${this.path}/issues/${issue.number}/timeline?limit=${PAGE}&page=${page}`;
      const more = ((await this.rest.json<Event[] | null>(path)) ?? []).filter(
        ({ id }) => !events.some((one) => one.id === id),
      );
      events.push(...more);
      isFull = more.length > 0;
    }
    // The body is "1" where the label was added, and empty where it was taken off.
    const at = events.findLastIndex((one) => one.type === 'label' && one.body && isSameName(one.label?.name, label));
    const labelled = Date.parse(events[at]?.created_at ?? '');
    const edited = await this.#lastEdit(issue);
    const isAsItWas = edited === undefined ? issue.updatedAt <= labelled : edited < labelled;
    const isRenamed = events.slice(at + 1).some(({ type }) => type === 'change_title');
    return { by: events[at]?.user?.login, mayHaveChanged: !isAsItWas || isRenamed };
  }

  /** 0 for never. The API does not tell. The page's own list does, but takes no token, so only for a public repository. */
  async #lastEdit({ number }: Issue): Promise<number | undefined> {
    const url = new URL(`${this.#site}/${this.repo}/issues/${number}/content-history/list?comment_id=0`);
    const { status, body } = await send({ url });
    const { results } = (status === 200 && parseJson<{ results?: { name: string }[] | null } | null>(body)) || {};
    if (results === undefined) return undefined;
    const times = (results ?? []).map(({ name }) => Date.parse(/.*datetime="([^"]+)"/s.exec(name)?.[1] ?? ''));
    return times.some(Number.isNaN) ? undefined : Math.max(0, ...times);
  }

  blockers = (issue: Issue) => this.numbersIn(`${this.path}/issues/${issue.number}/dependencies`, issue);

  /** There is no call for a reply. Comments on the same line are shown as one conversation. */
  async comment(number: number, body: string, thread?: Thread): Promise<void> {
    if (!thread) return this.converse(number, body);
    const reviews = await this.rest.list<{ state: string; comments_count: number }>(
      `${this.path}/pulls/${number}/reviews`,
    );
    // The account is often a maintainer's too, and the reply would submit the review that they are still writing.
    if (reviews.some(({ state, comments_count }) => state === 'PENDING' && comments_count > 0))
      throw new Refusal(422, 'This account has a review that is not submitted yet.', 'Submit it, or delete it.');
    const { commit_id, ...place } = thread.address;
    const review = { event: 'COMMENT', commit_id, comments: [{ ...place, path: thread.path, body }] };
    await this.rest.call('POST', `${this.path}/pulls/${number}/reviews`, review);
  }

  async findPull({ repo, branch }: Head, state: 'open' | 'closed') {
    const path = `${this.path}/pulls?state=${state}&sort=recentupdate`;
    const all = await this.rest.list<RawPull>(path, { pages: state === 'closed' ? 1 : undefined });
    // Once the branch is deleted, only the label has its name.
    const raw = all.find(({ head }) => head.label === branch && isSameName(head.repo?.full_name, repo));
    return raw && pullOf(raw);
  }

  /** A draft is told by its title, and cannot be merged. */
  titleFor = ({ title, isFinished }: Pick<NewPull, 'title' | 'isFinished'>) =>
    isFinished || /^(?:WIP:|\[WIP\])/i.test(title) ? title : `WIP: ${title}`;

  async createPull({ head: { repo, branch }, base, body, ...named }: NewPull) {
    const head = isSameName(repo, this.repo) ? branch : `${repo.split('/')[0]}:${branch}`;
    return pullOf(
      await this.rest.json(`${this.path}/pulls`, 'POST', { base, body, head, title: this.titleFor(named) }),
    );
  }

  async reviews(number: number): Promise<Comment[]> {
    const reviews = await this.submittedReviews<{ comments_count: number; commit_id: string }>(number);
    const onLines: Comment[] = [];
    for (const { id, commit_id } of reviews.flatMap(({ raw }) => (raw.comments_count > 0 ? raw : []))) {
      const all = await this.rest.json<LineComment[]>(`${this.path}/pulls/${number}/reviews/${id}/comments`);
      // Replies are filed in the review of a thread's first comment, and only that one tells who resolved it.
      const resolved = all.filter(({ resolver }) => resolver).map(placeOf);
      for (const raw of all) {
        const { path, position, original_position: old, diff_hunk: hunk } = raw;
        const address = { commit_id, new_position: position, old_position: old };
        const thread = { id: placeOf(raw), path, line: position || old, hunk, address };
        onLines.push({
          ...commentOf('line', raw),
          review: `review-${id}`,
          thread: { ...thread, isResolved: resolved.includes(thread.id) },
        });
      }
    }
    return [...reviews.map(({ text }) => text), ...onLines];
  }

  async checks(commit: string): Promise<Check[]> {
    return (await this.statuses(commit)).map((check) =>
      check.url?.includes(`/${this.repo}/actions/runs/`) ? { ...check, log: () => this.#jobLog(commit, check) } : check,
    );
  }

  /** A job's status is called "WORKFLOW / JOB (EVENT)". Older versions have no API for its log. */
  async #jobLog(commit: string, check: Check): Promise<string | undefined> {
    const list = async <T>(path: string, key: string) =>
      (await this.rest.list<T>(`${this.path}/actions/${path}`, { key, pages: 4 }).catch(unless(403, 404))) ?? [];
    for (const run of await list<{ id: number }>(`runs?head_sha=${commit}`, 'workflow_runs')) {
      const jobs = await list<{ id: number; name: string; conclusion?: string }>(`runs/${run.id}/jobs`, 'jobs');
      const job = jobs.find(({ name, conclusion }) => conclusion === 'failure' && check.name.includes(`/ ${name} (`));
      if (job)
        return (await this.rest.call('GET', `${this.path}/actions/jobs/${job.id}/logs`).catch(unless(403, 404)))?.body;
    }
    return undefined;
  }
}
