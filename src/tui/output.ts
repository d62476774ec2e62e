import { type Row, render } from './rows.ts';

const NARROWEST = 20;

/** What a view is laid out for. */
export interface Page {
  /** Infinite where the output is piped, so that each line stays whole for `grep`. */
  width: number;
  /** Makes the commands in Ralph's own advice work from where the user is. */
  address(advice: string): string;
}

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

export function print(rows: readonly Row[]): void {
  const colour = hasColour();
  if (rows.length > 0) process.stdout.write(rows.map((row) => `${render(row, colour)}\n`).join(''));
}
