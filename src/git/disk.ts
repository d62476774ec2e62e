// Files as git names them. A name is bytes: one that is not UTF-8 travels as lone surrogates, and comes back the same.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { errnoOf } from '../core/errors.ts';

const RAW_BYTE = /([\udc80-\udcff])/u;
const RAW_OFFSET = 0xdc00;

function decodeName(latin1: string): string {
  const bytes = Buffer.from(latin1, 'latin1');
  if (isUtf8(bytes)) return bytes.toString('utf8');
  return latin1.replace(/[\x80-\xff]/g, (char) => String.fromCharCode(RAW_OFFSET + char.charCodeAt(0)));
}

/** For NUL-separated text. */
export const decodeNames = (bytes: Buffer): string =>
  isUtf8(bytes) ? bytes.toString('utf8') : bytes.toString('latin1').replace(/[^\0/]+/g, decodeName);

export const encodeNames = (text: string): Buffer =>
  Buffer.concat(
    text.split(RAW_BYTE).map((part, i) => (i % 2 ? Buffer.of(part.charCodeAt(0) - RAW_OFFSET) : Buffer.from(part))),
  );

/** The folders that a file is in, outermost first. */
export const foldersOf = (file: string): string[] => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));

/** Of the link, where the file is one. */
export function statIn(top: string, file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(encodeNames(`${top}/${file}`), { throwIfNoEntry: false });
  } catch (error) {
    if (errnoOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Not every file system knows it. */
export const birthOf = (stat: fs.Stats): number => stat.birthtimeMs || stat.ctimeMs;

/** Removes a file, and the folders that this leaves empty. As git does, it follows no link on the way. */
export function removeIn(top: string, file: string): void {
  const at = (name: string) => encodeNames(`${top}/${name}`);
  const folders = foldersOf(file);
  if (!folders.every((folder) => statIn(top, folder)?.isDirectory())) return;
  if (statIn(top, file)?.isDirectory() === false) fs.unlinkSync(at(file));
  for (const folder of folders.reverse()) {
    if (fs.readdirSync(at(folder)).length > 0) break;
    fs.rmdirSync(at(folder));
  }
}
