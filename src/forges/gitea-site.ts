// Which server gets GITEA_TOKEN. The variable does not say whose it is, so Ralph remembers where it has worked.

import path from 'node:path';
import { usageError } from '../core/errors.ts';
import { makePrivateDir, PRIVATE_FILE, quietly, readText, stateHome, writeAtomic } from '../sys/files.ts';
import { sha256 } from '../sys/hash.ts';
import { type Address, isSameHost } from './address.ts';

const giteaToken = (): string | undefined =>
  process.env.GITEA_TOKEN?.trim() || process.env.FORGEJO_TOKEN?.trim() || undefined;

const noteOf = (token: string) => path.join(stateHome(), 'ralph-forges', sha256(token));

export function rememberSite(token: string, site: string): void {
  quietly(() => {
    makePrivateDir(path.dirname(noteOf(token)));
    if (readText(noteOf(token)) !== site) writeAtomic(noteOf(token), site, { mode: PRIVATE_FILE });
  });
}

function namedSite(): string | undefined {
  const typed = process.env.GITEA_URL?.trim().replace(/(?:\/api\/v1)?\/*$/, '');
  if (!typed) return undefined;
  const url = /^https?:\/\//i.test(typed) && URL.canParse(typed) ? new URL(typed) : undefined;
  if (url) return `${url.origin}${url.pathname}`.replace(/\/$/, '');
  throw usageError('GITEA_URL is not an address.', 'Give one such as https://git.example.com');
}

function meantSite(): string | undefined {
  const token = giteaToken();
  return namedSite() ?? (token && readText(noteOf(token)));
}

const isAt = (site: string | undefined, hostname: string): site is string =>
  site !== undefined && URL.canParse(site) && isSameHost(new URL(site).hostname, hostname);

/** An ssh remote tells neither the scheme nor the port. `others` are the repository's other remotes. */
export function siteOf({ site, hostname }: Address, others: readonly Address[]): string {
  const known = [...others.map((other) => other.site), meantSite()].find((one) => isAt(one, hostname));
  return site ?? namedSite() ?? known ?? `https://${hostname}`;
}

/** Throws where there is none, or it is another server's. */
export function tokenFor(site: string): string {
  const [token, meant] = [giteaToken(), meantSite()];
  const make = `Make one at ${site}/user/settings/applications with the scopes write:repository and write:issue`;
  if (!token) throw usageError(`${site} needs a token, and GITEA_TOKEN is not set.`, `${make}, and export it.`);
  if (!/^[!-~]+$/.test(token)) throw usageError('GITEA_TOKEN has characters that no token has.', `${make}.`);
  if (!meant || isAt(meant, new URL(site).hostname)) return token;
  throw usageError(
    `GITEA_TOKEN is for ${meant}, so Ralph does not send it to ${site}.`,
    `${make}. If the two are the same server, set GITEA_URL=${site}`,
  );
}
