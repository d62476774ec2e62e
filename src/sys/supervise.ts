import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Socket } from 'node:net';
import { type Readable, Writable } from 'node:stream';
import { errnoOf, messageOf, RalphError } from '../core/errors.ts';
import { startTimer } from './clock.ts';
import { withheldTokens } from './forge-tokens.ts';
import { unwatch, watch } from './kill-watcher.ts';
import { openLog } from './log-file.ts';
import { markedEnvironment } from './marks.ts';
import { openPipes, openText } from './pipes.ts';
import { maskedStream } from './secrets/mask.ts';
import { trackFamily } from './survivors.ts';

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
  /** The command only waits for the real one and would take it down abruptly, so it is never asked to stop. */
  wraps?: boolean;
  /** Called once everything that was launched has ended. */
  release?(): void;
}

/** Rewrites a launch so that it happens inside a sandbox. */
export type Confinement = (launch: Launch) => Launch;

export interface SuperviseOptions {
  command: string;
  args: readonly string[];
  cwd: string;
  /** Added to the environment. An undefined value removes the variable. */
  env?: Record<string, string | undefined>;
  input?: string;
  /** Gives `input` as `< file` would, for a command that may open /dev/stdin. */
  inputAsFile?: boolean;
  /** Leaves stdin open after `input`, for a conversation. */
  keepStdin?: boolean;
  /** Both streams are appended to it, with secrets masked. */
  logFile?: string;
  sandbox?: Confinement;
  /** Either ends it. */
  timeoutMs?: number;
  signal?: AbortSignal;
  onStdout?(chunk: Buffer): void;
  onStderr?(chunk: Buffer): void;
  /** Both streams, in whole lines and with secrets masked. */
  onOutput?(chunk: Buffer): void;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the process never ran. It holds the system's code, such as `ENOENT`. */
  startError?: string;
  timedOut?: boolean;
}

export interface Supervised {
  stdin: Writable;
  /** Ends the process and all that it started. Safe to call at any time, and again. */
  stop(): void;
  /**
   * Settles once the process has exited, all that it started has ended and its output has been delivered.
   * It rejects only with what an output callback threw, which also stops the process.
   */
  done: Promise<Exit>;
}

/** How long to read on from a pipe that is held open by a process that could not be traced. */
const DRAIN_MS = 250;

/** Runs a command that may hang, flood or leave processes behind: an agent, a gate or a hook. */
export function supervise(options: SuperviseOptions): Supervised {
  const { env, mark } = markedEnvironment({ ...withheldTokens(), ...options.env });
  let launch: Launch = { command: options.command, args: [...options.args], cwd: options.cwd, env };
  let started: ReturnType<typeof start>;
  const abandon = (failure: Promise<unknown[]>) =>
    notStarted(
      launch,
      failure.finally(() => unwatch(mark)),
    );
  try {
    watch(mark);
    launch = options.sandbox?.(launch) ?? launch;
    started = start(launch, options.inputAsFile ? openText(options.input ?? '') : undefined);
  } catch (error) {
    return abandon(Promise.resolve([error]));
  }
  const { child, stdin, stdout, stderr } = started;
  if (child.pid === undefined) return abandon(once(child, 'error'));
  watch(mark, child.pid);

  const reaped = () => child.exitCode !== null || child.signalCode !== null;
  const endFamily = trackFamily({ pid: child.pid, mark, reaped, wraps: launch.wraps });
  const stop = () => void endFamily();
  let timedOut: true | undefined;
  const timer = startTimer(options.timeoutMs ?? Infinity, () => {
    timedOut = true;
    stop();
  });
  options.signal?.addEventListener('abort', stop);
  const log = options.logFile === undefined ? undefined : openLog(options.logFile);
  const faults: unknown[] = [];

  function forward(stream: Readable, listener?: (chunk: Buffer) => void): void {
    const masked = maskedStream((chunk) => {
      log?.write(chunk);
      options.onOutput?.(chunk);
    });
    stream.once('close', () => masked());
    stream.on('error', stop).on('data', (chunk: Buffer) => {
      if (log || options.onOutput) masked(chunk);
      try {
        if (faults.length === 0) listener?.(chunk);
      } catch (error) {
        faults.push(error);
        stop();
      }
    });
  }
  forward(stdout, options.onStdout);
  forward(stderr, options.onStderr);

  // A command may exit without reading its input; its exit code tells the rest.
  stdin.on('error', () => {});
  if (options.input) stdin.write(options.input);
  if (!options.keepStdin) stdin.end();

  async function finish(): Promise<Exit> {
    // Not 'close', which waits for every daemon that inherited a pipe.
    const [code, signal] = await once(child, 'exit');
    timer.cancel();
    options.signal?.removeEventListener('abort', stop);
    await endFamily();
    await Promise.all([drain(stdout), drain(stderr), unwatch(mark)]);
    log?.close();
    launch.release?.();
    if (faults.length > 0) throw faults[0];
    return { code, signal, timedOut };
  }
  return { stdin, stop, done: finish() };
}

const nowhere = (): Writable => new Writable({ write: (_chunk, _encoding, next) => next() });

function start({ command, args, cwd, env }: Launch, inputFd?: number) {
  const pipes = openPipes();
  // A reader closes itself when the last writer has, also where the child never starts.
  const [stdout, stderr] = pipes.map((pipe) => new Socket({ fd: pipe.read, writable: false }).resume());
  try {
    // In a session of its own it has no terminal to wait on, and Ralph alone decides what Ctrl+C means for it.
    const child = spawn(command, args, {
      cwd,
      env,
      detached: true,
      stdio: [inputFd ?? 'pipe', pipes[0]?.write ?? 'pipe', pipes[1]?.write ?? 'pipe'],
    });
    const stdin = child.stdin ?? nowhere();
    return { child, stdin, stdout: (stdout ?? child.stdout) as Readable, stderr: (stderr ?? child.stderr) as Readable };
  } finally {
    for (const fd of [inputFd, ...pipes.map((pipe) => pipe.write)]) if (fd !== undefined) fs.closeSync(fd);
  }
}

function drain(stream: Readable): Promise<void> | undefined {
  if (stream.closed) return undefined;
  return new Promise((resolve) => {
    // After the timer the event loop gets one more turn to read, however busy it has been.
    const timer = setTimeout(() => setImmediate(() => stream.destroy()), DRAIN_MS);
    stream.once('close', () => {
      clearTimeout(timer);
      resolve();
    });
  });
}

function notStarted({ command, cwd, release }: Launch, failure: Promise<unknown[]>): Supervised {
  release?.();
  const explain = (error: unknown): string => {
    // The system gives the same error for a missing folder as for a missing command.
    if (!fs.existsSync(cwd)) return `the folder ${cwd} does not exist`;
    if (errnoOf(error) === 'ENOENT') return `${command} was not found (ENOENT)`;
    if (errnoOf(error) === 'EACCES') return `${command} is not executable (EACCES)`;
    return error instanceof RalphError ? `${error.message} ${error.next}` : messageOf(error);
  };
  return {
    stdin: nowhere(),
    stop() {},
    done: failure.then(([error]) => ({ code: null, signal: null, startError: explain(error) })),
  };
}
