// A worker's own copy of one remote, and what each run's slots share.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {
  backupsDir,
  type Config,
  checkSandbox,
  clearStaleLocks,
  configOf,
  createScope,
  Git,
  HOUR,
  loadLayers,
  makePrivateDir,
  oneAtATime,
  type Project,
  type RunScope,
  removeWorktrees,
  slug,
  writeAtomic,
} from '../../../../src/addon.ts';
import type { RunAddress } from '../protocol.ts';
import { fingerprint } from '../remote/address.ts';
import { type Brief, briefRef } from '../remote/brief.ts';
import { Remote, runRef } from '../remote/remote.ts';

/** About half a minute of pauses, so that a hiccup of the remote does not cost an agent's work. */
const RETRIES = 5;
const LOGS_KEPT_MS = 14 * 24 * HOUR;

export interface Policy {
  /** Confine every run, whatever it asks for. */
  sandbox: boolean;
  /** Files with this worker's Temporal credentials. */
  secrets: string[];
}

/** One run on this worker. */
export interface WorkerRun {
  project: Project;
  scope: RunScope;
  brief: Brief;
}

export class Clone {
  readonly remote: Remote;
  readonly top: string;
  readonly #runs: string;
  readonly #policy: Policy;
  readonly #workerRuns = new Map<string, WorkerRun>();
  readonly #inTurn = oneAtATime();

  constructor(home: string, url: string, policy: Policy) {
    const name = slug(path.basename(url, '.git')) || 'project';
    const dir = path.join(home, `${name}-${fingerprint(url)}`);
    this.top = makePrivateDir(path.join(dir, name));
    this.#runs = makePrivateDir(path.join(dir, `${name}.runs`));
    // It has no `origin`, so an agent's habitual `git push` goes nowhere.
    this.remote = new Remote(new Git(this.top), url, RETRIES);
    this.#policy = policy;
  }

  /** Also clears up after a worker that was killed. */
  async open(): Promise<void> {
    const gitDir = path.join(this.top, '.git');
    if (!fs.existsSync(gitDir)) await this.remote.git.bytes(['init', '--quiet']);
    // Git LFS downloads from there, and nothing can be pushed to it.
    await this.remote.git.bytes(['config', 'remote.downloads.url', this.remote.url]);
    await this.remote.git.bytes(['config', 'remote.downloads.pushurl', '/dev/null']);
    const refs = fs.existsSync(path.join(gitDir, 'reftable')) ? 'reftable' : 'refs';
    const inRefs = fs.readdirSync(path.join(gitDir, refs), { recursive: true, encoding: 'utf8' });
    const names = [...fs.readdirSync(gitDir), ...inRefs.map((name) => `${refs}/${name}`)];
    await clearStaleLocks(names.filter((name) => name.endsWith('.lock')).map((name) => path.join(gitDir, name)));
    for (const run of fs.readdirSync(this.#runs)) {
      const dir = path.join(this.#runs, run);
      const isOld = Date.now() - fs.statSync(dir).mtimeMs > LOGS_KEPT_MS;
      await this.leave(run);
      if (isOld) fs.rmSync(dir, { recursive: true, force: true });
    }
  }

  #project(run: string, prefix = ''): Project {
    const [{ top }, root] = [this, path.join(this.top, prefix)];
    const gitDir = path.join(top, '.git');
    return { root, cwd: root, stateDir: path.join(this.#runs, run), repo: { top, gitDir, commonDir: gitDir } };
  }

  workerRun(where: RunAddress): Promise<WorkerRun> {
    return this.#inTurn(async () => {
      const workerRun = this.#workerRuns.get(where.run) ?? (await this.#build(where));
      this.#workerRuns.set(where.run, workerRun);
      return workerRun;
    });
  }

  async #build(where: RunAddress): Promise<WorkerRun> {
    const { remote } = this;
    const { run } = where;
    const brief = await remote.load<Brief>(briefRef(run));
    const settings = { ...brief.settings, sandbox: brief.settings.sandbox || this.#policy.sandbox };
    if (settings.sandbox) await checkSandbox();
    await remote.git.bytes(['checkout', '--quiet', '--force', '--detach', (await remote.tip(where)).commit]);
    await this.#adopt(brief);
    const project = this.#project(run, brief.prefix);
    makePrivateDir(project.stateDir);
    const config = await this.#config(project, brief);
    return { project, brief, scope: createScope({ project, config, settings, run, emit() {} }) };
  }

  async #adopt({ ignored, user }: Brief): Promise<void> {
    const { git } = this.remote;
    const patterns = ignored.map((file) => `/${file.replace(/[\\*?[ ]/g, '\\$&')}\n`);
    writeAtomic(path.join(this.top, '.git/info/exclude'), patterns.join(''));
    for (const [key, value] of Object.entries(user)) {
      const own = (await git.ask(['config', '--global', '--includes', `user.${key}`])) !== undefined;
      if (!own) await git.bytes(['config', '--local', '--', `user.${key}`, value]);
    }
  }

  /** How engines start, and with which credentials, is for the branch's config and this machine's own to say. */
  async #config({ root }: Project, { setup, copy }: Brief): Promise<Config> {
    const layers = await loadLayers(root);
    const config = configOf(layers);
    // A project must not open up a sandbox that the worker insists on.
    const { writable } = (this.#policy.sandbox ? configOf(layers.filter(({ scope }) => scope === 'user')) : config)
      .sandbox;
    const hidden = [...config.sandbox.hidden, ...this.#policy.secrets, path.join(os.homedir(), '.config/temporalio')];
    return { ...config, setup, copy, sandbox: { writable, hidden } };
  }

  /** Removes a run's worktrees and refs. Its logs stay. */
  leave(run: string): Promise<void> {
    return this.#inTurn(async () => {
      const { git } = this.remote;
      const project = this.#project(run);
      this.#workerRuns.delete(run);
      removeWorktrees(project);
      fs.rmSync(backupsDir(project.stateDir), { recursive: true, force: true });
      // Without a ref to the branch, the next fetch would start from nothing.
      const tip = await git.resolve(runRef(run, 'tip'));
      if (tip) await git.bytes(['update-ref', 'refs/ralph/latest', tip]);
      await this.remote.forget(run);
    });
  }
}
