import fs from 'node:fs';
import { RalphError } from '../core/errors.ts';
import { checkSize, INPUT_LIMITS, type InputKind } from '../core/limits.ts';
import { readBytes, unlessMissing } from './files.ts';
import { checkEncoding } from './text.ts';

/** Refuses a file of the user's that is too large, or that may never end, without opening it. */
export function checkInput(kind: InputKind, file: string, name = file): void {
  const stats = unlessMissing(() => fs.statSync(file));
  if (!stats || stats.isDirectory()) return;
  if (stats.isFile()) checkSize(kind, name, stats.size);
  else throw new RalphError(INPUT_LIMITS[kind].code, `${name} is a pipe or a device.`, { next: 'Use a plain file.' });
}

/** Undefined where there is no such file. */
export function readInput(kind: InputKind, file: string, name = file): Buffer | undefined {
  checkInput(kind, file, name);
  const bytes = readBytes(file);
  if (bytes && (kind === 'prd' || kind === 'prompt')) checkEncoding(name, bytes, INPUT_LIMITS[kind].code);
  return bytes;
}
