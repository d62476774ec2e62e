import { type ParseError, parse } from 'jsonc-parser';
import { isObject } from '../core/objects.ts';
import { plainText } from '../sys/text.ts';

export type JsonObject = Record<string, unknown>;

/** A manifest's content, or undefined where it is missing or broken. */
export function parseObject(text: string | undefined): JsonObject | undefined {
  const errors: ParseError[] = [];
  const value: unknown = parse(plainText(text ?? ''), errors, { allowTrailingComma: true });
  return errors.length === 0 && isObject(value) ? value : undefined;
}

export const objectAt = (parent: JsonObject | undefined, key: string): JsonObject => {
  const value = parent?.[key];
  return isObject(value) ? value : {};
};

/** The strings in a value that may be one string or a list. */
export const stringsOf = (value: unknown): string[] => [value].flat().filter((item) => typeof item === 'string');
