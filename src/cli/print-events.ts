import type { LiveEvent } from '../core/events.ts';
import { createPrinter, type PrinterOptions } from '../tui/printer.ts';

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
