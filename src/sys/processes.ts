import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  session?: number;
  /** Opaque. Tells a process from a later one that was given the same pid. */
  started: string;
  /** The value that a variable had when the process started, where it can be read. */
  variable(name: string): string | undefined;
}

/** The living processes. Zombies are left out: they have ended, and in a container nobody may ever reap them. */
export interface ProcessTable {
  /** `from` is a hint that only processes started since that pid, a moment ago, are of interest. */
  list(from?: number): ProcessInfo[];
  get(pid: number): ProcessInfo | undefined;
}

/** Empty once the process is gone, and where it is another user's. */
function readProc(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, 'latin1');
  } catch {
    return '';
  }
}

const valueAmong = (entries: string[], name: string): string | undefined =>
  entries.findLast((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);

const BOOT_ID = readProc('sys/kernel/random/boot_id').trim();

const procTable: ProcessTable = {
  list(from = 0) {
    // Pids are handed out in rising order, unless they have wrapped round since.
    const lowest = Number(readProc('loadavg').split(' ')[4]) >= from ? from : 0;
    const pids = fs.readdirSync('/proc').map(Number);
    return pids.filter((pid) => pid >= lowest).flatMap((pid) => procTable.get(pid) ?? []);
  },
  get(pid) {
    const stat = readProc(`${pid}/stat`);
    // The name before these fields may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, parent, group, session] = fields;
    const threads = Number(fields[17]);
    if (!state || state === 'X' || (state === 'Z' && threads <= 1)) return undefined;
    return {
      pid,
      parent: Number(parent),
      group: Number(group),
      session: Number(session),
      started: `${BOOT_ID}+${fields[19]}`,
      variable: (name) => valueAmong(readProc(`${pid}/environ`).split('\0'), name),
    };
  },
};

const PS_ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+([^Z\s]\S*)\s+(\w+ \w+ +\d+ [\d:]+ \d+)\s(.*)$/;

function ps(selection: string[]): ProcessInfo[] {
  const withEnvironment = process.platform === 'darwin' ? '-E' : 'e';
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((column) => ['-o', `${column}=`]);
  let output: string;
  try {
    output = execFileSync('/bin/ps', [withEnvironment, '-ww', ...selection, ...columns], {
      env: { LC_ALL: 'C', TZ: 'UTC' },
      encoding: 'latin1',
      maxBuffer: 256 << 20,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
  } catch {
    // It exits 1 where nothing matches.
    return [];
  }
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, group, , started, command = ''] = PS_ROW.exec(line) ?? [];
    if (!started) return [];
    const variable = (name: string) => valueAmong(command.split(' '), name);
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started, variable };
  });
}

export const psTable: ProcessTable = {
  list: () => ps(['-A']),
  get: (pid) => ps(['-p', String(pid)])[0],
};

export const processTable: ProcessTable = process.platform === 'linux' ? procTable : psTable;
