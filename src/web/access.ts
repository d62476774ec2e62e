// Who may talk to the server. The token is the lock; Host and Origin keep other sites from using a browser that holds it.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import os from 'node:os';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { html } from 'hono/html';
import type { Fault } from './api.ts';

const COOKIE_SECONDS = 30 * 24 * 3600;

const HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'Cache-Control': 'no-store',
  'Cross-Origin-Resource-Policy': 'same-origin',
  // Under `no-referrer`, some browsers also blank the Origin of the page's own requests.
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
};

export const newToken = (): string => randomBytes(24).toString('base64url');

const digest = (text: string) => createHash('sha256').update(text).digest();
const matches = (given: string | undefined, token: string) => timingSafeEqual(digest(given ?? ''), digest(token));

export const secureHeaders: MiddlewareHandler = async (c, next) => {
  await next();
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
};

/** An address is always good: only a name can be pointed here by someone else, as DNS rebinding does. */
export function isKnownHost(hostname: string, names: readonly string[]): boolean {
  const name = hostname.toLowerCase().replace(/\.$/, '');
  if (isIP(name.replace(/^\[(.*)\]$/, '$1'))) return true;
  const machine = os.hostname().toLowerCase();
  const short = machine.split('.')[0] ?? machine;
  const given = names.map((one) => one.toLowerCase().replace(/\.$/, ''));
  if (['localhost', machine, short, `${short}.local`, ...given].includes(name)) return true;
  // MagicDNS calls a machine MACHINE.TAILNET.ts.net, and only Tailscale decides where that leads.
  return [short, ...given].includes(/^([^.]+)\.[^.]+\.ts\.net$/.exec(name)?.[1] ?? '\0');
}

export function checkHost(names: readonly string[]): MiddlewareHandler {
  return async (c, next) => {
    const { hostname } = new URL(c.req.url);
    if (isKnownHost(hostname, names)) return next();
    const remedy = 'If that name is yours, give it to `ralph serve` with --allow-host.';
    return c.text(`This server does not answer to ${hostname}.\n${remedy}\n`, 403);
  };
}

/** Another port of the same machine is another origin, though browsers send it the same cookies. */
export const checkOrigin: MiddlewareHandler = async (c, next) => {
  const origin = c.req.header('Origin');
  const host = c.req.header('Host');
  const site = c.req.header('Sec-Fetch-Site') ?? 'none';
  const isOurs = origin === undefined ? c.req.method === 'GET' : [`http://${host}`, `https://${host}`].includes(origin);
  if (isOurs && ['same-origin', 'none'].includes(site)) return next();
  return refuse(c, 403, { message: 'This request did not come from the page.', next: 'Use the page itself.' });
};

/** Trades the token in the link for a cookie, and lets nothing through without that cookie. */
export function checkToken({ token, port }: { token: string; port: number }): MiddlewareHandler {
  // Cookies ignore ports, so two servers on one machine need two names.
  const cookie = `ralph-${port}`;
  return async (c, next) => {
    const offered = c.req.path === '/' ? c.req.query('token') : undefined;
    if (matches(offered, token)) {
      // Lax, because Strict would hold the cookie back after a link in a chat or a mail. No GET changes anything.
      setCookie(c, cookie, token, { httpOnly: true, sameSite: 'Lax', path: '/', maxAge: COOKIE_SECONDS });
      return c.redirect('/', 303);
    }
    if (matches(getCookie(c, cookie), token)) return offered === undefined ? next() : c.redirect('/', 303);
    return refuse(c, 401, {
      message: 'This page needs its link.',
      next: 'Open the link that `ralph serve` printed, or scan its QR code. Each start makes a new one.',
    });
  };
}

function refuse(c: Context, status: 401 | 403, fault: Fault) {
  if (c.req.path.startsWith('/api/')) return c.json({ error: fault }, status);
  return c.html(
    html`<!doctype html>
      <html lang="en">
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="/icon.svg" />
        <link rel="stylesheet" href="/page.css" />
        <title>Ralph</title>
        <main class="empty"><h1>${fault.message}</h1><p>${fault.next.replaceAll('`', '')}</p></main>
      </html>`,
    status,
  );
}
