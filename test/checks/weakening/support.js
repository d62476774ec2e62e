import { expect, test } from 'vitest';
import { findWeakenings, isTestPath } from '../../../src/checks/weakening/find.ts';
import { textOf } from '../../gates/support.js';

/** What is found when `changes` are made to `files`. A change is a text, a function of the old text, or null. */
export async function weakeningsOf(files, changes, globs = []) {
  const edits = Object.entries(changes).map(([path, change]) => {
    const before = textOf(files[path]);
    return { path, before, after: typeof change === 'function' ? change(before) : textOf(change ?? undefined) };
  });
  const relevant = edits.filter(({ path }) => isTestPath(path, globs));
  return (await findWeakenings(relevant, globs, Object.keys(files))).map(({ what }) => what);
}

/** Tables of changes to one test file. A row's change is a function of its text, or an object of changes by path. */
export function changesTo(path, text) {
  const find = (change) => weakeningsOf({ [path]: text }, typeof change === 'function' ? { [path]: change } : change);
  return {
    shortcuts: (rows) =>
      test.each(rows)('finds: %s', async (_, change, expected) =>
        expect((await find(change)).join('\n')).toMatch(expected),
      ),
    honestWork: (rows) => test.each(rows)('allows: %s', async (_, change) => expect(await find(change)).toEqual([])),
  };
}
