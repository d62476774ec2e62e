// `ralph-temporal worker`: serves the queues of the remotes that it allows, until it is told to stop.

import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import {
  acquireLock,
  checkSandbox,
  endOrphans,
  formatClock,
  oneLine,
  packageFile,
  plural,
  RalphError,
  readLock,
  setOwner,
} from '../../../../src/addon.ts';
import { clientOf, type Server, serverAt, unreachable } from '../connection.ts';
import { stateFolder } from '../home.ts';
import { identityOf, slotsOn, untilListed } from '../pollers.ts';
import { landerQueue } from '../protocol.ts';
import { fingerprint, queueOf, remoteAddress } from '../remote/address.ts';
import { Remote } from '../remote/remote.ts';
import { createActivities } from './activities.ts';
import { Clone } from './clone.ts';
import { SlotPool } from './slot-pool.ts';

export interface WorkerFlags {
  temporal?: string;
  allowRemote: string[];
  name: string;
  slots: number;
  sandbox?: boolean;
}

const say = (line: string) => void process.stdout.write(`${formatClock(Date.now())} ${oneLine(line)}\n`);

/** Agents and gates inherit the environment, and with these they could give orders to the whole fleet. */
function withholdCredentials(): string[] {
  const { TEMPORAL_CONFIG_FILE, TEMPORAL_TLS_CLIENT_KEY_PATH } = process.env;
  for (const name of Object.keys(process.env)) if (name.startsWith('TEMPORAL_')) delete process.env[name];
  return [TEMPORAL_CONFIG_FILE, TEMPORAL_TLS_CLIENT_KEY_PATH].flatMap((file) => file || []);
}

export async function runWorker(flags: WorkerFlags, signal: AbortSignal): Promise<void> {
  const { name, sandbox = false } = flags;
  const server = serverAt(flags.temporal);
  const policy = { sandbox, secrets: withholdCredentials() };
  const urls = new Set(flags.allowRemote.map((url) => remoteAddress(url, process.cwd())));
  if (sandbox) await checkSandbox();
  const home = stateFolder('workers', name);
  const holder = readLock(home);
  if (holder)
    throw new RalphError('locked', `A worker named ${name} is running here already (pid ${holder.pid}).`, {
      next: 'Give this one another --name, or give that one more --slots.',
    });
  const lock = acquireLock(home, { run: name });
  try {
    const owner = `worker-${fingerprint(home)}`;
    await endOrphans(owner);
    setOwner(owner);
    const clones = [...urls].map((url) => new Clone(home, url, policy));
    for (const clone of clones) {
      await clone.open();
      await new Remote(clone.remote.git, clone.remote.url).list('HEAD');
    }
    await serve(server, clones, flags, signal);
  } finally {
    lock.release();
  }
}

async function serve(
  server: Server,
  clones: Clone[],
  { name, slots }: WorkerFlags,
  leaving: AbortSignal,
): Promise<void> {
  const client = clientOf(server);
  await slotsOn(client, queueOf('')).catch((cause) => Promise.reject(unreachable(server, cause)));
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger('ERROR', ({ message }) => say(`Temporal: ${message}`)),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const connection = await NativeConnection.connect(server.options);
  const pool = new SlotPool(name, clones);
  const { attempt, ...others } = createActivities({ name, client, pool, leaving, say });
  const common = {
    connection,
    namespace: server.namespace,
    identity: identityOf(name, slots),
    // A cancellation arrives with the answer to a heartbeat.
    maxHeartbeatThrottleInterval: '1s',
    maxConcurrentActivityTaskPolls: 1,
  } satisfies Partial<WorkerOptions>;

  const workers: Worker[] = [];
  for (const { remote } of clones) {
    const taskQueue = queueOf(remote.url);
    workers.push(
      await Worker.create({
        ...common,
        taskQueue,
        activities: { attempt },
        maxConcurrentActivityTaskExecutions: slots,
        workflowBundle: { codePath: packageFile('workflow.cjs') },
        maxCachedWorkflows: 20,
        maxConcurrentWorkflowTaskExecutions: 4,
        maxConcurrentWorkflowTaskPolls: 2,
        // How long the run waits for the worker that has it in memory, if that one has died.
        stickyQueueScheduleToStartTimeout: '2s',
      }),
      await Worker.create({
        ...common,
        taskQueue: landerQueue(taskQueue),
        activities: others,
        // Each slot's story may be in the landing queue, beside the one that lands.
        maxConcurrentActivityTaskExecutions: slots + 1,
      }),
    );
  }

  const running = workers.map((worker) => worker.run());
  for (const { remote, top } of clones) {
    const announce = () => say(`${name} serves ${remote.url} with ${plural(slots, 'slot')}, in ${top}`);
    void untilListed(client, queueOf(remote.url), common.identity).then(announce);
  }
  function stop(): void {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  }
  leaving.addEventListener('abort', stop);
  if (leaving.aborted) stop();
  try {
    await Promise.all(running);
  } finally {
    stop();
    await Promise.allSettled(running);
    await pool.clear();
    await Promise.all([connection.close(), client.connection.close()]);
  }
}
