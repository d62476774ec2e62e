// Where the server listens, and the links that lead there.
import { isIP, isIPv6 } from 'node:net';
import os from 'node:os';
import { usageError } from '../core/errors.ts';

const LOOPBACK = '127.0.0.1';

export interface Address {
  host: string;
  /** Absent: the usual one, or any that is free. */
  port?: number;
}

/** `HOST`, `HOST:PORT`, `:PORT` or `PORT`. An IPv6 address needs brackets only before a port. */
export function parseAddress(text = LOOPBACK): Address {
  if (isIPv6(text)) return { host: text };
  const [, bracketed, plain, port] =
    /^(?:\[(.+)\]|([\w.-]+))?(?::(\d+))?$/.exec(/^\d+$/.test(text) ? `:${text}` : text) ?? [];
  const host = bracketed ?? plain ?? (port && LOOPBACK);
  // The resolver would read a number such as 0 or 100.64.1 as some other address.
  const isHost = host && (bracketed ? isIPv6(host) : isIP(host) || !/(^|\.)(\d+|0x[\da-f]*)\.?$/i.test(host));
  if (isHost && Number(port ?? 0) <= 65535) return port === undefined ? { host } : { host, port: Number(port) };
  throw usageError(
    `${JSON.stringify(text)} is not an address to listen on.`,
    'Give HOST, HOST:PORT or :PORT, such as --listen 100.64.0.7:8080.',
  );
}

/** The name in what `--allow-host` was given, which may be a whole link. */
export function parseHostName(text: string): string {
  const link = text.includes('://') ? text : `http://${text}`;
  const name = URL.canParse(link) ? new URL(link).hostname : '';
  if (/^[\w.-]+$/.test(name)) return name;
  throw usageError(
    `${JSON.stringify(text)} is not a host name.`,
    'Give one whole name, such as --allow-host ralph.example.net.',
  );
}

export const isLoopback = (ip: string): boolean => ip === '::1' || /^(::ffff:)?127\./.test(ip);

const isWildcard = (ip: string): boolean => ip === '0.0.0.0' || ip === '::';

/** Tailscale's two ranges. */
export const isTailnet = (ip: string): boolean =>
  /^100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\./.test(ip) || ip.startsWith('fd7a:115c:a1e0:');

/** What to put in a link to a server that was asked for `host` and got `ip`. The likeliest for a phone comes first. */
export function reachableAs(host: string, ip: string, interfaces = os.networkInterfaces()): string[] {
  if (!isWildcard(ip)) return [isIPv6(host) ? `[${host}]` : host];
  const outer = Object.values(interfaces)
    .flatMap((addresses) => addresses ?? [])
    .flatMap(({ family, internal, address }) => (family === 'IPv4' && !internal ? address : []));
  return [...outer.filter(isTailnet), ...outer.filter((address) => !isTailnet(address)), LOOPBACK];
}
