// The lock is a folder with one file in it, which describes the holder and has a name that is never used again.
// Renaming a folder onto it succeeds only while it is empty or missing, and a dead holder is removed by its own name.
// So however starters interleave, one wins, and none can remove the winner.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, messageOf, RalphError } from '../core/errors.ts';
import { makePrivateDir, namesIn, PRIVATE_FILE, quietly, readJson } from '../sys/files.ts';
import { processTable } from '../sys/processes.ts';

const PATIENCE_MS = 120_000;

export interface LockHolder {
  pid: number;
  run: string;
  /** Epoch milliseconds. */
  since: number;
}

export interface Lock {
  /** The run that died holding it. */
  takenFrom?: string;
  release(): void;
}

interface HolderRecord extends LockHolder {
  /** Tells the holder from a later process with its pid, also across a reboot. */
  started: string | undefined;
}

const lockDir = (stateDir: string): string => path.join(stateDir, 'lock');

const filesIn = (dir: string): string[] => namesIn(dir).map((name) => path.join(dir, name));

function liveHolder(files: string[]): LockHolder | undefined {
  for (const file of files) {
    const record = readJson<HolderRecord | null>(file);
    if (!record?.started || !Number.isInteger(record.pid)) continue;
    const { pid, run, since, started } = record;
    if (processTable.get(pid)?.started === started) return { pid, run, since };
  }
  return undefined;
}

/** The run that holds this checkout, if its process is alive. */
export const readLock = (stateDir: string): LockHolder | undefined => liveHolder(filesIn(lockDir(stateDir)));

/** Returns the live holder where there is one; otherwise `draft` has become the lock. */
function claim(draft: string, dir: string): LockHolder | undefined {
  for (;;) {
    try {
      fs.renameSync(draft, dir);
      return undefined;
    } catch (error) {
      if (!['ENOTEMPTY', 'EEXIST'].includes(errnoOf(error) ?? '')) throw error;
    }
    const files = filesIn(dir);
    const holder = liveHolder(files);
    if (holder) return holder;
    for (const file of files) fs.rmSync(file, { recursive: true, force: true });
  }
}

/** The lock, or whoever holds it. */
function tryLock(dir: string, run: string): Lock | LockHolder {
  const { pid } = process;
  const record: HolderRecord = { pid, run, since: Date.now(), started: processTable.get(pid)?.started };
  const name = `${pid}-${Math.random().toString(36).slice(2)}.json`;
  const draft = `${dir}.${pid}.draft`;
  const [takenFrom] = filesIn(dir).map((file) => readJson<HolderRecord | null>(file)?.run);
  let holder: LockHolder | undefined;
  try {
    fs.writeFileSync(path.join(makePrivateDir(draft), name), JSON.stringify(record), { mode: PRIVATE_FILE });
    holder = claim(draft, dir);
  } catch (cause) {
    throw new RalphError('disk', `Could not take the lock ${dir}: ${messageOf(cause)}`, {
      next: `Check that the disk has room and that you can write to ${path.dirname(dir)}. If ${dir} is a file, delete it.`,
      cause,
    });
  } finally {
    if (fs.existsSync(draft)) fs.rmSync(draft, { recursive: true, force: true });
  }
  return holder ?? { takenFrom, release: () => fs.rmSync(path.join(dir, name), { force: true }) };
}

export function acquireLock(stateDir: string, { run }: { run: string }): Lock {
  const lock = tryLock(lockDir(stateDir), run);
  if ('release' in lock) return lock;
  const since = new Date(lock.since).toLocaleString();
  throw new RalphError('locked', `Run ${lock.run} (pid ${lock.pid}) has held this checkout since ${since}.`, {
    next: 'Follow it with `ralph watch`, or end it with `ralph stop`.',
  });
}

/** Asks until another Ralph is out of the way. */
export async function waitUntil<T>(ask: () => T | false): Promise<T> {
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await sleep(10 + Math.random() * 30)) {
    const answer = ask();
    if (answer) return answer;
  }
  throw new RalphError('locked', 'Another Ralph has been busy with these files for two minutes.', {
    next: 'Nothing was changed. Try again once it is through.',
  });
}

/** For a short change to the user's files. The lock is in `folder`, which is not left behind empty. */
export async function withEditLock<T>(folder: string, change: () => T | Promise<T>): Promise<T> {
  const dir = path.join(folder, 'edit-lock');
  const made = [dir, folder, ...(fs.existsSync(path.dirname(folder)) ? [] : [path.dirname(folder)])];
  const { release } = await waitUntil(() => {
    const lock = tryLock(dir, 'edit');
    return 'release' in lock && lock;
  });
  try {
    return await change();
  } finally {
    release();
    for (const empty of made) quietly(() => fs.rmdirSync(empty));
  }
}
