// Keeps a worktree usable: the ignored files that the config lists, submodules, and the setup command.
import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../../core/errors.ts';
import { type GateResult, isGreen } from '../../core/gate.ts';
import { gateFailure } from '../../core/judge.ts';
import { detectSetup } from '../../gates/index.ts';
import { statIn } from '../../git/disk.ts';
import { Git } from '../../git/git.ts';
import { SUBMODULE } from '../../git/trees.ts';
import type { OpenJob } from '../../loop/ports.ts';
import { readBytes } from '../../sys/files.ts';
import { matches, reachesInto } from '../../sys/globs.ts';
import type { Checkout } from '../checkout.ts';
import { copyHooks } from '../hooks.ts';
import type { Place, RunScope } from '../run-scope.ts';
import { sortAfterCommands } from '../sort-output.ts';
import { treeIn } from '../tree.ts';

const SUBMODULES = 'git submodule update --init --recursive';
/** What a setup command of the user's own is likely to read. */
const LOCK_FILE = /[.-]lock(?:b|\.\w+)?$|^go\.sum$|^requirements.*\.txt$/;

/** From the folder that `git` is bound to. A folder is listed as a whole, with a closing slash. */
const untrackedIn = (git: Git) => git.fields(['ls-files', '-z', '--others', '--directory']);

/** Copies what `globs` match among the files that git does not track. Returns whether there was anything. */
async function copyIn(from: string, to: string, globs: readonly string[], home: string): Promise<boolean> {
  if (globs.length === 0) return false;
  const files = (await untrackedIn(new Git(from))).flatMap((entry) => {
    const name = entry.replace(/\/$/, '');
    if (name === entry || matches(name, globs)) return [name];
    if (!reachesInto(entry, globs)) return [];
    return fs.readdirSync(path.join(from, entry), { recursive: true, encoding: 'utf8' }).map((file) => entry + file);
  });
  const wanted = files.filter((file) => matches(file, globs) && !statIn(to, file));
  for (const file of wanted) {
    const source = path.join(from, file);
    // A link that leads out of the repository would lead nowhere from a worktree.
    const target = fs.existsSync(source) ? fs.realpathSync(source) : source;
    const options = { recursive: true, force: false, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE };
    fs.cpSync(target.startsWith(`${home}/`) ? source : target, path.join(to, file), options);
  }
  return wanted.length > 0;
}

export const setupFault = (result: GateResult) =>
  new RalphError(
    'config',
    `A worktree could not be prepared: ${gateFailure(result).reason.replace('setup gate', 'setup')}`,
    {
      next: 'Set `setup` in the config to a command that works in a fresh clone, and list the ignored files that it needs under `copy`.',
    },
  );

export class WorktreeSetup {
  readonly #scope: RunScope;
  readonly #place: Place;
  readonly #checkout: Checkout;
  readonly #root: string;
  /** What the copies and the setup have put there. Absent until they have. */
  #supplied?: string[];
  /** What the setup last succeeded on. */
  #stamp?: string;

  constructor(scope: RunScope, place: Place, checkout: Checkout) {
    this.#scope = scope;
    this.#place = place;
    this.#checkout = checkout;
    this.#root = path.join(place.git.dir, scope.prefix);
  }

  /** An agent's `git clean` can take them away. */
  get isIntact(): boolean {
    return this.#supplied?.every((file) => this.#checkout.stat(file)) ?? false;
  }

  /** The setup command, and a stamp that changes when it has to run again. */
  async #setup(): Promise<{ command: string; stamp: string } | undefined> {
    const root = this.#root;
    const { setup } = this.#scope.config;
    const detected = detectSetup(root, path.join(this.#scope.home, this.#scope.prefix));
    const hasSubmodules = this.#checkout.stat('.gitmodules') !== undefined;
    // An empty `setup` turns it all off.
    const steps = setup?.trim() === '' ? [] : [hasSubmodules && SUBMODULES, setup ?? detected?.command];
    const command = steps.filter(Boolean).join(' && ');
    if (command === '') return undefined;

    const others = fs.existsSync(root) ? fs.readdirSync(root).filter((name) => LOCK_FILE.test(name)) : [];
    const locks = [
      ...(detected?.lockfiles ?? []),
      ...others.filter((name) => !this.#supplied?.includes(path.join(this.#scope.prefix, name))),
    ];
    const entries = hasSubmodules ? await this.#checkout.git.fields(['ls-files', '-z', '--stage']) : [];
    const pins = entries.filter((entry) => entry.startsWith(SUBMODULE));
    const contents = locks.map((file) => readBytes(path.join(root, file))?.toString('latin1'));
    return { command, stamp: [command, ...pins, ...contents].join('\0') };
  }

  /** Before work leaves the worktree. An agent that changed a lockfile has installed what the next story may not have. */
  async noteLockFiles(): Promise<void> {
    if (this.#stamp !== undefined && this.#stamp !== (await this.#setup())?.stamp) this.#stamp = undefined;
  }

  /** Something else has taken the place of what the setup made. */
  forget(): void {
    this.#supplied = undefined;
  }

  /** Removes what is neither in the commit, nor from the copies and the setup. */
  async removeStrays(): Promise<void> {
    const { git } = this.#checkout;
    const strays = (await untrackedIn(git)).filter((name) => !this.#supplied?.includes(name));
    for (const name of strays) fs.rmSync(path.join(git.dir, name), { recursive: true, force: true });
  }

  /** Returns the setup's result, if it was due. */
  async supply(job: OpenJob, signal: AbortSignal, { withHooks = false } = {}): Promise<GateResult | undefined> {
    const checkout = this.#checkout;
    const { home, prefix, config } = this.#scope;
    const isBare = !this.isIntact;
    const hasCopied = isBare && (await copyIn(path.join(home, prefix), this.#root, config.copy, home));
    const hasHooks = isBare && withHooks && (await copyHooks(home, checkout.git.dir));
    const setup = await this.#setup();
    const isDue = setup && (isBare || setup.stamp !== this.#stamp);
    this.#supplied ??= [];
    if (!isDue && !hasCopied && !hasHooks) return undefined;

    const { tree } = checkout;
    const result = isDue ? await this.#run(setup.command, job, signal) : undefined;
    await sortAfterCommands(checkout, () => false);
    await checkout.moveTo(tree);
    const untracked = await untrackedIn(checkout.git.withIndex(checkout.snapshots.index));
    this.#supplied = untracked.filter((file) => !this.#scope.planPaths.includes(file));
    if (isDue) this.#stamp = result && isGreen(result) ? (await this.#setup())?.stamp : undefined;
    return result;
  }

  async #run(command: string, job: OpenJob, signal: AbortSignal): Promise<GateResult | undefined> {
    const scope = this.#scope;
    const gate = { name: 'setup', command };
    const log = scope.logFile(`${job.sequence}-setup-${job.slot + 1}`);
    scope.emit({ type: 'gate-started', story: job.story, gate, log });
    const { runGate } = treeIn(scope, this.#place, { job, signal });
    const first = await runGate(gate, log);
    const result = first.hadCompany && !signal.aborted ? await runGate(gate, log, { retryOf: first }) : first;
    if (signal.aborted) return undefined;
    scope.emit({ type: 'gate-ended', story: job.story, result });
    return result;
  }
}
