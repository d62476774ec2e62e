// To read all of a long test file would take seconds. It is read only around its change, which may only add to tests.
import type { Language } from '../syntax/languages.ts';
import { editBetween, parse } from '../syntax/parse.ts';
import { isSubsequence } from './assertions.ts';
import { readSource, type Source } from './source.ts';
import type { Statement } from './statements.ts';

/** In characters. A file above the first limit is long, and one above the second is not parsed at all. */
export const MAX_READ_LENGTH = 200_000;
export const MAX_PARSED_LENGTH = 2_000_000;

/** The code outside the tests, on which those that are not read may depend. */
const outlineOf = (source: Source, statement: Statement = source.root.statement): string =>
  source.units.get(statement)?.kind === 'test'
    ? ''
    : statement.code + statement.children.map((child) => outlineOf(source, child)).join('');

/** Both versions near the change, or undefined where that cannot tell whether the tests are weaker. */
export async function readNearChange(path: string, old: string, text: string, language: Language, globs: string[]) {
  if (Math.max(old.length, text.length) > MAX_PARSED_LENGTH) return undefined;
  const edit = editBetween(old, text);
  if (Math.max(edit.oldEndIndex, edit.newEndIndex) - edit.startIndex > MAX_READ_LENGTH) return undefined;
  const [first, second] = await parse(language, [old, text], edit);
  if (!first || !second) return undefined;
  const [was, now] = [readSource(path, old, first, language, globs), readSource(path, text, second, language, globs)];
  const hidesAnother = [...now.tests].some((name) => !was.tests.has(name) && old.includes(`def ${name}(`));
  const onlyAdds = isSubsequence(was.tokens, now.tokens) && outlineOf(was) === outlineOf(now);
  return onlyAdds && !hidesAnother ? [was, now] : undefined;
}
