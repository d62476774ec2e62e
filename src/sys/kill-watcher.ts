// After `kill -9`, Ralph can end nothing. So while it has children, a shell waits for the pipe from it to close.
import { type ChildProcess, spawn } from 'node:child_process';
import { markedEnvironment } from './marks.ts';
import { packageFile } from './package.ts';
import { identityOf, processTable } from './processes.ts';

/** What `app/run/after-kill.ts` is told. */
export interface Orphans {
  /** Each supervised process, by its mark, with its identity once it has started. */
  children: Record<string, string | null>;
  stateDir?: string;
}

/** The paths are in variables, so that `pkill -f ralph` passes it by. */
const WATCH =
  'while IFS= read -r line; do last=$line; done; [ -z "$last" ] || exec "$WATCHER_NODE" "$WATCHER_SCRIPT" "$last"';

const orphans: Orphans = { children: {} };
let watcher: ChildProcess | undefined;

/** Where to record the checkout's files after a kill. */
export function recordKillsIn(stateDir: string): void {
  orphans.stateDir = stateDir;
}

function start(): ChildProcess {
  const paths = { WATCHER_NODE: process.execPath, WATCHER_SCRIPT: packageFile('dist', 'after-kill.js') };
  const { env } = markedEnvironment({ ...paths, NODE_OPTIONS: undefined });
  const child = spawn('/bin/sh', ['-c', WATCH], { cwd: '/', env, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  child.stdin?.on('error', () => {});
  return child.on('error', () => {});
}

/** To be called before the child starts, and again with its pid. */
export function watch(mark: string, pid?: number): void {
  const info = pid === undefined ? undefined : processTable.get(pid);
  orphans.children[mark] = info ? identityOf(info) : null;
  watcher ??= start();
  watcher.stdin?.write(`${JSON.stringify(orphans)}\n`);
}

export async function unwatch(mark: string): Promise<void> {
  delete orphans.children[mark];
  const idle = Object.keys(orphans.children).length === 0 ? watcher : undefined;
  if (!idle) return;
  watcher = undefined;
  if (idle.kill('SIGKILL')) await new Promise((resolve) => idle.once('exit', resolve));
}
