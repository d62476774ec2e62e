import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadConfig } from '../../config/index.ts';
import type { Project } from '../../config/project.ts';
import { RalphError } from '../../core/errors.ts';
import { printable } from '../../core/text.ts';
import { startInBackground } from '../../sys/background.ts';
import { packageFile } from '../../sys/package.ts';
import { readSession, startSession } from '../../sys/tmux.ts';
import { LOCAL, splitCommandLine, withoutFlag } from '../command-line.ts';
import { registeredName } from '../projects.ts';
import { type Answer, type Exit, type Fault, type Order, receiver, sendLine } from './handover.ts';
import { followOpening, type Opening } from './opening.ts';

const KEEPER_PATIENCE_MS = 10_000;
/** A socket's whole path has to fit in about 100 bytes. */
const LONGEST_TMPDIR = 70;

export interface DetachedRun extends Omit<Opening, 'underWay'> {
  run: string;
  /** Its tmux session. Absent for a background process. */
  session?: string;
}

/** Ralph ended without starting a run. With exit code 0, it found nothing to do. */
export class NotStarted extends RalphError {
  readonly #exitCode: number;

  constructor({ code, message, next }: Fault, exitCode: number) {
    super(code, message, { next });
    this.#exitCode = exitCode;
  }

  override get exitCode(): number {
    return this.#exitCode;
  }
}

/** Runs `ralph ARGV` on this project where it outlives the caller, and returns once the run has started. */
export async function startDetached(project: Project, argv: readonly string[]): Promise<DetachedRun> {
  const { rest } = splitCommandLine(argv);
  const { socket, session } = await startKeeper(`ralph-${await nameOf(project)}`);
  try {
    sendLine(socket, {
      args: [packageFile('dist', 'ralph.js'), `--host=${LOCAL}`, ...withoutFlag(rest, '--detach')],
      cwd: project.cwd,
      env: { ...process.env, RALPH_UNATTENDED: '1' },
      umask: process.umask(),
      stateDir: project.stateDir,
    } satisfies Order);
    const nextAnswer = receiver<Answer>(socket);
    const answer = await nextAnswer();
    if (!answer || !('run' in answer)) throw await whyNotStarted(answer, session);
    let isOver = false;
    const end = nextAnswer().finally(() => {
      isOver = true;
    });
    const { lines, ending, underWay } = await followOpening(project.stateDir, answer.run, () => isOver);
    if (!underWay && !ending) throw await whyNotStarted((await end) as Exit | undefined, session);
    return { run: answer.run, lines, ...(session && { session }), ...(ending && { ending }) };
  } finally {
    socket.destroy();
  }
}

async function nameOf({ root }: Project): Promise<string> {
  // The run itself reports a broken config.
  const configured = async () => (await loadConfig(root).catch(() => undefined))?.name;
  return registeredName(root) ?? (await configured()) ?? path.basename(root);
}

/** In tmux where that works, else in the background. */
async function startKeeper(wantedSession: string): Promise<{ socket: net.Socket; session?: string }> {
  const tmp = path.resolve(os.tmpdir());
  const dir = fs.mkdtempSync(path.join(Buffer.byteLength(tmp) > LONGEST_TMPDIR ? '/tmp' : tmp, 'ralph-'));
  const address = path.join(dir, 'socket');
  const server = net.createServer();
  // One keeper is enough: a latecomer finds the door shut, and leaves.
  server.maxConnections = 1;
  const connected = new Promise<net.Socket>((resolve) => server.once('connection', resolve));
  const arrival = () => Promise.race([connected, sleep(KEEPER_PATIENCE_MS, undefined, { ref: false })]);
  const args = [packageFile('dist', 'keeper.js'), address];
  try {
    await once(server.listen(address), 'listening');
    // A tmux server's NODE_OPTIONS are as old as it is, and may name a file that is gone.
    const session = await startSession(wantedSession, ['env', 'NODE_OPTIONS=', process.execPath, ...args]);
    const inTmux = session && (await arrival());
    if (inTmux) return { socket: inTmux, session };

    await startInBackground(process.execPath, args);
    const socket = await arrival();
    if (socket) return { socket };
    throw new RalphError('failed', `Could not start ${args[0]} in the background.`, {
      next: 'Install Ralph again, or run it with --no-detach.',
    });
  } finally {
    server.close();
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

async function whyNotStarted(answer: Exit | undefined, session?: string) {
  const { exitCode = 1, output = '', fault } = answer ?? {};
  if (fault) return new NotStarted(fault, exitCode);
  const shown = session ? await readSession(session) : '';
  const message = printable(shown.trim() || output).trim() || 'Ralph was ended before the run had started.';
  const next = exitCode === 0 ? 'No run was started.' : 'To watch it start, run it with --no-detach.';
  return new NotStarted({ code: exitCode === 2 ? 'usage' : 'failed', message, next }, exitCode);
}
