// The server lists who polls a queue, by a name of their choosing. That is how a new run learns the fleet's size.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { SECOND } from '../../../src/addon.ts';
import { soon } from './connection.ts';

const ACTIVITY_QUEUE = 2;

export const identityOf = (name: string, slots: number): string => `${name} (slots: ${slots})`;

/** The workers that have polled `queue` in the last few minutes. */
async function pollersOf(client: Client, queue: string): Promise<string[]> {
  const request = { namespace: client.options.namespace, taskQueue: { name: queue }, taskQueueType: ACTIVITY_QUEUE };
  const { pollers } = await soon(client, () => client.workflowService.describeTaskQueue(request), 10 * SECOND);
  return pollers.map(({ identity }) => identity ?? '');
}

export async function slotsOn(client: Client, queue: string): Promise<number> {
  const pollers = await pollersOf(client, queue);
  return pollers.reduce((sum, identity) => sum + Number(/\(slots: (\d+)\)$/.exec(identity)?.[1] ?? 0), 0);
}

/** Until then, a new run would not count the worker. The wait is a courtesy, so it is short and never fails. */
export async function untilListed(client: Client, queue: string, identity: string): Promise<void> {
  for (const end = Date.now() + 10 * SECOND; Date.now() < end; await sleep(100, undefined, { ref: false })) {
    if ((await pollersOf(client, queue).catch((): string[] => [])).includes(identity)) return;
  }
}
