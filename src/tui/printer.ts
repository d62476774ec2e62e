import { formatClock } from '../core/duration.ts';
import { type LiveEvent, publicEvent } from '../core/events.ts';
import type { Line } from '../core/line.ts';
import { createNarrator } from '../core/narrator.ts';
import { printableJson } from '../core/text.ts';
import { type Entry, entryOf, entryRows } from './entries.ts';
import { outputWidth, print } from './output.ts';
import { BLANK, span } from './rows.ts';

/** A call that ends within this time takes one line, not two. */
const QUICK_MS = 250;
/** Below this width, the time would take too much of each row. */
const TIMED_FROM = 60;

interface PrinterOptions {
  json: boolean;
  /** Only these events are printed. The others are still needed to make sense of them. */
  wanted?(event: LiveEvent): boolean;
  /** Starts each line with its time. */
  timed?: boolean;
  /** Changes what is said about an event. */
  reword?(event: LiveEvent, lines: Line[]): Line[];
}

/** Prints a run as plain lines, or as one JSON event a line. */
export function createPrinter({ json, wanted = () => true, timed, reword }: PrinterOptions) {
  const narrator = createNarrator();
  const held = new Map<string | undefined, { entry: Entry; at: number }>();
  let timer: NodeJS.Timeout | undefined;
  let isFirst = true;

  function write(entry: Entry, at: number): void {
    const width = outputWidth();
    const rows = entryRows(entry, width, timed && width >= TIMED_FROM ? [span(`${formatClock(at)} `, 'dim')] : []);
    print(isFirst && rows[0] === BLANK ? rows.slice(1) : rows);
    isFirst = false;
  }

  /** Prints whatever is being held back. */
  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    for (const { entry, at } of held.values()) write(entry, at);
    held.clear();
  }

  function showLines(event: LiveEvent): void {
    const entry = entryOf(event, narrator);
    if (!wanted(event)) return;
    entry.lines = reword?.(event, entry.lines) ?? entry.lines;
    if (entry.lines.length === 0) return;
    if (entry.pending) {
      if (held.has(entry.call)) flush();
      held.set(entry.call, { entry, at: event.at });
      timer ??= setTimeout(flush, QUICK_MS);
      return;
    }
    if (!held.delete(entry.call)) flush();
    write(entry, event.at);
  }

  function showJson(event: LiveEvent): void {
    if (wanted(event)) process.stdout.write(`${printableJson(publicEvent(event))}\n`);
  }

  return { show: json ? showJson : showLines, flush };
}

/** Prints events until they end, or until whoever reads them has gone, as `head` does. */
export async function printEvents(
  events: (signal: AbortSignal) => AsyncIterable<LiveEvent>,
  options: PrinterOptions,
): Promise<void> {
  const unread = new AbortController();
  process.stdout.once('error', () => unread.abort());
  const printer = createPrinter(options);
  for await (const event of events(unread.signal)) printer.show(event);
  printer.flush();
}
