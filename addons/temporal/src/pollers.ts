// The server lists who polls a queue, by a name of their choosing. That is how a new run learns the fleet's size.
import type { Client } from '@temporalio/client';
import { SECOND } from '../../../src/core/duration.ts';
import { soon } from './connection.ts';

const ACTIVITY_QUEUE = 2;

export const identityOf = (name: string, slots: number): string => `${name} (slots: ${slots})`;

/** The slots of all the workers that have polled `queue` in the last few minutes. */
export async function slotsOn(client: Client, queue: string): Promise<number> {
  const request = { namespace: client.options.namespace, taskQueue: { name: queue }, taskQueueType: ACTIVITY_QUEUE };
  const { pollers } = await soon(client, () => client.workflowService.describeTaskQueue(request), 10 * SECOND);
  return pollers.reduce((sum, { identity }) => sum + Number(/\(slots: (\d+)\)$/.exec(identity ?? '')?.[1] ?? 0), 0);
}
