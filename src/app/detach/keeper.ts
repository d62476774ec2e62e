// The process that tmux, or the background, starts for a detached run: `node keeper.js SOCKET`. It fetches its order,
// starts Ralph, tells the caller how that went, and keeps the output until the run ends.
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { lastHeard } from '../../store/fleet.ts';
import { readRun } from '../../store/journal.ts';
import { readLock } from '../../store/lock.ts';
import { listRuns, runFiles } from '../../store/runs.ts';
import { hostScript } from '../../sys/background.ts';
import { type LogFile, openLog } from '../../sys/log-file.ts';
import { Tail } from '../../sys/output.ts';
import { type Answer, type Fault, type Order, receiver, sendLine } from './handover.ts';

const POLL_MS = 20;
const RECENT_OUTPUT_BYTES = 16_000;
/** These describe a terminal, and the run's is not the caller's. */
const OF_THE_TERMINAL = ['TERM', 'TMUX', 'TMUX_PANE', 'COLUMNS', 'LINES'];

async function keep(order: Order, answer: (answer: Answer) => void): Promise<void> {
  const { args, cwd, stateDir } = order;
  const terminal = process.stdout.isTTY === true;
  const own = terminal ? Object.fromEntries(OF_THE_TERMINAL.map((name) => [name, process.env[name]])) : {};
  // Such a run is taken up again, and outlives the process that follows it.
  const isOnFleet = () => lastHeard(stateDir) !== undefined;
  const earlier = new Set(listRuns(stateDir).slice(0, isOnFleet() ? -1 : undefined));
  const recent = new Tail(RECENT_OUTPUT_BYTES);
  let log: LogFile | undefined;
  let fault: Fault | undefined;
  let exitCode: number | undefined;

  process.umask(order.umask);
  const { pid, exited } = hostScript(args, {
    cwd,
    env: { ...order.env, ...own },
    terminal,
    onOutput(chunk) {
      if (terminal) process.stderr.write(chunk);
      log?.write(chunk);
      recent.push(chunk);
    },
    onMessage(message) {
      fault = message as Fault;
    },
  });

  /** While it lives, the lock names its run. Afterwards, a new run that nobody holds was its own. */
  function ownRun(): string | undefined {
    const holder = readLock(stateDir);
    const isOwn = (run: string) =>
      exitCode === undefined ? holder?.pid === pid && holder?.run === run : !fault && holder?.run !== run;
    return listRuns(stateDir).find((run) => !earlier.has(run) && isOwn(run) && readRun(stateDir, run));
  }

  let run: string | undefined;
  while (run === undefined && exitCode === undefined) {
    exitCode = await Promise.race([exited, sleep(POLL_MS, undefined)]);
    run = ownRun();
  }
  const tellEnd = () => answer({ exitCode: exitCode ?? 1, output: recent.bytes().toString('utf8'), fault });
  if (run === undefined) return tellEnd();

  const output = openLog(runFiles(stateDir, run).output);
  output.write(recent.bytes());
  log = output;
  answer({ run });
  exitCode = await exited;
  tellEnd();
  const state = readRun(stateDir, run)?.state;
  if (state && !state.ending && !isOnFleet()) {
    const { notifyOfDeath } = await import('./death.ts');
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, order.env);
    await notifyOfDeath({ cwd, state, exitCode, fault }, (problem) => output.write(Buffer.from(`${problem}\n`)));
  }
  output.close();
}

process.stderr.on('error', () => {});
const caller = net.connect(process.argv[2] ?? '');
const hungUp = new Promise((resolve) => caller.on('close', resolve));
const order = await receiver<Order>(caller)();
if (order) {
  const answer = (value: Answer) => sendLine(caller, value);
  await keep(order, answer).catch((error) => answer({ exitCode: 1, output: messageOf(error) }));
}
// The caller may still be reading the tmux session, which ends with this process.
await hungUp;
process.exit();
