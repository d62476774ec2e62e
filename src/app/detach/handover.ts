// The caller and the keeper of a detached run talk over a private socket, in lines of JSON. So the
// environment is never in a command line or a file, and does not depend on what a tmux server was started with.
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { ErrorCode } from '../../core/errors.ts';

export interface Order {
  /** For Node: the script, then its arguments. */
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  umask: number;
  stateDir: string;
}

export interface Fault {
  code: ErrorCode;
  message: string;
  next: string;
}

export interface Exit {
  exitCode: number;
  output: string;
  fault?: Fault;
}

/** First the run, if one starts, then how the process ended. */
export type Answer = { run: string } | Exit;

export function sendLine(socket: Socket, value: Order | Answer): void {
  socket.write(`${JSON.stringify(value)}\n`);
}

/** Returns a function that gives the next line, or undefined where the other end has gone away. */
export function receiver<T extends Order | Answer>(socket: Socket): () => Promise<T | undefined> {
  const gone = new Promise<undefined>((resolve) => socket.on('error', () => {}).on('close', () => resolve(undefined)));
  const lines = createInterface({ input: socket })
    .on('error', () => {})
    [Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value) as T;
  return () => Promise.race([next().catch(() => undefined), gone]);
}
