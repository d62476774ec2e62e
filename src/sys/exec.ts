import { spawn, spawnSync } from 'node:child_process';
import path from 'node:path';
import { markedEnvironment } from './marks.ts';
import { runInShell } from './shell-pool.ts';

export interface ExecOptions {
  cwd?: string;
  /** Added to the environment. An undefined value removes the variable. */
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** It may ask at the terminal, as for a passphrase, and Ctrl+C ends it. */
  interactive?: boolean;
}

export interface ExecResult {
  /** -1 where a signal ended it. */
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** Runs a short, trusted command such as git and collects its output. Rejects only if it cannot be started. */
export function exec(command: string, args: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
  const { cwd, env, input, timeoutMs, interactive } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, {
      cwd,
      env: markedEnvironment(env).env,
      timeout: timeoutMs,
      // In a session of its own, a Ctrl+C meant for Ralph cannot cut it off half-way.
      detached: !interactive,
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
    // A command may exit without reading its input; its exit code tells the rest.
    child.stdin?.on('error', () => {}).end(input);
    child.on('error', reject);
    child.on('close', (code) =>
      resolve({ code: code ?? -1, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString('utf8') }),
    );
  });
}

/** A command that asks only a question or two, such as `ralph status`, is better off without a shell. */
const CALLS_BEFORE_POOLING = 2;
const NOT_FOUND = 127;
let calls = 0;

/** As `exec`, for a command that is called very often. */
export async function execOften(
  command: string,
  args: readonly string[],
  options: ExecOptions = {},
): Promise<ExecResult> {
  const { cwd = '.', env, input, timeoutMs, interactive } = options;
  const isPlain = timeoutMs === undefined && !interactive && (input?.length ?? 0) < 16_384;
  if (!isPlain || ++calls <= CALLS_BEFORE_POOLING) return exec(command, args, options);
  const reply = await runInShell({
    words: [command, ...args],
    cwd: path.resolve(cwd),
    env: markedEnvironment(env).env,
    input,
  });
  return reply.code === NOT_FOUND ? exec(command, args, options) : reply;
}

/** The output of a quick question to a trusted command, where waiting is not possible. `env` is the whole environment. */
export function execNow(
  command: string,
  args: string[],
  options: { cwd: string; env: Record<string, string> },
): string {
  const { stdout, error } = spawnSync(command, args, { ...options, encoding: 'utf8' });
  if (error) throw error;
  return stdout;
}
