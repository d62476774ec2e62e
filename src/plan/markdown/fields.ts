// `- **passes:** false`, `**Requires**: T1, T2`, `Priority: high`, `#### Acceptance Criteria`.
import type { Marker } from '../markers.ts';
import { fold, isNearlyDone, isNothing, KEYS, stateOf } from '../words.ts';
import { parseLabel, unquote } from './label.ts';
import type { Line } from './lines.ts';

export interface Field {
  line: Line;
  key: string;
  /** The key, folded. */
  name: string;
  value: string;
  valueStart: number;
  /** What stands before and after the key, to write another field like it. */
  shape: [string, string];
}

const FIELD = /^(\*\*|__|`|"|)(\p{L}[\p{L} _-]{0,29}?)(\1 ?[:：]|[:：]\1|\1$|:)[ \t]*/u;

export function parseField(content: string): (Omit<Field, 'line' | 'valueStart'> & { length: number }) | undefined {
  const [whole, open = '', key = '', close = ''] = FIELD.exec(content) ?? [];
  if (whole === undefined || unquote(content) !== content) return undefined;
  // In `**Status: done**` the emphasis closes after the value.
  const wraps = open !== '' && !close.includes(open);
  const value = content.slice(whole.length, wraps && content.endsWith(open) ? -open.length : undefined);
  return { key, name: fold(key), value, length: whole.length, shape: wraps ? [open, `:${open}`] : [open, close] };
}

const HOLDS_FIELDS: Line['kind'][] = ['item', 'text', 'heading', 'front-matter'];

const STATUS_ROW = /^(\| {0,40}(?:\*\*)?(status|passes):?(?:\*\*)? {0,40}\| {0,40})([^|]{1,80})\|$/i;

/** `| **Status** | Done |` in a story's table of facts. */
function statusRowOf(line: Line): Field | undefined {
  const [, lead = '', key = '', cell = ''] = STATUS_ROW.exec(line.content) ?? [];
  if (line.kind !== 'text' || stateOf(cell) === undefined) return undefined;
  const valueStart = line.contentStart + lead.length;
  return { line, key, name: fold(key), value: cell.trim(), valueStart, shape: ['**', ':**'] };
}

export function fieldOf(line: Line): Field | undefined {
  if (line.content.startsWith('|')) return statusRowOf(line);
  const field = HOLDS_FIELDS.includes(line.kind) && !line.box && parseField(line.content);
  // A bare word is a label only as a heading or in bold.
  if (!field || (field.shape.join('') === '' && line.kind !== 'heading')) return undefined;
  const { key, name, value, shape, length } = field;
  return { line, key, name, value, shape, valueStart: line.contentStart + length };
}

export interface FieldMarker extends Marker {
  field: Field;
  start: number;
  end: number;
}

/** The done marker in a field. Its word may have a symbol before it and a remark after it. */
export function markerOf(field: Field | undefined): FieldMarker | undefined {
  if (!field || field.line.kind === 'heading') return undefined;
  const isStatus = field.name === 'status';
  if (!isStatus && !KEYS.flag.includes(field.name)) return undefined;
  const [, quote = '', symbol = '', phrase = ''] =
    /^([`*_"]{0,3})((?:\[[ xX]\]|\p{Extended_Pictographic}\ufe0f?|✓) ?)?([\p{L}\d]+(?:[ _-]\p{L}+){0,2})?/u.exec(
      field.value,
    ) ?? [];
  const phrases = [phrase, phrase.replace(/[ _-]\p{L}+$/u, ''), phrase.replace(/[ _-].*/, '')];
  // A box speaks for itself, whatever remark follows it.
  if (symbol.startsWith('[')) phrases.push('');
  const known = phrases.map((text) => (symbol + text).trim()).find((text) => stateOf(text) !== undefined);
  const word = known ?? (symbol + phrase).trim();
  const isAlone = /^\W*$/.test(field.value.slice(quote.length + word.length));
  // `**Done:** moved the parser` is a remark, and `Status: 200` is not about the story.
  if (field.name !== 'passes' && (isStatus ? /^\d|^$/.test(word) : known === undefined || !isAlone)) return undefined;
  // `Status: pending by default` describes the product.
  const isSentence = field.shape[0] === '' && /^ \p{Ll}/u.test(field.value.slice(word.length));
  if (isStatus && isSentence && stateOf(word) !== 'done') return undefined;
  const start = field.valueStart + quote.length;
  // The reservation is a part of the marker, and goes when the story is marked.
  if (isNearlyDone(field.value))
    return {
      key: field.key,
      word: field.value,
      field,
      start: field.valueStart,
      end: field.valueStart + field.value.length,
    };
  return { key: field.key, word, field, start, end: start + word.length };
}

/** A `passes` field that is indented under an item without a box. */
export function nestedMarkerOf(line: Line): FieldMarker | undefined {
  const field = line.parent && !line.parent.box ? fieldOf(line) : undefined;
  return field?.name === 'passes' ? markerOf(field) : undefined;
}

/** A value written as a JSON list. */
export function jsonList(value: string): string[] | undefined {
  if (!/^\[[^[{]|^\[\]$/.test(value)) return undefined;
  try {
    return (JSON.parse(value) as unknown[]).flatMap((item) => (typeof item === 'object' ? [] : String(item)));
  } catch {
    return undefined;
  }
}

/** `T001-T003` and `1-3` name three stories each. */
function expandRange(text: string): string[] {
  const [, prefix = '', from = '', to = ''] =
    /^([A-Z]{0,9}-?|\d{1,3}\.)(\d{1,4}) ?(?:-|–|to|through) ?\1(\d{1,4})$/.exec(text) ?? [];
  const count = Number(to) - Number(from) + 1;
  if (count < 2 || count > 100) return [text];
  return Array.from({ length: count }, (_, i) => prefix + String(Number(from) + i).padStart(from.length, '0'));
}

export function referencesIn(value: string): string[] {
  if (isNothing(value)) return [];
  if (unquote(value) !== value) return [unquote(value)];
  return (
    jsonList(value) ??
    value
      .replace(/\([^()]*\)|[`*"[\]]/g, '')
      .replace(/[‐‑]/g, '-')
      .split(/[,;&+]| and /)
      .map((piece) => piece.trim().replace(/^(?:tasks?|steps?|story|stories) #?(?=\S*\d)|\.$/gi, ''))
      .filter((piece) => !isNothing(piece))
      .flatMap(expandRange)
      .map((piece) => (piece.includes(' ') && parseLabel(piece).id) || piece)
  );
}

export function writeReferences(references: string[]): string {
  const plain = references.join(', ');
  const quoted = JSON.stringify(references);
  return /^[\w., -]+$/.test(plain) && JSON.stringify(referencesIn(plain)) === quoted ? plain : quoted;
}
