// Which of an ACP agent's ways to log in can work with nobody there.
import type { AuthMethod } from '@agentclientprotocol/sdk';

const NEEDS_A_PERSON = /oauth|browser|device|chatgpt|google|vertex|gateway/i;
const KEY = /api.?key/i;

/**
 * Best first. An agent may drop its stored login when it is told to use another, so a way is tried only where it is
 * the only one, or may well work: `gemini-api-key` where GEMINI_API_KEY is set.
 */
export function unattendedLogins(offered: AuthMethod[], env: Record<string, string | undefined>): string[] {
  const ways = offered.filter((way) => !('type' in way && way.type === 'terminal') && !way._meta?.['terminal-auth']);
  const ids = ways.map(({ id }) => id);
  if (offered.length === 1) return ids;
  const hasKey = (id: string) => id.search(KEY) === 0 || env[id.toUpperCase().replace(/\W/g, '_')];
  return [
    ...ids.filter((id) => !KEY.test(id) && !NEEDS_A_PERSON.test(id)),
    ...ids.filter((id) => KEY.test(id) && hasKey(id)),
  ];
}
