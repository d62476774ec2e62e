// Reads a run's journal and activity as one stream, from any place in it, while the run may still be writing both.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import type { LiveEvent } from '../core/events.ts';
import { eventsIn, readPart, sizeOf } from './json-lines.ts';
import { runFiles } from './runs.ts';

const LONGEST_FIRST_LINE = 64 * 1024;

/** How far a reader has got, in bytes. */
export interface Position {
  journal: number;
  /** Which activity file is meant: rotation changes its name. Empty before there is one. */
  generation: string;
  activity: number;
}

export const BEGINNING: Position = { journal: 0, generation: '', activity: 0 };

/** The unread part of one file. The journal has no generation. */
interface Unread {
  bytes: Buffer;
  from: number;
  generation?: string;
}

/** Oldest first. */
function activityFiles(stateDir: string, run: string): { file: string; generation: string }[] {
  const { earlierActivity, activity } = runFiles(stateDir, run);
  return [earlierActivity, activity].filter(fs.existsSync).map((file) => {
    // An inode can be used again, but a first line holds its own time.
    const [first = ''] = readPart(file, 0, LONGEST_FIRST_LINE).toString().split('\n', 1);
    return { file, generation: createHash('sha1').update(first).digest('hex').slice(0, 10) };
  });
}

/** The files as they were at one moment, so that nothing is read ahead of what came before it. */
function snapshot(stateDir: string, run: string, position: Position): { journal: Unread[]; activity: Unread[] } {
  const { journal, earlierActivity } = runFiles(stateDir, run);
  const mark = () => `${sizeOf(journal)} ${fs.statSync(earlierActivity, { throwIfNoEntry: false })?.ino}`;
  for (;;) {
    const before = mark();
    const files = activityFiles(stateDir, run);
    // A reader whose file has been rotated out altogether goes on with the oldest that is left.
    const known = files.findIndex(({ generation }) => generation === position.generation);
    const activity = files.slice(Math.max(0, known)).map(({ file, generation }) => {
      const from = generation === position.generation ? position.activity : 0;
      return { bytes: readPart(file, from), from, generation };
    });
    const bytes = readPart(journal, position.journal);
    if (mark() === before) return { journal: [{ bytes, from: position.journal }], activity };
  }
}

function* entriesOf(parts: Unread[]): Generator<{ event: LiveEvent; moved: Partial<Position> }, undefined> {
  for (const { bytes, from, generation } of parts) {
    for (const { event, end } of eventsIn<LiveEvent>(bytes)) {
      yield { event, moved: generation ? { generation, activity: from + end } : { journal: from + end } };
    }
  }
}

/** Within one millisecond, an agent acts after its step has started and before anything has ended. */
const precedes = (activity: LiveEvent, event: LiveEvent): boolean =>
  activity.at < event.at || (activity.at === event.at && !event.type.endsWith('-started'));

/** What has been written after `from`, oldest first. */
export function* readAfter(
  stateDir: string,
  run: string,
  from: Position,
): Generator<{ event: LiveEvent; position: Position }> {
  const unread = snapshot(stateDir, run, from);
  const [journal, activity] = [entriesOf(unread.journal), entriesOf(unread.activity)];
  let [journalled, acted, position] = [journal.next().value, activity.next().value, from];
  for (;;) {
    const entry = acted && (!journalled || precedes(acted.event, journalled.event)) ? acted : journalled;
    if (!entry) return;
    position = { ...position, ...entry.moved };
    yield { event: entry.event, position };
    if (entry === acted) acted = activity.next().value;
    else journalled = journal.next().value;
  }
}

/** The top of the journal, and about the last `bytes` of the activity. */
export function recentPosition(stateDir: string, run: string, bytes: number): Position {
  let wanted = bytes;
  for (const { file, generation } of activityFiles(stateDir, run).reverse()) {
    const size = sizeOf(file);
    if (size >= wanted) return { journal: 0, generation, activity: size - wanted };
    wanted -= size;
  }
  return BEGINNING;
}
