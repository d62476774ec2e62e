// The kinds of value in a config. Every scalar arrives as the text that the user typed.
import * as z from 'zod/mini';
import { parseDuration } from '../core/duration.ts';
import { isObject } from '../core/objects.ts';

export const about = <T extends z.ZodMiniType>(description: string, schema: T) =>
  z.optional(schema).check(z.describe(description));

const reading = <T extends z.ZodMiniType>(read: (value: unknown) => unknown, schema: T) =>
  z.pipe(z.transform(read), schema);

const fromText = <T extends z.ZodMiniType>(read: (text: string) => unknown, schema: T) =>
  reading((value) => (typeof value === 'string' ? (read(value.trim()) ?? value) : value), schema);

/** `maxRetries`, `Max-Retries` and `max_retries` are one key. */
export const foldKey = (key: string): string => key.toLowerCase().replace(/[-_\s]/g, '');

export const text = (expected = 'text') => z.string(expected);

/** Unquoted, `Style: use tabs` is a mapping to YAML and a sentence to its author. */
export const sentence = () =>
  reading((value) => {
    const [pair, ...others] = isObject(value) ? Object.entries(value) : [];
    return pair && others.length === 0 && typeof pair[1] === 'string' ? pair.join(': ') : value;
  }, text());

function booleanIn(word: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(word)) return true;
  return /^(false|no|off)$/i.test(word) ? false : undefined;
}

export const flag = () => fromText(booleanIn, z.boolean('true or false'));

const numberIn = (word: string) => (/^\+?(\d+\.?\d*|\.\d+)$/.test(word) ? Number(word) : undefined);

export function count() {
  const expected = 'a whole number, 1 or more';
  return fromText(numberIn, z.int(expected).check(z.minimum(1, expected)));
}

export function dollars() {
  const expected = 'an amount in US dollars, such as 20';
  return fromText((word) => numberIn(word.replace(/^\$/, '')), z.number(expected).check(z.positive(expected)));
}

export function duration() {
  const expected = 'a duration with its unit, such as 90s, 15m or 2h';
  return text(expected).check(z.refine((value) => parseDuration(value) !== undefined, expected));
}

export function percentage() {
  const expected = 'a percentage below 100, such as 30%';
  return text(expected).check(z.regex(/^\d{1,2}(\.\d+)? ?%$/, expected));
}

export const choice = <const T extends readonly string[]>(...words: T) =>
  fromText((word) => word.toLowerCase(), z.enum(words, `one of ${words.join(', ')}`));

/** A single item needs no brackets. */
export const list = <T extends z.ZodMiniType>(item: T) =>
  reading((value) => (Array.isArray(value) ? value : [value]).filter((entry) => entry !== ''), z.array(item));

export const named = <T extends z.ZodMiniType>(value: T, expected: string) => z.record(z.string(), value, expected);

/** A mapping with known keys, of which an empty one is unset. An unknown key's issue lists the known ones. */
export function section<Shape extends Record<string, z.ZodMiniType>>(shape: Shape) {
  const keys = Object.keys(shape).join(', ');
  const known = new Map(Object.keys(shape).map((key) => [foldKey(key), key]));
  const respell = (value: unknown) => {
    if (!isObject(value)) return value;
    const entries = new Map<string, unknown>();
    for (const [key, entry] of Object.entries(value)) {
      const proper = known.get(foldKey(key));
      if (proper && entry === '') continue;
      const taken = proper === undefined || entries.has(proper) || Object.hasOwn(value, proper);
      entries.set(taken ? key : proper, entry);
    }
    return Object.fromEntries(entries);
  };
  const error = ({ code }: { code?: string }) => (code === 'unrecognized_keys' ? keys : `a mapping (keys: ${keys})`);
  return reading(respell, z.strictObject(shape, { error }));
}

/** A value with a short form and a long one. */
export const either = <A extends z.ZodMiniType, B extends z.ZodMiniType>(short: A, long: B) => z.union([short, long]);
