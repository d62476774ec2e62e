// Every view is made of rows, and every row of spans. Only `span` lets text in, and it removes control characters.
import { printable } from '../core/text.ts';
import { startOf, widthOf, wrap } from './width.ts';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };

export type Style = keyof typeof STYLES;

export interface Span {
  readonly text: string;
  readonly style?: Style;
}

export type Row = readonly Span[];

export const BLANK: Row = [];

export const span = (text: string, style?: Style): Span => ({
  text: printable(text).replaceAll('\t', '  ').replaceAll('\n', ' '),
  style,
});

export const spaces = (count: number): Span => ({ text: ' '.repeat(Math.max(0, count)) });

export const rowWidth = (row: Row): number => row.reduce((sum, { text }) => sum + widthOf(text), 0);

/** At most `width` columns, with an ellipsis where it was cut. */
export function cut(row: Row, width: number): Row {
  if (rowWidth(row) <= width) return row;
  const kept: Span[] = [];
  let left = width - 1;
  for (const { text, style } of row) {
    if (left < 0) break;
    const start = startOf(text, left);
    kept.push({ text: start === text ? text : `${start}…`, style });
    left = start === text ? left - widthOf(text) : -1;
  }
  return kept;
}

/** Exactly `width` columns. */
export function fill(row: Row, width: number): Row {
  const kept = cut(row, width);
  return [...kept, spaces(width - rowWidth(kept))];
}

/** `right` ends in the last column, and `left` gives way to it. */
export const spread = (left: Row, right: Row, width: number): Row =>
  right.length === 0 ? cut(left, width) : [...fill(left, width - rowWidth(right) - 1), spaces(1), ...right];

/** `text` after `lead`, and its further lines under its first. */
export function hang(lead: Row, text: string, { width, style }: { width: number; style?: Style }): Row[] {
  const indent = rowWidth(lead);
  return text
    .split('\n')
    .flatMap((paragraph) => wrap(span(paragraph).text, Math.max(1, width - indent)))
    .map((part, index) => [...(index === 0 ? lead : [spaces(indent)]), { text: part, style }]);
}

/** As many items in each row as fit, with `gap` between them. */
export function flow(items: readonly Row[], width: number, gap: Row = []): Row[] {
  const rows: Row[] = [];
  for (const item of items) {
    const joined = [...(rows.at(-1) ?? []), ...gap, ...item];
    if (rows.length > 0 && rowWidth(joined) <= width) rows[rows.length - 1] = joined;
    else rows.push(item);
  }
  return rows;
}

/** The blocks that have rows, with a blank row between them. */
export const stack = (...blocks: Row[][]): Row[] =>
  blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? [BLANK, ...block] : block));

export const render = (row: Row, colour: boolean): string =>
  row
    .map(({ text, style }) => (colour && style && text ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text))
    .join('')
    .trimEnd();
