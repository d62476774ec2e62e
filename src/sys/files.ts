import fs from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../core/errors.ts';

/** State and logs hold prompts and output, so they are for their owner only. */
export const PRIVATE_FILE = 0o600;

export function makePrivateDir(dir: string): string {
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  return dir;
}

/** Undefined where there is no such file. */
export function readBytes(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  }
}

export const readText = (file: string): string | undefined => readBytes(file)?.toString('utf8');

/** Undefined where the file is missing or torn. For files that Ralph itself wrote. */
export function readJson<T>(file: string): T | undefined {
  const text = readText(file);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch {
    return undefined;
  }
}

/** The name of the temporary file that `writeAtomic` uses, which a kill can leave behind. */
export const draftOf = (file: string): string => path.join(path.dirname(file), `.${path.basename(file)}.ralph-draft`);

/**
 * Readers see the old content or the new, also after a crash. An existing file keeps its mode, and a link stays one.
 * `durable: false` skips the flush to disk, for files that can be made again.
 */
export function writeAtomic(
  file: string,
  content: string | Uint8Array,
  { mode, durable = true }: { mode?: number; durable?: boolean } = {},
): void {
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  const target = existing ? fs.realpathSync(file) : file;
  const draft = draftOf(target);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  try {
    fs.writeFileSync(draft, content, { mode, flush: durable });
    if (existing && mode === undefined) fs.chmodSync(draft, existing.mode);
    fs.renameSync(draft, target);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}
