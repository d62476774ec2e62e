import { diskFull, errnoOf, RalphError } from '../core/errors.ts';
import { clip, oneLine } from '../core/text.ts';
import { type ExecOptions, type ExecResult, exec, execNow } from '../sys/exec.ts';
import { freeBytes } from '../sys/files.ts';
import { decodeNames } from './disk.ts';
import { WAIT_FOR_REFTABLE } from './ref-storage.ts';

/** Set when Ralph is started from a git hook or alias, where they would aim every call at the wrong place. */
const INHERITED = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_REFLOG_ACTION: undefined,
};

/** What Ralph's calls can set off. Hooks in git's config do not depend on `core.hooksPath`. */
const HOOK_EVENTS = ['reference-transaction', 'post-index-change', 'post-checkout', 'pre-push', 'pre-auto-gc'];

/** Ralph's own bookkeeping must not run the project's hooks, nor depend on the user's habits. */
const PLUMBING = [
  'core.hooksPath=/dev/null',
  ...HOOK_EVENTS.map((event) => `hook.${event}.enabled=false`),
  WAIT_FOR_REFTABLE,
  'core.fsmonitor=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'core.splitIndex=false',
  'gc.auto=0',
  'log.showSignature=false',
].flatMap((setting) => ['-c', setting]);

/** Git 2.54 has hooks in its config, but no switch for a whole event. */
export function switchOffForBookkeeping(hook: string, event: string): void {
  const setting = `hook.${hook}.enabled=false`;
  const isDue = HOOK_EVENTS.includes(event) && !hook.includes('=') && !PLUMBING.includes(setting);
  if (isDue) PLUMBING.push('-c', setting);
}

export const RALPH_IDENTITY = {
  GIT_AUTHOR_NAME: 'Ralph',
  GIT_AUTHOR_EMAIL: 'ralph@localhost',
  GIT_COMMITTER_NAME: 'Ralph',
  GIT_COMMITTER_EMAIL: 'ralph@localhost',
};

type Options = Pick<ExecOptions, 'input' | 'env' | 'interactive' | 'timeoutMs'>;

/** The one way to call git, bound to a folder. */
export class Git {
  readonly dir: string;
  readonly env: Record<string, string | undefined>;

  constructor(dir: string, env: Record<string, string | undefined> = {}) {
    this.dir = dir;
    this.env = { ...INHERITED, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', ...env };
  }

  withIndex(file: string): Git {
    return new Git(this.dir, { ...this.env, GIT_INDEX_FILE: file });
  }

  /** For calls whose failure is an answer. `asUser` leaves the user's hooks and settings in force. */
  async try(
    args: readonly string[],
    { env, asUser, ...rest }: Options & { asUser?: boolean } = {},
  ): Promise<ExecResult> {
    try {
      return await exec('git', asUser ? args : [...PLUMBING, ...args], {
        cwd: this.dir,
        ...rest,
        env: { ...this.env, ...env },
      });
    } catch (cause) {
      if (errnoOf(cause) !== 'ENOENT') throw cause;
      throw new RalphError('repository', `Could not run git in ${this.dir}.`, {
        next: 'Install git, and check that the folder exists.',
        cause,
      });
    }
  }

  async bytes(args: readonly string[], options?: Options): Promise<Buffer> {
    const result = await this.try(args, options);
    if (result.code !== 0) throw gitFault(this.dir, args, result.stderr);
    return result.stdout;
  }

  /** For a reader that cannot wait. */
  bytesNow(args: readonly string[]): Buffer {
    const result = execNow('git', [...PLUMBING, ...args], { cwd: this.dir, env: { ...process.env, ...this.env } });
    if (result.code !== 0) throw gitFault(this.dir, args, result.stderr);
    return result.stdout;
  }

  async text(args: readonly string[], options?: Options): Promise<string> {
    return (await this.bytes(args, options)).toString('utf8').replace(/\n$/, '');
  }

  /** Undefined where git says no. */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const { code, stdout } = await this.try(args);
    return code === 0 ? stdout.toString('utf8').replace(/\n$/, '') : undefined;
  }

  async lines(args: readonly string[]): Promise<string[]> {
    return (await this.text(args)).split('\n').filter(Boolean);
  }

  /** For `-z` output. */
  async fields(args: readonly string[]): Promise<string[]> {
    return decodeNames(await this.bytes(args))
      .split('\0')
      .slice(0, -1);
  }

  resolve(revision: string): Promise<string | undefined> {
    return this.ask(['rev-parse', '--quiet', '--verify', '--end-of-options', revision]);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.ask(['merge-base', '--is-ancestor', older, newer])) !== undefined;
  }

  /** A file as a commit or tree has it. */
  async show(revision: string, file: string): Promise<Buffer | undefined> {
    const { code, stdout } = await this.try(['cat-file', 'blob', `${revision}:${file}`]);
    return code === 0 ? stdout : undefined;
  }

  /** A commit for Ralph's own refs: no hooks, no signature, and no need for the user's identity. */
  commitTree(tree: string, parent: string | undefined, message: string): Promise<string> {
    const args = ['commit-tree', '--no-gpg-sign', tree, ...(parent ? ['-p', parent] : [])];
    return this.text(args, { input: message, env: RALPH_IDENTITY });
  }
}

const NO_SPACE = /No space left on device|quota exceeded|out of diskspace/i;
/** Where a write to a ref or an index falls short, git gives no reason. */
const SHORT_WRITE = /(?:couldn't write '.*'|unable to write new.index file)$/im;
const FAILED_WRITE = /(?:unable to|could not|couldn't|cannot|failed to) (?:write|close|flush)/i;
const LEAST_ROOM = 1024 * 1024;

/** Git has dozens of other ways to report a failed write without its reason, so the disk of `dir` is asked. */
export const isDiskFull = (output: string, dir: string): boolean =>
  NO_SPACE.test(output) || SHORT_WRITE.test(output) || (FAILED_WRITE.test(output) && freeBytes(dir) < LEAST_ROOM);

export function gitFault(dir: string, args: readonly string[], stderr: string): RalphError {
  const message = `git ${args[0]} failed: ${clip(oneLine(stderr), 500)}`;
  return isDiskFull(stderr, dir)
    ? diskFull(message)
    : new RalphError('git', message, { next: 'Mend what git names, then start Ralph again. The work so far is kept.' });
}
