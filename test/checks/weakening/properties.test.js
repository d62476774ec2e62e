import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findWeakenings } from '../../../src/checks/weakening/find.ts';
import { damaged } from '../../gates/damage.js';
import { GO, JAVASCRIPT, PYTHON, RUST } from './samples.js';

const check = (numRuns, ...property) => fc.assert(fc.asyncProperty(...property), { seed: 7, numRuns });

const SAMPLES = Object.entries({ 'a.test.js': JAVASCRIPT, 'test_a.py': PYTHON, 'a_test.go': GO, 'lib.rs': RUST });
const OTHER_PATHS = `ATest.java ATests.cs a_spec.rb a_test.sh a.snap vitest.config.ts package.json pyproject.toml
  conftest.py .mocharc.yml Cargo.toml .npmrc`.split(/\s+/);
const anyText = fc.oneof(fc.json(), ...SAMPLES.map(([, text]) => damaged(text)));

test('any change to any file gets an answer, in single lines', async () => {
  const paths = fc.constantFrom(...SAMPLES.map(([path]) => path), ...OTHER_PATHS);
  await check(400, paths, anyText, anyText, async (path, before, after) => {
    for (const { what } of await findWeakenings([{ path, before, after }], [], [path]))
      expect(what).toMatch(/^.{1,300}$/);
  });
});

test.each(SAMPLES)('%s, however broken, loses nothing by a move or by being new', async (path, text) => {
  await check(100, damaged(text), async (broken) => {
    const moved = [
      { path, before: broken },
      { path: `new/${path}`, after: broken },
    ];
    expect(await findWeakenings(moved, [], [])).toEqual([]);
    expect(await findWeakenings([{ path, after: broken }], [], [])).toEqual([]);
  });
});

/** Each takes the text and a function that says, place by place, whether to change it. */
const LAYOUTS = [
  (text, pick) => text.replace(/\((?=\w)/g, (open) => (pick() ? '(\n          ' : open)),
  (text, pick) => text.replace(/(?<=\([^()\n]*), /g, (comma) => (pick() ? ',\n          ' : comma)),
  (text, pick) => text.replace(/(?<=\d)\)/g, (close) => (pick() ? ',\n          )' : close)),
  (text, pick) => text.replace(/ ([=!]=) /g, (spaced, operator) => (pick() ? operator : spaced)),
  (text, pick) => text.replace(/'([\w %-]+)'/g, (single, content) => (pick() ? `"${content}"` : single)),
  (text, pick, comment) => text.replace(/\n/g, () => (pick() ? `  ${comment} don't skip (or return\n\n` : '\n')),
  (text) => text.replace(/^[ \t]+/gm, '$&$&'),
  (text) => text.replace(/\n/g, '\r\n'),
];

test.each(SAMPLES)('%s is not weakened by any layout, and no layout hides a changed value', async (path, text) => {
  await check(60, fc.subarray(LAYOUTS), fc.infiniteStream(fc.boolean()), async (layouts, coins) => {
    const comment = path.endsWith('.py') ? '#' : '//';
    const after = layouts.reduce((now, layout) => layout(now, () => coins.next().value, comment), text);
    expect(await findWeakenings([{ path, before: text, after }], [], [])).toEqual([]);
    expect(await findWeakenings([{ path, before: after, after: text }], [], [])).toEqual([]);
    expect(await findWeakenings([{ path, before: text, after: after.replace('3', '4') }], [], [])).toHaveLength(1);
  });
});
