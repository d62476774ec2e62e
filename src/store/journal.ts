import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import { type ActivityEvent, JOURNAL_VERSION, type RunEvent } from '../core/events.ts';
import { fold } from '../core/fold.ts';
import { migrateEvent } from '../core/migrate.ts';
import type { RunState } from '../core/state.ts';
import { makePrivateDir, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';
import { readJsonLines } from './json-lines.ts';
import { listRuns, runFiles } from './runs.ts';

/** Raised whenever the meaning of `RunState` changes. A summary of another version is simply folded again. */
const SUMMARY_VERSION = 2;
const EVENTS_PER_SUMMARY = 500;
const ACTIVITY_CAP = 10 * 1024 * 1024;
/** Losing one of these to a power cut would repeat or misreport work. The rest can wait for the next flush. */
const FLUSHED = new Set<RunEvent['type']>([
  'run-started',
  'land-ended',
  'story-shelved',
  'control-received',
  'wait-started',
  'run-ended',
]);

/** The fold of the journal's first `offset` bytes, so that readers need not start from the top. */
interface Summary {
  version: number;
  offset: number;
  state: RunState;
}

export interface JournalWriter {
  /** `state` is the state before the event. */
  append(event: RunEvent, state: RunState | undefined): void;
  logActivity(event: ActivityEvent): void;
  close(state: RunState | undefined): void;
}

export function createJournal(stateDir: string, run: string): JournalWriter {
  const files = runFiles(stateDir, run);
  makePrivateDir(files.logs);
  const journal = fs.openSync(files.journal, 'a', PRIVATE_FILE);
  let [offset, count, activityBytes] = [fs.fstatSync(journal).size, 0, 0];

  // A killed run may have left half a line. Readers have not counted it, so it must not come to count later.
  if (offset > 0) {
    offset = fs.readFileSync(files.journal).lastIndexOf('\n') + 1;
    fs.rmSync(files.summary, { force: true });
    fs.ftruncateSync(journal, offset);
  }

  // Neither the summary nor the activity is worth stopping a run for.
  const quietly = (write: () => void) => {
    try {
      write();
    } catch {}
  };
  const summarise = (state: RunState) => {
    const summary: Summary = { version: SUMMARY_VERSION, offset, state };
    quietly(() => writeAtomic(files.summary, JSON.stringify(summary), { mode: PRIVATE_FILE, durable: false }));
  };

  return {
    append(event, state) {
      if (state && ++count % EVENTS_PER_SUMMARY === 0) summarise(state);
      const line = Buffer.from(`${JSON.stringify(event)}\n`);
      try {
        fs.appendFileSync(journal, line);
        if (FLUSHED.has(event.type)) fs.fdatasyncSync(journal);
      } catch (error) {
        quietly(() => fs.ftruncateSync(journal, offset));
        throw error;
      }
      offset += line.length;
    },
    logActivity(event) {
      const line = `${JSON.stringify(event)}\n`;
      activityBytes += line.length;
      if (activityBytes > ACTIVITY_CAP) {
        quietly(() => fs.renameSync(files.activity, files.earlierActivity));
        activityBytes = line.length;
      }
      quietly(() => fs.appendFileSync(files.activity, line, { mode: PRIVATE_FILE }));
    },
    close(state) {
      if (state) summarise(state);
      fs.closeSync(journal);
    },
  };
}

/** The complete events from byte `from` on, and where to go on reading. */
export function readEvents(stateDir: string, run: string, from = 0): { events: RunEvent[]; offset: number } {
  const file = runFiles(stateDir, run).journal;
  const { items: events, offset } = readJsonLines<RunEvent>(file, from);
  const [first] = events;
  if (first && 'version' in first) requireVersion(file, first.version);
  events.forEach(migrateEvent);
  return { events, offset };
}

function requireVersion(file: string, version: number): void {
  if (version <= JOURNAL_VERSION) return;
  const message = `${file} has format version ${version}, and this Ralph reads up to version ${JOURNAL_VERSION}.`;
  throw new RalphError('journal', message, {
    next: `Update Ralph, or move ${path.dirname(file)} away to start afresh.`,
  });
}

export interface StoredRun {
  state: RunState;
  /** How much of the journal the state covers. */
  offset: number;
}

export function readRun(stateDir: string, run: string): StoredRun | undefined {
  const files = runFiles(stateDir, run);
  const stored = readJson<Summary>(files.summary);
  const size = fs.statSync(files.journal, { throwIfNoEntry: false })?.size ?? 0;
  // The journal is the authority on its version, whatever the summary says.
  const fits = stored?.version === SUMMARY_VERSION && stored.offset <= size && hasKnownVersion(files.journal);
  const summary = fits ? stored : undefined;
  const { events, offset } = readEvents(stateDir, run, summary?.offset);
  const state = events.reduce<RunState | undefined>(fold, summary?.state);
  return state && { state, offset };
}

function hasKnownVersion(journal: string): boolean {
  const start = Buffer.alloc(64);
  const file = fs.openSync(journal, 'r');
  fs.readSync(file, start);
  fs.closeSync(file);
  return Number(/"version":(\d+),/.exec(start.toString())?.[1]) <= JOURNAL_VERSION;
}

/** The newest run that got as far as its first event. */
export function readLatestRun(stateDir: string): StoredRun | undefined {
  for (const run of listRuns(stateDir).reverse()) {
    const stored = readRun(stateDir, run);
    if (stored) return stored;
  }
  return undefined;
}

/** Activity from byte `from` on. A negative `from` counts from the end. */
export function readActivity(stateDir: string, run: string, from = 0): { events: ActivityEvent[]; offset: number } {
  const { items, offset } = readJsonLines<ActivityEvent>(runFiles(stateDir, run).activity, from);
  return { events: items, offset };
}
