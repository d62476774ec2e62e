import { createHash } from 'node:crypto';
import path from 'node:path';
import { RalphError } from '../../../../src/addon.ts';

/** Raised when workers of two versions could not share a run. They then share no queue either. */
const PROTOCOL = 1;

/** The one spelling by which the starting machine and the workers know a remote. */
export function remoteAddress(given: string, cwd: string): string {
  if (/^\w+:\/\/[^/@]*:[^/@]*@|^https?:\/\/[^/@]+@/i.test(given)) {
    throw new RalphError('usage', "The remote's URL holds a login, which would be stored on the Temporal server.", {
      next: 'Leave it out, and give each machine a git credential helper or an SSH key.',
    });
  }
  if (/^-|^\w+::|\p{Cc}/u.test(given))
    throw new RalphError('usage', `${JSON.stringify(given)} is not the URL of a git remote.`, {
      next: 'Give one such as git@example.com:team/shop.git.',
    });
  return /^[^/]+:/.test(given) ? given.replace(/\/+$/, '') : path.resolve(cwd, given);
}

export const fingerprint = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);

/** Each remote has a queue of its own, so a worker is only ever offered work that it allows. */
export const queueOf = (remote: string): string => `ralph-${PROTOCOL}-${fingerprint(remote)}`;
