// Parsers for the values of flags.
import { InvalidArgumentError } from 'commander';
import { nextTimeOfDay, parseDuration } from '../core/duration.ts';

function expect<T>(value: T | undefined | false, what: string): T {
  if (value === undefined || value === false) throw new InvalidArgumentError(`Give ${what}.`);
  return value;
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, text(value)];

export const text = (value: string): string => expect(value.trim() !== '' && value, 'a value that is not empty');

export const wholeNumber =
  (least: number) =>
  (value: string): number =>
    expect(/^\d{1,9}$/.test(value) && Number(value) >= least && Number(value), `a whole number, ${least} or more`);

export const duration = (value: string): number => expect(parseDuration(value), 'a duration such as 90s, 15m or 2h');

export function dollars(value: string): number {
  const amount = /^\$?\d*\.?\d+$/.test(value) ? Number(value.replace('$', '')) : 0;
  return expect(amount > 0 && amount, 'an amount of US dollars, such as 5 or 2.50');
}

/** As a share, from 0 to 1. A bare `0.3` is refused: it could mean either. */
export const percentage = (value: string): number =>
  expect(/^\d{1,2}(%?|\.\d+%)$/.test(value) && Number.parseFloat(value) / 100, 'a percentage below 100, such as 30%');

export const timeOfDay = (value: string): string =>
  expect(nextTimeOfDay(value, Date.now()) !== undefined && value, 'a time of day on the 24-hour clock, such as 07:00');

/** `12`, `#12` or `12,13`. */
export const issueNumbers = (value: string, earlier: number[] = []): number[] => [
  ...earlier,
  ...value
    .split(',')
    .map((one) => expect(Number(/^\s*#?(\d{1,9})\s*$/.exec(one)?.[1]) || false, "an issue's number, such as 12")),
];
