import fs from 'node:fs';
import path from 'node:path';
import { RalphError } from '../core/errors.ts';
import { type ActivityEvent, JOURNAL_VERSION, type RunEvent } from '../core/events.ts';
import { fold } from '../core/fold.ts';
import { migrateEvent } from '../core/migrate.ts';
import type { RunState } from '../core/state.ts';
import { makePrivateDir, PRIVATE_FILE, quietly, readJson, writeAtomic } from '../sys/files.ts';
import { eventsIn, readPart, sizeOf } from './json-lines.ts';
import { listRuns, runFiles } from './runs.ts';

/** Raised whenever the meaning of `RunState` changes. A summary of another version is simply folded again. */
const SUMMARY_VERSION = 3;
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
  const lines = [...eventsIn<RunEvent>(readPart(file, from))];
  requireKnownVersion(file);
  const events = lines.map(({ event }) => event);
  events.forEach(migrateEvent);
  return { events, offset: from + (lines.at(-1)?.end ?? 0) };
}

/** The first event has it, also where the reading starts later. */
function requireKnownVersion(file: string): void {
  const version = Number(/"version":(\d+)/.exec(readPart(file, 0, 4096).toString())?.[1] ?? 0);
  if (version <= JOURNAL_VERSION) return;
  const message = `${file} has format version ${version}, and this Ralph reads up to version ${JOURNAL_VERSION}.`;
  throw new RalphError('journal', message, {
    next: `Update Ralph, or move ${path.dirname(file)} away to start afresh.`,
  });
}

export function readRun(stateDir: string, run: string): { state: RunState } | undefined {
  const files = runFiles(stateDir, run);
  const stored = readJson<Summary>(files.summary);
  const summary = stored?.version === SUMMARY_VERSION && stored.offset <= sizeOf(files.journal) ? stored : undefined;
  const state = readEvents(stateDir, run, summary?.offset).events.reduce<RunState | undefined>(fold, summary?.state);
  return state && { state };
}

/** The newest run that got as far as its first event. */
export function readLatestRun(stateDir: string): { state: RunState } | undefined {
  for (const run of listRuns(stateDir).reverse()) {
    const stored = readRun(stateDir, run);
    if (stored) return stored;
  }
  return undefined;
}

/** The activity in the last `bytes` of its file. */
export function readActivity(stateDir: string, run: string, bytes: number): ActivityEvent[] {
  const file = runFiles(stateDir, run).activity;
  return Array.from(eventsIn<ActivityEvent>(readPart(file, Math.max(0, sizeOf(file) - bytes))), ({ event }) => event);
}
