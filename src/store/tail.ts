// Reads a run's journal and activity as one stream, from any place in it, while the run may still be writing both.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { errnoOf } from '../core/errors.ts';
import type { LiveEvent } from '../core/events.ts';
import { parseLine } from './json-lines.ts';
import { runFiles } from './runs.ts';

const CHUNK = 64 * 1024;
const NEWLINE = 0x0a;

/** How far a reader has got, in bytes. */
export interface Position {
  journal: number;
  /** Which activity file is meant: rotation changes its name. Empty before there is one. */
  generation: string;
  activity: number;
}

export const BEGINNING: Position = { journal: 0, generation: '', activity: 0 };

interface Source {
  fd: number;
  size: number;
  generation: string;
}

interface Entry {
  event: LiveEvent;
  moved: Partial<Position>;
}

function open(file: string): Source | undefined {
  try {
    const fd = fs.openSync(file, 'r');
    const { size } = fs.fstatSync(fd);
    // An inode can be used again, but a first line holds its own time.
    const head = read(fd, 0, Math.min(size, CHUNK));
    const end = head.indexOf(NEWLINE);
    const first = end < 0 ? head : head.subarray(0, end);
    return { fd, size, generation: createHash('sha1').update(first).digest('hex').slice(0, 10) };
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

function close(sources: (Source | undefined)[]): void {
  for (const source of sources) if (source) fs.closeSync(source.fd);
}

function read(fd: number, from: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, fs.readSync(fd, bytes, 0, length, from));
}

/** The whole lines of a file, each with the offset after it. */
function* linesOf({ fd, size }: Source, from: number): Generator<{ event: LiveEvent; end: number }> {
  let [start, rest]: [number, Buffer] = [from, Buffer.alloc(0)];
  while (start + rest.length < size) {
    const chunk = read(fd, start + rest.length, Math.min(CHUNK, size - start - rest.length));
    if (chunk.length === 0) return;
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
      const [event] = parseLine<LiveEvent>(rest.toString('utf8', 0, end));
      [start, rest] = [start + end + 1, rest.subarray(end + 1)];
      if (event) yield { event, end: start };
    }
  }
}

function* journalFrom(source: Source | undefined, position: Position): Generator<Entry> {
  if (!source) return;
  for (const { event, end } of linesOf(source, position.journal)) yield { event, moved: { journal: end } };
}

function* activityFrom(sources: Source[], position: Position): Generator<Entry> {
  // A reader whose file has been rotated out altogether goes on with the oldest that is left.
  const known = sources.findIndex(({ generation }) => generation === position.generation);
  for (const [index, source] of sources.entries()) {
    if (index < known) continue;
    for (const { event, end } of linesOf(source, index === known ? position.activity : 0)) {
      yield { event, moved: { generation: source.generation, activity: end } };
    }
  }
}

/** The three files as they were at one moment, so that nothing is read ahead of what came before it. */
function snapshot(stateDir: string, run: string): { journal: Source | undefined; activity: Source[] } {
  const files = runFiles(stateDir, run);
  const statOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false });
  const mark = () => `${statOf(files.journal)?.size} ${statOf(files.earlierActivity)?.ino}`;
  for (;;) {
    const before = mark();
    const [journal, ...activity] = [files.journal, files.earlierActivity, files.activity].map(open);
    if (mark() === before) return { journal, activity: activity.filter((source) => source !== undefined) };
    close([journal, ...activity]);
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
  const sources = snapshot(stateDir, run);
  try {
    const [journal, activity] = [journalFrom(sources.journal, from), activityFrom(sources.activity, from)];
    const next = (entries: Generator<Entry>): Entry | undefined => entries.next().value;
    let [journalled, acted, position] = [next(journal), next(activity), from];
    for (;;) {
      const entry = acted && (!journalled || precedes(acted.event, journalled.event)) ? acted : journalled;
      if (!entry) return;
      position = { ...position, ...entry.moved };
      yield { event: entry.event, position };
      if (entry === acted) acted = next(activity);
      else journalled = next(journal);
    }
  } finally {
    close([sources.journal, ...sources.activity]);
  }
}

/** The top of the journal, and about the last `bytes` of the activity. */
export function recentPosition(stateDir: string, run: string, bytes: number): Position {
  const { journal, activity } = snapshot(stateDir, run);
  close([journal, ...activity]);
  let wanted = bytes;
  for (const { size, generation } of activity.reverse()) {
    if (size >= wanted) return { journal: 0, generation, activity: size - wanted };
    wanted -= size;
  }
  return BEGINNING;
}
