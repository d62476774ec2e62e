import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../config/project.ts';
import { JOURNAL_VERSION, type LiveEvent } from '../../core/events.ts';
import { KILLED } from '../../core/report-words.ts';
import { readEvents } from '../../store/journal.ts';
import { readLock } from '../../store/lock.ts';
import { listRuns, runFiles } from '../../store/runs.ts';
import { BEGINNING, type Position, readAfter, recentPosition } from '../../store/tail.ts';

const POLL_MS = 100;
const RECENT_BYTES = 256 * 1024;

type Where = Pick<Project, 'stateDir'>;

interface Place {
  run: string;
  position: Position;
}

/** The ids of the runs that got as far as their first event, oldest first. Only those after `after`, if given. */
export const recordedRuns = ({ stateDir }: Where, after = ''): string[] =>
  listRuns(stateDir).filter(
    (run) => run > after && fs.statSync(runFiles(stateDir, run).journal, { throwIfNoEntry: false })?.size,
  );

/** A killed run could not record its end, so only its lock tells. */
export const isAlive = ({ stateDir }: Where, run: string): boolean => readLock(stateDir)?.run === run;

/** The folder with the raw output of a run's agents and gates. */
export const logFolder = ({ stateDir }: Where, run: string): string => runFiles(stateDir, run).logs;

function recentPlace(project: Where, run = recordedRuns(project).at(-1)): Place | undefined {
  return run === undefined ? undefined : { run, position: recentPosition(project.stateDir, run, RECENT_BYTES) };
}

/** Reads what there is, and moves `place` along. */
function* advance({ stateDir }: Where, place: Place): Generator<LiveEvent> {
  for (const { event, position } of readAfter(stateDir, place.run, place.position)) {
    // The store refuses a newer format, and says what to do about it.
    if (event.type === 'run-started' && event.version > JOURNAL_VERSION) readEvents(stateDir, place.run);
    place.position = position;
    yield event;
  }
}

/** The latest run's journal and its recent activity, merged by time. */
export function history(project: Where): LiveEvent[] {
  const place = recentPlace(project);
  return place ? [...advance(project, place)] : [];
}

/** The history of the latest run, or of `from`, then its events as they happen, then those of each later run. It ends only on `signal`. */
export async function* follow(
  project: Where,
  { signal, from }: { signal?: AbortSignal; from?: string } = {},
): AsyncGenerator<LiveEvent> {
  let place = recentPlace(project, from);
  while (!signal?.aborted) {
    // Asked before reading: once a later run has started, this one has written all it ever will.
    const [later] = recordedRuns(project, place?.run);
    for (const event of place ? advance(project, place) : []) {
      if (signal?.aborted) return;
      yield event;
    }
    if (later) place = { run: later, position: BEGINNING };
    else await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }
}

export interface Reading {
  /** All the activity that is still kept, not only the recent. */
  whole?: boolean;
  /** Goes on until the run ends, or is found to have been killed. */
  follow?: boolean;
  signal?: AbortSignal;
}

/** One run's journal and activity, merged by time, and read as they are used. */
export async function* eventsOf(project: Where, run: string, reading: Reading): AsyncGenerator<LiveEvent> {
  const { whole, follow, signal } = reading;
  const place = { run, position: whole ? BEGINNING : recentPosition(project.stateDir, run, RECENT_BYTES) };
  let last: LiveEvent | undefined;
  let hasEnded = false;
  while (!signal?.aborted) {
    // Asked before reading, so that a run's last words are never missed.
    const alive = isAlive(project, run);
    for (const event of advance(project, place)) {
      last = event;
      hasEnded ||= event.type === 'run-ended';
      yield event;
    }
    if (!alive && !hasEnded && last) yield { type: 'notice', level: 'warning', text: KILLED, at: last.at };
    if (hasEnded || !alive || !follow) return;
    await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }
}
