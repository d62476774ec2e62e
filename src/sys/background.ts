import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { standBy } from './attached.ts';

/** Starts a process that needs neither this one nor its terminal. `output` is an open file. */
export async function startInBackground(
  command: string,
  args: readonly string[],
  { cwd = '/', env, output }: { cwd?: string; env?: NodeJS.ProcessEnv; output?: number } = {},
): Promise<void> {
  const child = spawn(command, args, {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', output ?? 'ignore', output ?? 'ignore'],
  });
  await once(child, 'spawn');
  child.unref();
}

interface ScriptOptions {
  cwd: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
  /** Gives it this process's terminal for input and output. Its errors still go to `onOutput`. */
  terminal: boolean;
  onOutput(chunk: Buffer): void;
  /** Receives what it passes to `process.send`. */
  onMessage(message: unknown): void;
}

/** How long to read on after its exit, in case a stray process holds a pipe open. */
const DRAIN_MS = 500;

/** Runs a Node script for as long as it takes. A hang-up or a request to end is passed on to it. */
export function hostScript(args: readonly string[], options: ScriptOptions): { pid?: number; exited: Promise<number> } {
  const { cwd, env, terminal, onOutput, onMessage } = options;
  const child = spawn(process.execPath, args, {
    cwd,
    env,
    stdio: terminal ? ['inherit', 'inherit', 'pipe', 'ipc'] : ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', onOutput);
  child.on('message', onMessage);
  // The terminal sends Ctrl+C to both, and to the script a second one would mean more.
  process.on('SIGINT', () => {});
  const closed = new Promise((resolve) => child.on('close', resolve));
  const exited = standBy(child, ['SIGTERM', 'SIGHUP']).then(async (code) => {
    await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, DRAIN_MS).unref())]);
    return code;
  });
  return { pid: child.pid, exited };
}
