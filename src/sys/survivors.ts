import { setTimeout as sleep } from 'node:timers/promises';
import { MARKS, marksIn, ownerPrefix } from './marks.ts';
import { type ProcessInfo, type ProcessTable, processTable } from './processes.ts';

export { setOwner } from './marks.ts';

const GRACE_MS = 4000;
/** A process stuck in the kernel, on a dead network disk say, ignores even SIGKILL. */
const GIVE_UP_MS = GRACE_MS + 3000;
/** Too short a time for the pids to go all the way round. */
const MOMENT_MS = 1000;

/** Lists whoever is left of some set of processes. */
type Finder = () => ProcessInfo[];

const identityOf = (info: ProcessInfo): string => `${info.pid}@${info.started}`;

/** The `roots`, their descendants, and the members of the groups and sessions that any of those lead. */
function withRelatives(all: ProcessInfo[], roots: ProcessInfo[]): ProcessInfo[] {
  const found = new Set(roots);
  for (const { pid } of found) {
    for (const other of all) if (other.parent === pid || other.group === pid || other.session === pid) found.add(other);
  }
  return [...found];
}

/** Remembers whom it has found, since ending a parent cuts the only link to a child without a mark. */
function finder(list: Finder, isRoot: (info: ProcessInfo, all: ProcessInfo[]) => boolean): Finder {
  const known = new Set<string>();
  return () => {
    const all = list();
    const roots = all.filter((info) => known.has(identityOf(info)) || isRoot(info, all));
    const found = withRelatives(all, roots);
    for (const info of found) known.add(identityOf(info));
    return found;
  };
}

/** False where the process is gone, or is not ours to signal. */
function send(info: ProcessInfo, signal: NodeJS.Signals, table: ProcessTable): boolean {
  try {
    return table.get(info.pid)?.started === info.started && process.kill(info.pid, signal);
  } catch {
    return false;
  }
}

/** Asks, then forces, until nobody is left. Returns how many processes there were. */
async function endAll(find: Finder, table: ProcessTable, neverAsk?: number): Promise<number> {
  const began = performance.now();
  const asked = new Set<string>();
  const beyondReach = new Set<string>();
  for (let pause = 2; ; pause = Math.min(pause * 2, 100)) {
    const left = find().filter((info) => !beyondReach.has(identityOf(info)));
    const elapsed = performance.now() - began;
    if (left.length === 0 || elapsed > GIVE_UP_MS) return asked.size;
    const force = elapsed > GRACE_MS;
    for (const info of left) {
      const identity = identityOf(info);
      // To many programs a second SIGTERM means "skip the clean-up".
      if (!force && (asked.has(identity) || info.pid === neverAsk)) continue;
      asked.add(identity);
      if (!send(info, force ? 'SIGKILL' : 'SIGTERM', table)) beyondReach.add(identity);
    }
    await sleep(pause);
  }
}

const families = new Set<Finder>();

interface Leader {
  pid: number;
  mark: string;
  reaped(): boolean;
  /** It ends by itself when the command that it wraps has ended. */
  wraps?: boolean;
}

/**
 * Follows a child that was just started, with `mark`, in a session of its own.
 * Returns a function that ends it and all that it started. Calling that again joins the first call.
 */
export function trackFamily(leader: Leader): () => Promise<void> {
  const { pid, mark } = leader;
  const born = performance.now();
  const list = () => processTable.list(performance.now() - born < MOMENT_MS ? pid : undefined);
  const find = finder(list, (info, all) => {
    const inGroup = info.group === pid || info.session === pid;
    // Once the leader is reaped, a process with its pid is a stranger, and so is that one's group.
    if (inGroup && !(leader.reaped() && all.some((other) => other.pid === pid))) return true;
    return marksIn(info.variable(MARKS)).includes(mark);
  });
  if (families.size === 0) process.on('exit', killAllNow);
  families.add(find);
  let ending: Promise<void> | undefined;
  async function end(): Promise<void> {
    await endAll(find, processTable, leader.wraps ? pid : undefined);
    families.delete(find);
    if (families.size === 0) process.off('exit', killAllNow);
  }
  return () => (ending ??= end());
}

/** Ends what a killed run left behind, and returns how many processes that was. */
export function endOrphans(owner: string, table = processTable): Promise<number> {
  const prefix = ownerPrefix(owner);
  const others = (): ProcessInfo[] => {
    const all = table.list();
    const self = all.filter((info) => info.pid === process.pid);
    // This process may itself have been started from a shell that the old run left.
    const spared = new Set(withRelatives(all, self));
    for (let info = self[0]; info; info = all.find((other) => other.pid === info?.parent)) spared.add(info);
    return all.filter((info) => !spared.has(info));
  };
  const isOrphan = (info: ProcessInfo) => marksIn(info.variable(MARKS)).some((mark) => mark.startsWith(prefix));
  return endAll(finder(others, isOrphan), table);
}

/** Kills every supervised process and all that they started, before it returns. */
export function killAllNow(): void {
  for (const find of families) {
    // The later rounds catch what was forked during the first.
    for (let round = 0; round < 3; round++) for (const info of find()) send(info, 'SIGKILL', processTable);
  }
}
