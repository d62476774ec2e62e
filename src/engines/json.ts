// The CLIs change their events from one release to the next, so nothing here trusts a shape.
import { isObject } from '../core/objects.ts';
import { parseJson, readText } from '../sys/files.ts';

export type Json = Record<string, unknown>;

export const object = (value: unknown): Json => (isObject(value) ? value : {});

export const objects = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isObject) : []);

export const string = (value: unknown): string => (typeof value === 'string' ? value : '');

/** A count, a price or a time: never negative. */
export const number = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;

/** Undefined where none of the values is a number. */
export function sum(...values: unknown[]): number | undefined {
  const known = values.map(number).filter((value) => value !== undefined);
  return known.length > 0 ? known.reduce((a, b) => a + b) : undefined;
}

export const parseObject = (text: string): Json | undefined => (/^\s*\{/.test(text) ? parseJson(text) : undefined);

/** Empty where the file cannot be read. */
export function objectIn(file: string): Json {
  try {
    return parseObject(readText(file) ?? '') ?? {};
  } catch {
    return {};
  }
}
