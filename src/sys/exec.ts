import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { markedEnvironment } from './marks.ts';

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
export async function exec(command: string, args: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
  const { cwd, env, input, timeoutMs, interactive } = options;
  // In a session of its own, a Ctrl+C meant for Ralph cannot cut it off half-way.
  const child = spawn(command, args, {
    cwd,
    env: markedEnvironment(env).env,
    timeout: timeoutMs,
    detached: !interactive,
  });
  await once(child, 'spawn');
  // A command may exit without reading its input; its exit code tells the rest.
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  child.stdout.on('data', (chunk) => stdout.push(chunk));
  child.stderr.on('data', (chunk) => stderr.push(chunk));
  // Where the time is up, a child of the command, such as git's ssh, may still hold the pipes.
  child.once('exit', () => {
    if (!child.killed) return;
    try {
      if (!interactive && child.pid) process.kill(-child.pid);
    } catch {
      // Nothing of its group is left.
    }
    for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
  });
  const [code] = await once(child, 'close');
  return { code: code ?? -1, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString('utf8') };
}

/** As `exec`, where waiting is not possible. Here `env` is the whole environment. */
export function execNow(
  command: string,
  args: readonly string[],
  options: { cwd: string; env: Record<string, string | undefined> },
): ExecResult {
  const { status, stdout, stderr, error } = spawnSync(command, args, { ...options, maxBuffer: Infinity });
  if (error) throw error;
  return { code: status ?? -1, stdout, stderr: stderr.toString('utf8') };
}
