// The files of browser checks, and the helpers beside them.
import fs from 'node:fs';
import path from 'node:path';
import type { BrowserInput } from '../../core/check.ts';
import { encodeExact } from '../../sys/text.ts';
import { languageOf } from '../syntax/languages.ts';
import { parse, type Syntax } from '../syntax/parse.ts';

const SCRIPT = /\.[cm]?[jt]s$/;

export const isInChecksFolder = (file: string): boolean =>
  !/(?:^|\/)(?:src|lib|app)\//.test(file) && /(?:^|\/)(?:[\w-]*checks?|e2e)\//.test(file);

/** The changed scripts that `checks` may import. */
export function helpersOf({ paths }: BrowserInput, checks: readonly string[]): string[] {
  const folders = checks.filter(isInChecksFolder).map((file) => `${path.dirname(file)}/`);
  return paths.filter(
    (file) => SCRIPT.test(file) && !checks.includes(file) && folders.some((one) => file.startsWith(one)),
  );
}

export function hasLostLines({ base, work }: BrowserInput, file: string): boolean {
  const linesOf = (text = '') => text.split('\n').map((line) => line.trim());
  const kept = new Set(linesOf(work.read(file)));
  return linesOf(base.read(file)).some((line) => line !== '' && !kept.has(line));
}

/** Puts the work's version of these files into a copy of the base. */
export function addFiles({ work }: BrowserInput, root: string, files: readonly string[]): void {
  for (const file of files) {
    const target = path.join(root, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.rmSync(target, { force: true });
    fs.writeFileSync(target, encodeExact(work.read(file) ?? ''));
  }
}

/** With these, a check could fail without the work by reading its source. */
export async function reachesFiles({ work }: BrowserInput, file: string): Promise<boolean> {
  const [language, text = ''] = [languageOf(file), work.read(file)];
  const [tree] = language ? await parse(language, [text]) : [];
  const names = ({ type, start, end, children }: Syntax): boolean =>
    type === 'string_fragment'
      ? /^(?:node:)?(?:fs(?:\/promises)?|child_process)$/.test(text.slice(start, end))
      : children.some(names);
  return tree !== undefined && names(tree);
}
