import path from 'node:path';
import { namesIn } from '../sys/files.ts';

const RUN_ID = /^\d{8}-\d{6}-[0-9a-z]{4}$/;

export function runFiles(stateDir: string, run: string) {
  const dir = path.join(stateDir, 'runs', run);
  return {
    dir,
    journal: path.join(dir, 'journal.jsonl'),
    summary: path.join(dir, 'summary.json'),
    activity: path.join(dir, 'activity.jsonl'),
    earlierActivity: path.join(dir, 'activity.1.jsonl'),
    logs: path.join(dir, 'logs'),
    /** What a detached run printed. */
    output: path.join(dir, 'output.log'),
  };
}

/** Oldest first. */
export const listRuns = (stateDir: string): string[] =>
  namesIn(path.join(stateDir, 'runs')).filter((name) => RUN_ID.test(name));

/** The time in UTC and a few more characters. It sorts after every earlier run, also when the clock has gone back. */
export function newRunId(stateDir: string, now: number): string {
  const stamp = (time: number) => new Date(time).toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  const tail = ((now % 1000) * 1296 + Math.floor(Math.random() * 1296)).toString(36).padStart(4, '0');
  const latest = listRuns(stateDir).at(-1) ?? '';
  const id = `${stamp(now)}-${tail}`;
  return id > latest ? id : `${stamp(startOf(latest) + 1000)}-${tail}`;
}

/** Epoch milliseconds, to the second. */
export const startOf = (run: string): number =>
  Date.parse(run.replace(/^(....)(..)(..)-(..)(..)(..).*/, '$1-$2-$3T$4:$5:$6Z'));
