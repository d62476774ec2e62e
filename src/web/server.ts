import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { errnoOf, messageOf, RalphError } from '../core/errors.ts';
import { newToken } from './access.ts';
import { type Address, reachableAs } from './address.ts';
import type { Catalog } from './catalog.ts';
import { createRoutes } from './routes.ts';

const USUAL_PORT = 7257;

export interface Serving {
  ip: string;
  port: number;
  /** Each holds the token. */
  links: string[];
  close(): void;
}

export async function startServer(options: { address: Address; names: string[]; catalog: Catalog }): Promise<Serving> {
  const { address, names, catalog } = options;
  const server = await listen(address);
  const { address: ip, port } = server.address() as AddressInfo;
  const close = () => server.close().closeAllConnections();
  const token = newToken();
  try {
    server.on('request', getRequestListener(createRoutes({ token, port, names: [address.host, ...names], catalog })));
  } catch (error) {
    close();
    throw error;
  }
  const links = reachableAs(address.host, ip).map((host) => `http://${host}:${port}/?token=${token}`);
  return { ip, port, links, close };
}

async function listen({ host, port }: Address): Promise<http.Server> {
  const server = http.createServer();
  try {
    await once(server.listen(port ?? USUAL_PORT, host), 'listening');
    return server;
  } catch (cause) {
    const code = errnoOf(cause);
    if (code === 'EADDRINUSE' && port === undefined) return listen({ host, port: 0 });
    const [problem, next] = explain(code, host, port) ?? [`${messageOf(cause)}.`, 'Try another address.'];
    throw new RalphError('usage', `Cannot listen on ${host}: ${problem}`, { next, cause });
  }
}

function explain(code: string | undefined, host: string, port?: number): [problem: string, next: string] | undefined {
  if (code === 'EADDRINUSE') return [`port ${port} is in use.`, 'Choose another, or leave it out to get a free one.'];
  if (code === 'EACCES') return [`you may not use port ${port}.`, 'Choose one above 1023.'];
  if (!['EADDRNOTAVAIL', 'ENOTFOUND', 'EAI_AGAIN'].includes(code ?? '')) return undefined;
  return [`${host} is not this machine.`, 'Give one of its own addresses. On a tailnet: --listen "$(tailscale ip -4)"'];
}
