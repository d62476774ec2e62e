// HTTP requests, with a time limit, retries and the proxy of the environment.
import { unescape as unescapeUrl } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf } from '../core/errors.ts';

export interface HttpRequest {
  /** A `user:password@` in it is sent as a Basic login. */
  url: URL;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** It does no harm if it arrives twice. Any other request is sent again only where it was surely not served. */
  repeatable?: boolean;
  signal?: AbortSignal;
  /** The server has asked for a pause, which begins now. */
  onRetryAfter?(ms: number): void;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

const TRY_MS = 15_000;
const PAUSES_MS = [500, 2000, 8000, 30_000];
const LONGEST_RETRY_AFTER_MS = 15 * 60_000;
const MOST_BYTES = 50 * 1024 * 1024;
const NOT_SERVED = /^(?:429|503|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;
const MAYBE_SERVED = /^(?:408|50[024]|52\d|ECONNRESET|EPIPE|ETIMEDOUT)$/;

/** Whether a status, or an error's code, is trouble that passes by itself. */
export const isPassing = (outcome: number | string): boolean =>
  NOT_SERVED.test(String(outcome)) || MAYBE_SERVED.test(String(outcome));

/** The last answer, whatever its status. Without one it throws an error with a `code`. Redirects are not followed. */
export async function httpRequest(request: HttpRequest): Promise<HttpResponse> {
  const { method = 'GET', repeatable = method === 'GET', signal } = request;
  const mayRetry = (outcome: number | string = '') => (repeatable ? isPassing(outcome) : NOT_SERVED.test(`${outcome}`));
  for (const pause of PAUSES_MS) {
    const response = await sendOnce(request).catch((error) => {
      if (signal?.aborted || !mayRetry(errnoOf(error))) throw error;
    });
    const asked = response && retryAfter(response);
    if (response && (!mayRetry(response.status) || (asked ?? 0) > LONGEST_RETRY_AFTER_MS)) return response;
    if (asked !== undefined) request.onRetryAfter?.(asked);
    await sleep(asked ?? pause, undefined, { signal });
  }
  return sendOnce(request);
}

/** The header holds seconds or a date. */
export function retryAfter({ headers }: HttpResponse): number | undefined {
  const value = String(headers['retry-after']);
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

const withCode = (code: string): Error => Object.assign(new Error(code), { code });

/** curl takes a proxy without a scheme too. */
function proxyIn(name: string): string {
  const value = process.env[name] || process.env[name.toUpperCase()] || '';
  const address = value === '' || value.includes('://') ? value : `http://${value}`;
  if (address !== '' && !URL.canParse(address)) throw withCode(`${name.toUpperCase()} is not a URL`);
  return address;
}

async function sendOnce({ url, method = 'GET', headers, body, signal }: HttpRequest): Promise<HttpResponse> {
  if (!/^https?:$/.test(url.protocol)) throw withCode('ERR_INVALID_PROTOCOL');
  // In the bundle, a CommonJS library has only a default export.
  const { EnvHttpProxyAgent } = (await import('undici')).default;
  const [httpProxy, httpsProxy] = [proxyIn('http_proxy'), proxyIn('https_proxy')];
  const login = (url.username || url.password) && Buffer.from(unescapeUrl(`${url.username}:${url.password}`));
  const ended = new AbortController();
  const end = () => ended.abort();
  signal?.throwIfAborted();
  // A connection that is still being made heeds only a signal of its own.
  const connect: object = { signal: ended.signal };
  // Proxies seldom allow a tunnel to port 80.
  const options = {
    httpProxy,
    httpsProxy,
    connect,
    proxyTls: connect,
    proxyTunnel: false,
    maxResponseSize: MOST_BYTES,
  };
  const agent = new EnvHttpProxyAgent(options);
  signal?.addEventListener('abort', end);
  const timer = setTimeout(end, TRY_MS);
  ended.signal.addEventListener('abort', () => void agent.destroy());
  try {
    const response = await agent.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: {
        'User-Agent': 'ralph',
        ...(login && { Authorization: `Basic ${login.toString('base64')}` }),
        ...headers,
      },
      body,
    });
    return { status: response.statusCode, headers: response.headers, body: await response.body.text() };
  } catch (error) {
    if (ended.signal.aborted) throw withCode('ETIMEDOUT');
    throw errnoOf(error) === 'UND_ERR_SOCKET' ? withCode('ECONNRESET') : error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
    await agent.destroy();
  }
}
