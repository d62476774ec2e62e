// Turns events into what the plain output and the live view both show of them.
import type { LiveEvent } from '../core/events.ts';
import type { Line } from '../core/line.ts';
import { callKey, type Narrator } from '../core/narrator.ts';
import { clip } from '../core/text.ts';
import { lineRows } from './lines.ts';
import { BLANK, type Row, type Style, span } from './rows.ts';

const TAG_STYLES: Style[] = ['cyan', 'magenta', 'blue', 'yellow', 'green'];
const LONGEST_TAG = 12;

export interface Entry {
  lines: Line[];
  /** Says whose it is, where several agents work at once. */
  tag: Row;
  /** The same for the start and the end of a tool call or a gate. */
  call?: string;
  /** It starts a call, so that call's end takes its place. */
  pending: boolean;
}

export function entryOf(event: LiveEvent, narrator: Narrator): Entry {
  const lines = narrator.tell(event);
  const { state } = narrator;
  const story = state && state.settings.slots > 1 && 'story' in event ? event.story : undefined;
  const place = story === undefined ? 0 : (state?.stories.findIndex(({ id }) => id === story) ?? 0);
  const tag =
    story === undefined ? [] : [span(`[${clip(story, LONGEST_TAG)}] `, TAG_STYLES[place % TAG_STYLES.length])];
  return { lines, tag, call: callKey(event), pending: lines[0]?.tone === 'tool' };
}

/** A title has a blank row above it. `margin` goes before the tag. */
export const entryRows = ({ lines, tag }: Entry, width: number, margin: Row = []): Row[] =>
  lines.flatMap((one) => {
    // A command is there to be copied, so nothing goes before it. A title names its story itself.
    if (one.tone === 'command') return lineRows(one, width, []);
    if (one.tone === 'title') return [BLANK, ...lineRows(one, width, margin)];
    return lineRows(one, width, [...margin, ...tag]);
  });
