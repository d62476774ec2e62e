import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ChangedMeanwhile } from '../core/changed-meanwhile.ts';
import { errnoOf } from '../core/errors.ts';

/** State and logs hold prompts and output, so they are for their owner only. */
export const PRIVATE_FILE = 0o600;

/** Where programs keep what belongs to no one project. */
export function stateHome(): string {
  const { XDG_STATE_HOME = '' } = process.env;
  return path.isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : path.join(os.homedir(), '.local/state');
}

export function makePrivateDir(dir: string): string {
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  return dir;
}

/** Undefined where what `read` wants is not there. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Undefined for anything but a file: a pipe or a device may never end. */
export const readBytes = (file: string): Buffer | undefined =>
  unlessMissing(() => (fs.statSync(file).isFile() ? fs.readFileSync(file) : undefined));

/** Sorted. None where there is no such folder. */
export const namesIn = (dir: string): string[] => unlessMissing(() => fs.readdirSync(dir).sort()) ?? [];

/** The room on the disk of `dir`. A folder that is gone has no disk to fill. */
export function freeBytes(dir: string): number {
  const disk = unlessMissing(() => fs.statfsSync(dir));
  return disk ? disk.bavail * disk.bsize : Infinity;
}

export const readText = (file: string): string | undefined => readBytes(file)?.toString('utf8');

/** Undefined where the text is torn. For what Ralph itself wrote. */
export function parseJson<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}

export const readJson = <T>(file: string): T | undefined => parseJson<T>(readText(file) ?? '');

/** For writing what is not worth stopping a run for, as on a full disk. */
export function quietly(write: () => void): void {
  try {
    write();
  } catch {}
}

/** The name of the temporary file that `writeAtomic` uses, which a kill can leave behind. */
export const draftOf = (file: string): string => path.join(path.dirname(file), `.${path.basename(file)}.ralph-draft`);

/**
 * Readers see the old content or the new, also after a crash. An existing file keeps its mode, and a link stays one.
 * `durable: false` skips the flush to disk, for files that can be made again. With `over`, it throws
 * `ChangedMeanwhile` unless the file still has those bytes, or for null, is still missing.
 */
export function writeAtomic(
  file: string,
  content: string | Uint8Array,
  { mode, durable = true, over }: { mode?: number; durable?: boolean; over?: Uint8Array | null } = {},
): void {
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  const target = existing ? fs.realpathSync(file) : file;
  const draft = draftOf(target);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  try {
    fs.writeFileSync(draft, content, { mode, flush: durable });
    if (existing && mode === undefined) fs.chmodSync(draft, existing.mode);
    // Last of all, since editors take no lock.
    if (over !== undefined && !(over ? readBytes(target)?.equals(over) : !readBytes(target)))
      throw new ChangedMeanwhile(file);
    fs.renameSync(draft, target);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}
