// The lock is a folder with one file in it, which describes the holder and has a name that is never used again.
// Renaming a folder onto it succeeds only while it is empty or missing, and a dead holder is removed by its own name.
// So however starters interleave, one wins, and none can remove the winner.
import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, messageOf, RalphError } from '../core/errors.ts';
import { makePrivateDir, namesIn, PRIVATE_FILE, readJson } from '../sys/files.ts';
import { processTable } from '../sys/processes.ts';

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

export function acquireLock(stateDir: string, { run }: { run: string }): Lock {
  const { pid } = process;
  const record: HolderRecord = { pid, run, since: Date.now(), started: processTable.get(pid)?.started };
  const name = `${pid}-${Math.random().toString(36).slice(2)}.json`;
  const dir = lockDir(stateDir);
  const draft = `${dir}.${pid}.draft`;
  const [takenFrom] = filesIn(dir).map((file) => readJson<HolderRecord | null>(file)?.run);
  let holder: LockHolder | undefined;
  try {
    fs.writeFileSync(path.join(makePrivateDir(draft), name), JSON.stringify(record), { mode: PRIVATE_FILE });
    holder = claim(draft, dir);
  } catch (cause) {
    throw new RalphError('disk', `Could not take the lock ${dir}: ${messageOf(cause)}`, {
      next: `Check that the disk has room and that you can write to ${stateDir}. If ${dir} is a file, delete it.`,
      cause,
    });
  } finally {
    if (fs.existsSync(draft)) fs.rmSync(draft, { recursive: true, force: true });
  }
  if (holder) {
    const since = new Date(holder.since).toLocaleString();
    throw new RalphError('locked', `Run ${holder.run} (pid ${holder.pid}) has held this checkout since ${since}.`, {
      next: 'Follow it with `ralph watch`, or end it with `ralph stop`.',
    });
  }
  return { takenFrom, release: () => fs.rmSync(path.join(dir, name), { force: true }) };
}
