// The caller and the keeper of a detached run talk over a private socket, one line of JSON each way. So the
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

/** The run that started, or how the process ended without one. */
export type Answer = { run: string } | { exitCode: number; output: string; fault?: Fault };

export function sendLine(socket: Socket, value: Order | Answer): void {
  socket.write(`${JSON.stringify(value)}\n`);
}

/** Undefined where the other end goes away first. */
export function receiveLine<T extends Order | Answer>(socket: Socket): Promise<T | undefined> {
  return new Promise((resolve) => {
    const gone = () => resolve(undefined);
    socket.on('error', gone).on('close', gone);
    createInterface({ input: socket })
      .on('error', gone)
      .once('line', (line) => {
        try {
          resolve(JSON.parse(line) as T);
        } catch {
          gone();
        }
      });
  });
}
