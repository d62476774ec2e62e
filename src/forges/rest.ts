// A forge's REST API: pages, conditional requests, rate limits and refusals, over any way of sending a request.
import { RalphError } from '../core/errors.ts';
import { clip, oneLine } from '../core/text.ts';
import { parseJson } from '../sys/files.ts';
import { type HttpResponse, isPassing, retryAfter } from '../sys/http.ts';
import { mask } from '../sys/secrets/mask.ts';
import { Outage } from './forge.ts';

export interface Call {
  method: string;
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface Server {
  name: string;
  /** What to do about a login that is refused, or may not do enough. */
  loginAdvice: string;
  /** The query that asks for the largest pages. */
  pageSize: string;
  /** Throws an `Outage` where there is no answer. */
  send(call: Call): Promise<HttpResponse>;
}

/** GitHub asks for this much where it names no time. */
const RATE_LIMIT_MS = 60_000;
const MOST_PAGES = 200;

export class Refusal extends RalphError {
  readonly status: number;

  constructor(status: number, message: string, next: string) {
    super([401, 403, 404].includes(status) ? 'usage' : 'failed', message, { next });
    this.status = status;
  }
}

/** For `catch`: these statuses are an answer, which is undefined. */
export const unless =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof Refusal && statuses.includes(error.status))) throw error;
  };

function reasonIn({ status, body }: HttpResponse): string {
  const { message, errors } = parseJson<{ message?: string; errors?: unknown }>(body) ?? {};
  const details = Array.isArray(errors) ? errors.map((one) => one?.message ?? JSON.stringify(one)) : [];
  return clip(oneLine(mask([`HTTP ${status}`, message, ...details].filter(Boolean).join(': '))), 500);
}

function rateLimitIn(response: HttpResponse): number | undefined {
  const { status, headers } = response;
  if (status !== 403 && status !== 429) return undefined;
  const reset = headers['x-ratelimit-remaining'] === '0' && Number(headers['x-ratelimit-reset']) * 1000;
  const isLimit = status === 429 || /rate limit/i.test(reasonIn(response));
  return retryAfter(response) ?? (reset ? Math.max(0, reset - Date.now()) : isLimit ? RATE_LIMIT_MS : undefined);
}

export class Rest {
  readonly server: Server;
  /** By path. An answer that has not changed does not count against a rate limit. */
  readonly #known = new Map<string, HttpResponse>();

  constructor(server: Server) {
    this.server = server;
  }

  async call(method: string, path: string, data?: object): Promise<HttpResponse> {
    const { name, loginAdvice, send } = this.server;
    const known = method === 'GET' ? this.#known.get(path) : undefined;
    const headers = known && { 'If-None-Match': String(known.headers.etag) };
    const response = await send({ method, path, headers, body: data && JSON.stringify(data) });
    const { status } = response;
    if (status === 304 && known) return known;
    if (status < 300) {
      if (method === 'GET' && response.headers.etag && !path.endsWith('/logs')) this.#known.set(path, response);
      return response;
    }
    const limit = rateLimitIn(response);
    if (limit !== undefined) throw new Outage(`${name} has reached a rate limit.`, limit);
    if (isPassing(status)) throw new Outage(`${name} is out of order (HTTP ${status}).`, retryAfter(response));
    const moved = 'It has moved. Give the remote its new address with `git remote set-url`.';
    const next = status < 400 ? moved : status < 405 ? loginAdvice : 'Mend what it names, and try again.';
    throw new Refusal(status, `${name} refused ${method} ${path.split('?')[0]}: ${reasonIn(response)}`, next);
  }

  #parsed<T>({ body }: HttpResponse): T {
    const data = parseJson<T>(body.trim() || 'null');
    // As from a proxy that stands in for it.
    if (data === undefined) throw new Outage(`${this.server.name} has answered with something other than JSON.`);
    return data;
  }

  async json<T>(path: string, method = 'GET', data?: object): Promise<T> {
    return this.#parsed(await this.call(method, path, data));
  }

  /** All pages. They are asked for by number, since a link could lead the token to another host. */
  async list<T>(path: string, { key, pages = MOST_PAGES }: { key?: string; pages?: number } = {}): Promise<T[]> {
    const all: T[] = [];
    for (let page = 1; page <= pages; page++) {
      const response = await this.call(
        'GET',
        `${path}${path.includes('?') ? '&' : '?'}${this.server.pageSize}&page=${page}`,
      );
      const data = this.#parsed<(T[] & Record<string, T[] | null>) | null>(response);
      const items = (key ? data?.[key] : data) ?? [];
      all.push(...items);
      const { link, 'x-total-count': total } = response.headers;
      if (items.length === 0 || !(String(link).includes('rel="next"') || all.length < Number(total))) break;
    }
    return all;
  }
}
