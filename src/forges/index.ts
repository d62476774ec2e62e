// Tells which forge a remote is on, and opens it.
import type { Config } from '../core/config.ts';
import { errnoOf, messageOf, RalphError, usageError } from '../core/errors.ts';
import type { Address } from './address.ts';
import type { Forge } from './forge.ts';
import { Gitea, isGitea } from './gitea.ts';
import { rememberSite, siteOf, tokenFor } from './gitea-site.ts';
import { GitHub, isGitHub } from './github.ts';

/** An address that was only guessed is not worth waiting for. */
const GUESS_MS = 8000;

interface Whereabouts {
  kind?: Config['forge'];
  /** The repository's other remotes. */
  others: readonly Address[];
  signal?: AbortSignal;
}

/** Returns a way to open any repository of that forge. The login has been tried on the one at `address`. */
export async function openForge(address: Address, { kind, others, signal }: Whereabouts) {
  const { hostname, repo } = address;
  if (kind === 'github' || (!kind && (await isGitHub(hostname)))) {
    const at = (name: string): Forge => new GitHub(hostname, name);
    return { at, ...(await at(repo).repository()) };
  }
  const site = siteOf(address, others);
  const nameIt = address.site ? '' : ' If its pages are at another address, set GITEA_URL to that.';
  const next = `Ralph works with GitHub, Gitea and Forgejo.${nameIt} For GitHub Enterprise: gh auth login --hostname ${hostname}`;
  const isGuess = !address.site && site === `https://${hostname}`;
  const isOne = await isGitea(site, isGuess ? AbortSignal.timeout(GUESS_MS) : signal).catch((error) => {
    if (signal?.aborted || (error instanceof RalphError && !isGuess)) throw error;
    const why = errnoOf(error) === 'ABORT_ERR' ? 'it does not answer' : (errnoOf(error) ?? messageOf(error));
    throw usageError(`Could not ask ${site} which forge it is: ${why}.`, next);
  });
  if (!isOne) throw usageError(`${site} does not answer as Gitea or Forgejo does.`, next);
  const token = tokenFor(site);
  const at = (name: string): Forge => new Gitea(site, name, token, signal);
  const found = await at(repo).repository();
  rememberSite(token, site);
  return { at, ...found };
}
