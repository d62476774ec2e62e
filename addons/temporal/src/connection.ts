import { Client, Connection } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { messageOf, RalphError, SECOND } from '../../../src/addon.ts';

export type Server = ReturnType<typeof serverAt>;

/** The namespace, TLS and API key come from Temporal's own variables and profiles. So does the default address. */
export function serverAt(given: string | undefined) {
  const { connectionOptions, namespace = 'default' } = readSettings();
  const { address: configured, tls, apiKey, metadata } = connectionOptions;
  const address = given ?? configured;
  if (address) return { namespace, options: { address, tls, apiKey, metadata } };
  throw new RalphError('usage', 'No Temporal server is named.', {
    next: 'Give --temporal HOST:PORT, or set TEMPORAL_ADDRESS.',
  });
}

function readSettings() {
  try {
    return loadClientConnectConfig();
  } catch (cause) {
    throw new RalphError('config', `Temporal's settings cannot be read: ${messageOf(cause)}`, {
      next: 'Check the TEMPORAL_ variables, and the profile in temporal.toml.',
      cause,
    });
  }
}

/** It connects when it is first used. */
export function clientOf({ namespace, options }: Server): Client {
  const channelArgs = { 'grpc.max_reconnect_backoff_ms': 3000 };
  return new Client({ namespace, connection: Connection.lazy({ ...options, channelArgs }) });
}

/** Without a deadline, a call to a server that is away is tried again and again. */
export const soon = <T>(client: Client, call: () => Promise<T>, ms = 5 * SECOND): Promise<T> =>
  client.withDeadline(Date.now() + ms, call);

export const NO_ANSWER = 'it gave no answer';

/** The SDK wraps what the server said in words of its own. */
export function reasonOf(error: unknown): string {
  if (error instanceof RalphError) return error.message;
  if (error instanceof Error && error.cause) return reasonOf(error.cause);
  return messageOf(error).includes('DEADLINE_EXCEEDED') ? NO_ANSWER : messageOf(error);
}

export const unreachable = ({ options, namespace }: Server, cause: unknown): RalphError =>
  new RalphError(
    'config',
    `Temporal at ${options.address} (namespace ${namespace}) cannot be used: ${reasonOf(cause)}`,
    {
      next: 'Check the address and the TEMPORAL_ variables. To try it on this machine: ralph-temporal trial',
      cause,
    },
  );
