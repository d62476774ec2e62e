import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';

/** As a shell reports it. */
const exitCodeOf = (code: number | null, signal: NodeJS.Signals | null): number =>
  code ?? 128 + (signal ? os.constants.signals[signal] : 0);

/** Waits for `child`, and meanwhile passes on these signals instead of dying of them. */
export async function standBy(child: ChildProcess, signals: NodeJS.Signals[]): Promise<number> {
  let received: NodeJS.Signals | undefined;
  const pass = (signal: NodeJS.Signals) => {
    received = signal;
    child.kill(signal);
  };
  for (const signal of signals) process.on(signal, pass);
  try {
    const [code, signal] = await once(child, 'exit');
    return received ? exitCodeOf(null, received) : exitCodeOf(code, signal);
  } finally {
    for (const signal of signals) process.off(signal, pass);
  }
}

/** Runs a command in Ralph's place, with its terminal, so that it can ask for a password. Returns its exit code. */
export const runAttached = (command: string, args: readonly string[]): Promise<number> =>
  standBy(spawn(command, args, { stdio: 'inherit' }), ['SIGINT', 'SIGTERM', 'SIGHUP']);
