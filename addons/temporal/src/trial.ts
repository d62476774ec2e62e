// `ralph-temporal trial`: a server, a remote and two workers, all on this machine.

import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  clipMiddle,
  Git,
  openProject,
  packageFile,
  printable,
  RalphError,
  type Supervised,
  shellQuote,
  supervise,
  which,
} from '../../../src/addon.ts';
import { clientOf } from './connection.ts';
import { stateFolder } from './home.ts';
import { slotsOn } from './pollers.ts';
import { fingerprint, queueOf } from './remote/address.ts';

const LOOPBACK = '127.0.0.1';
const WORKERS = ['trial-1', 'trial-2'];

export interface TrialFlags {
  port: number;
  sandbox?: boolean;
}

async function requireFree(port: number): Promise<void> {
  const probe = net.createServer().listen(port, LOOPBACK);
  await once(probe, 'listening').catch((cause) => {
    throw new RalphError('usage', `Port ${port} cannot be used: ${cause.message}`, {
      next: 'Name another with --port.',
    });
  });
  await once(probe.close(), 'close');
}

export async function runTrial({ port, sandbox }: TrialFlags, signal: AbortSignal): Promise<void> {
  const temporal = which('temporal');
  if (!temporal)
    throw new RalphError('usage', "A trial needs Temporal's CLI, and `temporal` is not on the PATH.", {
      next: 'Install it: https://docs.temporal.io/cli',
    });
  const { repo } = await openProject();
  if (!repo)
    throw new RalphError('usage', 'A trial is for a git repository.', { next: "Start it in your project's folder." });
  await requireFree(port);
  const dir = stateFolder('trials', fingerprint(repo.top));
  const [address, remote] = [`${LOOPBACK}:${port}`, path.join(dir, 'remote.git')];
  await new Git(dir).bytes(['init', '--quiet', '--bare', remote]);

  // The user's settings are for another server.
  const env = Object.fromEntries(
    Object.keys(process.env).flatMap((name) => (/^TEMPORAL_/.test(name) ? [[name, undefined]] : [])),
  );
  const children: Supervised[] = [];
  let [said, hasFailed] = ['', false];
  function start(command: string, args: string[], onOutput: (text: string) => void): void {
    const collect = (chunk: Buffer) => onOutput(printable(chunk.toString()));
    const child = supervise({ command, args, cwd: dir, env, onStdout: collect, onStderr: collect });
    children.unshift(child);
    void child.done.then(() => (hasFailed = true));
  }
  async function until(holds: () => Promise<boolean>): Promise<void> {
    while (!signal.aborted && !hasFailed && !(await holds().catch(() => false))) await sleep(200);
    if (hasFailed) throw new RalphError('failed', `Part of the trial has ended.\n${said}`, { next: 'Start it again.' });
  }

  const client = clientOf({
    namespace: 'default',
    options: { address, tls: undefined, apiKey: undefined, metadata: undefined },
  });
  const hasSlots = (wanted: number) => async () => (await slotsOn(client, queueOf(remote))) >= wanted;
  try {
    const server = ['server', 'start-dev', '--headless', '--ip', LOOPBACK, '--port', String(port)];
    start(temporal, [...server, '--db-filename', 'temporal.db', '--log-level', 'error'], (text) => {
      said = clipMiddle(said + text, 2000);
    });
    await until(hasSlots(0));
    for (const name of WORKERS) {
      const flags = [
        '--temporal',
        address,
        '--allow-remote',
        remote,
        '--name',
        name,
        ...(sandbox ? ['--sandbox'] : []),
      ];
      start(process.execPath, [packageFile('ralph-temporal.js'), 'worker', ...flags], (text) =>
        process.stdout.write(text.replace(/^(?=.)/gm, `${name}  `)),
      );
    }
    await until(hasSlots(WORKERS.length));
    const command = `ralph run --temporal ${address} --remote ${shellQuote(remote)}`;
    if (!signal.aborted) process.stdout.write(`\nIn another terminal:\n  ${command}\nCtrl+C ends the trial.\n\n`);
    await until(async () => false);
  } finally {
    await client.connection.close();
    // The workers need the server to hand their work back.
    for (const child of children) {
      child.stop();
      await child.done;
    }
  }
}
