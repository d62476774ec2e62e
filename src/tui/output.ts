import { addressed } from '../app/projects.ts';
import type { Line } from '../core/line.ts';
import { printable } from '../core/text.ts';
import { lineRows } from './lines.ts';
import { type Row, render } from './rows.ts';

const NARROWEST = 20;

/** What a view is laid out for. */
export interface Page {
  /** Infinite where the output is piped, so that each line stays whole for `grep`. */
  width: number;
  /** Makes the commands in Ralph's own advice work from where the user is. */
  address(advice: string): string;
}

export const pageFor = (projectName: string | undefined): Page => ({
  width: outputWidth(),
  address: (advice) => addressed(advice, projectName),
});

export function outputWidth(): number {
  const asked = Number(process.env.COLUMNS);
  const width = Number.isInteger(asked) && asked > 0 ? asked : process.stdout.columns;
  return width ? Math.max(NARROWEST, width) : Infinity;
}

export function hasColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return !['0', 'false'].includes(FORCE_COLOR);
  return process.stdout.isTTY === true && TERM !== 'dumb';
}

export function print(rows: readonly Row[], stream: NodeJS.WriteStream = process.stdout): void {
  if (rows.length > 0) stream.write(rows.map((row) => `${render(row, hasColour())}\n`).join(''));
}

export function printLines(lines: readonly Line[], stream?: NodeJS.WriteStream): void {
  const rows = lines.flatMap((each) => lineRows(each, outputWidth()));
  print(rows, stream);
}

/** For text that must not be wrapped. */
export const printText = (text: string): void => void process.stdout.write(printable(`${text}\n`));
