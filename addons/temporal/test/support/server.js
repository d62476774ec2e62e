// A real Temporal server on loopback, with a database file that outlives it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';

export const TEMPORAL = process.env.PATH.split(path.delimiter)
  .map((dir) => path.join(dir, 'temporal'))
  .find((file) => fs.existsSync(file));

/** Below the ports that the system hands out, one of which a client could take while the server restarts. */
export async function freePort() {
  for (;;) {
    const port = 20_000 + Math.floor(Math.random() * 12_000);
    const probe = net.createServer().listen(port, '127.0.0.1');
    if (!(await once(probe, 'listening').catch(() => false))) continue;
    await once(probe.close(), 'close');
    return port;
  }
}

export class Server {
  /** `settings` are the server's dynamic config. */
  static async start(settings = {}) {
    if (!TEMPORAL) throw new Error('`temporal` is not on the PATH. Install it: https://docs.temporal.io/cli');
    const server = new Server();
    server.dir = fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-temporal-'));
    server.port = await freePort();
    server.address = `127.0.0.1:${server.port}`;
    server.settings = Object.entries(settings).flatMap((pair) => ['--dynamic-config-value', pair.join('=')]);
    const channelArgs = { 'grpc.max_reconnect_backoff_ms': 200, 'grpc.initial_reconnect_backoff_ms': 200 };
    server.client = new Client({ connection: Connection.lazy({ address: server.address, channelArgs }) });
    await server.up();
    return server;
  }

  async up() {
    const place = ['--ip', '127.0.0.1', '--port', String(this.port), '--db-filename', 'temporal.db'];
    const args = ['server', 'start-dev', '--headless', '--namespace', 'team', ...place, ...this.settings];
    this.child = spawn(TEMPORAL, args, { cwd: this.dir, env: { HOME: this.dir }, stdio: ['ignore', 'ignore', 'pipe'] });
    let said = '';
    this.child.stderr.on('data', (text) => (said += text));
    const request = { namespace: 'default', taskQueue: { name: 'none' } };
    for (let tries = 0; tries < 600 && this.child.exitCode === null; tries++) {
      if (await this.client.workflowService.describeTaskQueue(request).catch(() => {})) return;
      await sleep(100);
    }
    throw new Error(`The Temporal server did not start: ${said}`);
  }

  async kill() {
    if (this.child.kill('SIGKILL')) await once(this.child, 'exit');
  }

  async remove() {
    await this.client.connection.close();
    await this.kill();
    fs.rmSync(this.dir, { recursive: true, force: true });
  }

  /** The history of each of a run's executions, oldest first. */
  async histories(run) {
    const all = [];
    for (let runId; all.length === 0 || runId; ) {
      all.unshift(await this.client.workflow.getHandle(`ralph-${run}`, runId).fetchHistory());
      runId = all[0].events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
    }
    return all;
  }
}
