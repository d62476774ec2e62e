// A scratch project with a bare remote, and workers that are processes of their own.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { Scratch } from '../../../../test/support/scratch.js';

export const ADD_ON = path.join(import.meta.dirname, '../../dist/ralph-temporal.js');
const WORKFLOW = path.join(ADD_ON, '../workflow.cjs');

Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions: { logging: { filter: 'ERROR' } } });

export class Fleet extends Scratch {
  constructor(server, files) {
    super(files);
    this.server = server;
    this.remote = path.join(this.dir, 'shop.git');
    this.sh('git init -q --bare ../shop.git');
    fs.symlinkSync(ADD_ON, this.at('../bin/ralph-temporal'));
    this.flags = ['--temporal', server.address, '--remote', this.remote];
  }

  addOn(args, env) {
    const child = spawn(process.execPath, [ADD_ON, ...args], { cwd: this.root, env: { ...this.env, ...env } });
    this.children.push(child);
    const started = { child, out: '' };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (started.out += text));
    started.done = new Promise((resolve) => child.on('close', (code) => resolve({ code, out: started.out })));
    return started;
  }

  /** Resolves once it serves. Its agents, gates and hooks find its name in `WORKER`. */
  async worker(name, flags = [], env = {}) {
    const own = ['--temporal', this.server.address, '--allow-remote', this.remote, '--name', name];
    const worker = this.addOn(['worker', ...own, ...flags], { WORKER: name, ...env });
    await this.until(() => worker.out.includes('serves') || worker.child.exitCode !== null);
    if (worker.child.exitCode !== null) throw new Error(worker.out);
    return worker;
  }

  async workers(...names) {
    return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await this.worker(name)])));
  }

  /** Resolves once it has the run in memory. The others wait for it as long as `patience`. */
  async holder(patience) {
    await this.until(() => this.handle?.describe().catch(() => {}));
    const { taskQueue } = await this.handle.describe();
    const args = [path.join(import.meta.dirname, 'holder.js'), this.server.address, taskQueue, WORKFLOW, patience];
    const child = spawn(process.execPath, args, { env: this.env, stdio: 'ignore' });
    this.children.push(child);
    await this.until(async () => (await this.handle.describe()).raw.pendingActivities.length > 0);
    return child;
  }

  launch = (...flags) => this.start(['run', ...this.flags, ...flags]);
  run = (code, ...flags) => this.exits(code, 'run', ...this.flags, ...flags);

  async until(holds) {
    for (const end = Date.now() + 90_000; !(await holds()); await sleep(50)) {
      if (Date.now() > end) throw new Error(`Gave up waiting for ${holds}\n${JSON.stringify(this.events().slice(-8))}`);
    }
  }

  /** The latest run's journal on the starting machine. */
  events() {
    const run = this.has('.git/ralph/runs') && fs.readdirSync(this.at('.git/ralph/runs')).sort().at(-1);
    const file = `.git/ralph/runs/${run}/journal.jsonl`;
    const lines = this.has(file) ? this.read(file).split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }
  saw = (type) => this.events().filter((event) => event.type === type);
  notices = () => this.saw('notice').map(({ text }) => text);

  inRemote = (command) => this.lines(`git -C ../shop.git ${command}`);
  landedInRemote = () => this.inRemote(`log --reverse --format='%(trailers:key=Ralph-Story,valueonly)' --branches`);

  get handle() {
    const [first] = this.events();
    return first && this.server.client.workflow.getHandle(`ralph-${first.run}`);
  }
  histories = () => this.server.histories(this.events()[0].run);
  replay = (history) => Worker.runReplayHistory({ workflowBundle: { codePath: WORKFLOW } }, history);

  /** The workflow's events, numbered: as the server has them, and as the starting machine has. */
  async published() {
    const all = [];
    for (const event of (await this.histories()).flatMap(({ events }) => events)) {
      const memo = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo.fields.journal;
      const { from, events } = memo ? JSON.parse(Buffer.from(memo.data)) : { events: [] };
      for (const [i, entry] of events.entries()) all[from + i] = { ...entry, serial: from + i + 1 };
    }
    return all;
  }
  mirrored = () => this.events().filter(({ serial }) => serial);

  /** The run has ended on the fleet, whatever this machine knows of it. */
  async ended() {
    await this.until(async () => (await this.handle.describe()).status.name === 'COMPLETED');
  }

  /** Puts `body` before every git call of workers started with the returned environment. It may call `real`. */
  gitShim(body) {
    const real = this.sh('command -v git');
    this.write('../shim/git', `#!/bin/sh\nreal() { '${real}' "$@"; }\n${body}\nexec '${real}' "$@"\n`, 0o755);
    return { PATH: `${this.at('../shim')}:${this.env.PATH}` };
  }
}
