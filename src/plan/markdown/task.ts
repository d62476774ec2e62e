// What checklists and story headings have in common.
import type { Splice } from '../../sys/text.ts';
import type { Entry } from '../format.ts';
import { type Marker, markersToWrite, wordFor } from '../markers.ts';
import type { Source } from '../source.ts';
import { KEYS, stateOf } from '../words.ts';
import type { Body } from './body.ts';
import { type Field, referencesIn, writeReferences } from './fields.ts';
import type { Label } from './label.ts';
import type { Box, Line } from './lines.ts';
import { type FieldStyle, PLAIN, writeValue } from './write.ts';

export interface Task {
  head: Line;
  label: Label;
  body: Body;
  /** The end of its last line. */
  end: number;
  warnings?: string[];
}

export const insertAt = (offset: number, text: string): Splice[] => [{ start: offset, end: offset, text }];

/** Ticks or clears boxes, with the file's own `x` or `X`. */
export function setBoxes(source: Source, boxes: Box[], state: 'done' | 'open'): Splice[] {
  const tick = /[-*+.)][ \t]{1,4}\[([xX])\]/.exec(source.text)?.[1] ?? 'x';
  const stale = boxes.filter(({ ticked }) => ticked !== (state === 'done'));
  const [mark, symbol] = state === 'done' ? [tick, '☑'] : [' ', '☐'];
  return stale.map(({ start, end, isSymbol }) => ({ start, end, text: isSymbol ? symbol : mark }));
}

/** What sets a new story apart from the section before, where that would make it done or skipped. */
export const newSection = ({ eol }: Source, after: Line): string =>
  `${eol}${eol}${'#'.repeat(after.level || after.section?.level || 2)} More tasks${eol}${eol}`;

/** The outermost heading or label that rules a line out. */
export const outermostRuling = ({ ruledOutBy }: Line): Line | undefined =>
  ruledOutBy && ((ruledOutBy.section && ruledOutBy.level > 0 && outermostRuling(ruledOutBy)) || ruledOutBy);

export function setMarkers({ markers }: Body, state: 'done' | 'open', all: readonly Marker[]): Splice[] {
  const stale = markersToWrite(markers).filter(({ word }) => stateOf(word) !== state);
  return stale.map((marker) => ({ start: marker.start, end: marker.end, text: wordFor(state, marker, all) }));
}

export function styleOf(tasks: Task[]): FieldStyle {
  const fields = tasks.flatMap(({ body }): Field[] => [...body.markers.map(({ field }) => field), ...body.blocks]);
  const model = fields.find(({ line, value }) => line.kind !== 'heading' && value !== '');
  if (!model) return PLAIN;
  return {
    bullet: model.line.kind === 'item' ? `${/[-*+](?= )/.exec(model.line.raw)?.[0] ?? '-'} ` : '',
    shape: model.shape,
    capitals: /^\p{Lu}/u.test(model.key),
    keys: [...new Set(fields.map(({ key }) => key))],
  };
}

const INLINE_DEPENDENCIES = /\(depends on:? ([^()]{1,300})\)/di;

/** `newNotes` puts a notes field where a task has none. */
export function entryOf(
  { head, label, body }: Task,
  newNotes: (value: string) => Splice[],
): Omit<Entry, 'state' | 'warnings' | 'mark'> {
  const isQuoted = head.content.endsWith('"');
  const inline = isQuoted ? null : INLINE_DEPENDENCIES.exec(head.content);
  const { markers, boxes, blocks, ...facts } = body;
  const blocksOf = (names: string[]) => blocks.filter(({ name }) => names.includes(name));
  function rewrite({ line, value, valueStart, end }: Body['blocks'][number], text: string): Splice {
    if (value !== '') return { start: valueStart, end: end === line.end ? valueStart + value.length : end, text };
    const start = line.contentStart + line.content.length;
    return { start, end, text: `${line.content.includes(':') ? '' : ':'} ${text}` };
  }
  return {
    ...facts,
    id: body.id ?? label.id,
    isTask: label.isTask,
    title: label.title,
    offset: head.start,
    dependsOn: [...referencesIn(inline?.[1] ?? ''), ...body.dependsOn],
    notes: body.notes || undefined,
    annotate(notes) {
      const [block] = blocksOf(KEYS.notes);
      return block ? [rewrite(block, writeValue(notes))] : newNotes(writeValue(notes));
    },
    setDependencies(references) {
      const text = writeReferences(references);
      const [from = 0, to = 0] = inline?.indices?.[1] ?? [];
      const inTitle = inline ? [{ start: head.contentStart + from, end: head.contentStart + to, text }] : [];
      const inFields = blocksOf(KEYS.dependsOn).map((block, at) => rewrite(block, inline || at > 0 ? 'none' : text));
      return [...inTitle, ...inFields];
    },
  };
}
