// The git remote as a store that several machines share.

import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  branchRef,
  clip,
  type Git,
  MINUTE,
  oneAtATime,
  oneLine,
  RalphError,
  SECOND,
  type Tip,
  tipOf,
} from '../../../../src/addon.ts';

const CALL = { timeoutMs: 30 * MINUTE, env: { LC_ALL: 'C' } };
const FILE = 'data.json';

/** All that a run keeps in the remote, apart from its branch and shelved work, is under this. */
export const runRef = (run: string, name: string): string => `refs/ralph/fleet/${run}/${name}`;

export interface Move {
  ref: string;
  /** Empty, to delete the ref. */
  to: string;
  /** Where the ref has to be. Empty for a new one; absent where that does not matter. */
  from?: string;
}

export class Gone extends RalphError {
  constructor(url: string, ref: string) {
    super('git', `${url} no longer has ${ref}.`, {
      next: 'If the run was not ended on purpose, go on with: ralph run --resume',
    });
  }
}

export class Remote {
  readonly git: Git;
  readonly url: string;
  readonly #retries: number;
  /** Two fetches into one ref would trip over its lock. */
  readonly #inTurn = oneAtATime();

  /** A call that fails is repeated `retries` times, with pauses that double from a second. */
  constructor(git: Git, url: string, retries = 0) {
    this.git = git;
    this.url = url;
    this.#retries = retries;
  }

  /** Returns git's output, or undefined where it failed in a way that `refusal` matches. */
  async #call(command: string[], refs: string[], refusal?: RegExp, remote = this.url): Promise<string | undefined> {
    for (let tries = 0; ; tries++) {
      const { code, stdout, stderr } = await this.git.try([...command, '--', remote, ...refs], CALL);
      if (code === 0) return stdout.toString('utf8');
      if (refusal?.test(stderr)) return undefined;
      if (tries >= this.#retries || /\[remote rejected\]/.test(stderr))
        throw new RalphError(
          'git',
          `git ${command.includes('lfs') ? 'lfs' : command[0]} failed for ${this.url}: ${clip(oneLine(stderr), 400)}`,
          {
            next: 'Check that this machine can fetch from that remote, and push to it, also under refs/ralph/.',
          },
        );
      await sleep(SECOND * 2 ** tries);
    }
  }

  /** The commits of the refs that `pattern` matches. */
  async list(pattern: string): Promise<Map<string, string>> {
    const lines = (await this.#call(['ls-remote'], [pattern]))?.split('\n').filter(Boolean) ?? [];
    return new Map(lines.map((line) => line.split('\t').reverse() as [string, string]));
  }

  /** Copies a ref, or those that a pattern matches. False where the remote has no such ref. */
  async fetch(ref: string, into = ref): Promise<boolean> {
    const command = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-prune'];
    const call = () => this.#call([...command, '--no-auto-gc'], [`+${ref}:${into}`], /couldn't find remote ref/);
    return (await this.#inTurn(call)) !== undefined;
  }

  /** Where `ref` is in the remote now. */
  async look(ref: string, into = ref): Promise<string | undefined> {
    return (await this.fetch(ref, into)) ? this.git.resolve(into) : undefined;
  }

  /** Where a run's branch is in the remote now. */
  async tip({ run, branch }: { run: string; branch: string }): Promise<Tip> {
    const into = runRef(run, 'tip');
    const tip = (await this.fetch(branchRef(branch), into)) && (await tipOf(this.git, into));
    if (!tip) throw new Gone(this.url, branchRef(branch));
    return tip;
  }

  /** Git LFS sends its objects from a `pre-push` hook, which does not run here. */
  async #pushLargeFiles(commits: string[]): Promise<void> {
    const store = path.resolve(this.git.dir, await this.git.text(['rev-parse', '--git-common-dir']), 'lfs/objects');
    if (commits.length === 0 || !fs.existsSync(store)) return;
    // It finds its store only for a remote that has a name.
    await this.#call(['-c', `remote.ralph-fleet.url=${this.url}`, 'lfs', 'push'], commits, undefined, 'ralph-fleet');
  }

  /** Moves all of the refs or none. False where one was not at its `from`, or another push had it locked. */
  async push(...moves: Move[]): Promise<boolean> {
    await this.#pushLargeFiles([...new Set(moves.flatMap(({ to }) => to || []))]);
    const leases = moves.flatMap(({ ref, from }) => (from === undefined ? [] : [`--force-with-lease=${ref}:${from}`]));
    const refs = moves.map(({ ref, to, from }) => `${from === undefined ? '+' : ''}${to}:${ref}`);
    const command = ['push', '--quiet', '--atomic', '--no-signed', '--no-follow-tags', '--recurse-submodules=no'];
    const raced = /\(stale info\)|cannot lock ref|failed to (?:lock|update ref)|incorrect old value|already exists/;
    return (await this.#call([...command, ...leases], refs, raced)) !== undefined;
  }

  /** Runs `round` until it gives a result. A lock that a dead git left in the remote would make that for ever. */
  async contend<T>(round: () => Promise<T | undefined>): Promise<T> {
    for (let rounds = 0; rounds < 60; rounds++) {
      const result = await round();
      if (result !== undefined) return result;
      await sleep(Math.random() * 30 * rounds);
    }
    throw new RalphError('git', `${this.url} keeps refusing to move a ref.`, {
      next: 'Look for a stale .lock file under its refs/ folder.',
    });
  }

  /** For refs whose name says what they hold, so that it does not matter who gets there first. */
  async put(...moves: Move[]): Promise<void> {
    await this.contend(async () => (await this.push(...moves)) || undefined);
  }

  /** A commit that holds `data`. Hosts take a ref to a commit more readily than one to a blob. */
  async pack(data: unknown, parent?: string): Promise<string> {
    const blob = await this.git.text(['hash-object', '-w', '--stdin'], { input: JSON.stringify(data) });
    const tree = await this.git.text(['mktree'], { input: `100644 blob ${blob}\t${FILE}\n` });
    return this.git.commitTree(tree, parent, "Ralph's records");
  }

  async unpack<T>(commit: string): Promise<T> {
    return JSON.parse(await this.git.text(['cat-file', 'blob', `${commit}:${FILE}`]));
  }

  async store(ref: string, data: unknown): Promise<void> {
    await this.put({ ref, to: await this.pack(data) });
  }

  /** What `store` was given, which never changes. */
  async load<T>(ref: string): Promise<T> {
    const commit = (await this.git.resolve(ref)) ?? (await this.look(ref));
    if (!commit) throw new Gone(this.url, ref);
    return this.unpack(commit);
  }

  /** Drops this repository's copies of a run's refs. */
  async forget(run: string): Promise<void> {
    const input = await this.git.bytes(['for-each-ref', '--format=delete %(refname)', runRef(run, '')]);
    await this.git.bytes(['update-ref', '--stdin'], { input });
  }
}
