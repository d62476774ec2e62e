import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detectProject, detectSetup, findWeakenings } from '../../src/gates/index.ts';
import { gateChanges } from '../../src/gates/trace/index.ts';
import { folderWith, treeOf } from './support.js';
import { GO, JAVASCRIPT, PYTHON, RUST } from './weakening/samples.js';

const check = (numRuns, ...property) => fc.assert(fc.property(...property), { seed: 7, numRuns });

const SAMPLES = Object.entries({ 'a.test.js': JAVASCRIPT, 'test_a.py': PYTHON, 'a_test.go': GO, 'lib.rs': RUST });
const OTHER_PATHS = `ATest.java ATests.cs a_spec.rb a_test.sh a.snap vitest.config.ts package.json pyproject.toml
  conftest.py .mocharc.yml Cargo.toml .npmrc a.mk`.split(/\s+/);
const GATE_FILES = {
  Makefile: 'A = $(B) x\nB = $(A)\ninclude Makefile\nifdef C\ntest: a\n\t$(MAKE) $(A)\nendif\n%:\n\tsh gate.sh $@\n',
  justfile: 'a := "b"\nimport "justfile"\n[unix]\ntest x="1": test\n  just {{a}} && npm test\n',
  'package.json': '{"workspaces":["*"],"scripts":{"test":"run-s a* && make test","a":"sh gate.sh \\"$@\\""}}',
  'gate.sh': 'cd "$(dirname "$0")"\nfor a in *.sh; do (sh $a $1$1 `just`); done <<E\nE\n',
};
const PIECES = [
  ...'()[]{}"\'`\\\n\t #$*/=:;,|!<>?\0é',
  '/*',
  '"""',
  '$(',
  '\r\n',
  '__proto__',
  '\ud800',
  'test(',
  'if ',
];

/** The text with parts of it cut out, repeated or replaced. */
const damaged = (text) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(30), fc.constantFrom('', text.slice(0, 80), ...PIECES)), {
      maxLength: 12,
    })
    .map((cuts) => cuts.reduce((now, [at, length, piece]) => now.slice(0, at) + piece + now.slice(at + length), text));

const anyText = fc.oneof(...[...SAMPLES.map(([, text]) => text), ...Object.values(GATE_FILES)].map(damaged));

test('any change to any file gets an answer, in single lines', () => {
  const paths = fc.constantFrom(...SAMPLES.map(([path]) => path), ...OTHER_PATHS);
  check(400, paths, anyText, anyText, (path, before, after) => {
    for (const { what } of findWeakenings([{ path, before, after }], [], [path])) expect(what).toMatch(/^.{1,300}$/);
  });
});

test.each(SAMPLES)('%s, however broken, loses nothing by a move or by being new', (path, text) => {
  check(100, damaged(text), (broken) => {
    const moved = [
      { path, before: broken },
      { path: `new/${path}`, after: broken },
    ];
    expect(findWeakenings(moved, [])).toEqual([]);
    expect(findWeakenings([{ path, after: broken }], [])).toEqual([]);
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

test.each(SAMPLES)('%s is not weakened by any layout, and no layout hides a changed value', (path, text) => {
  check(60, fc.subarray(LAYOUTS), fc.infiniteStream(fc.boolean()), (layouts, coins) => {
    const comment = path.endsWith('.py') ? '#' : '//';
    const after = layouts.reduce((now, layout) => layout(now, () => coins.next().value, comment), text);
    expect(findWeakenings([{ path, before: text, after }], [])).toEqual([]);
    expect(findWeakenings([{ path, before: after, after: text }], [])).toEqual([]);
    expect(findWeakenings([{ path, before: text, after: after.replace('3', '4') }], [])).toHaveLength(1);
  });
});

const gateFiles = fc.record(
  Object.fromEntries(Object.entries(GATE_FILES).map(([path, text]) => [path, damaged(text)])),
);
const COMMAND = 'make test; just test; npm test; sh gate.sh';

test('any gate can be traced, and a gate file that was restored needs no more restoring', () => {
  check(150, gateFiles, gateFiles, (files, changed) => {
    const changesIn = (work) => gateChanges([COMMAND], treeOf(files), treeOf(work), new Set(Object.keys(files)));
    const restored = Object.fromEntries(changesIn(changed).map(({ path, restored }) => [path, restored]));
    expect(changesIn({ ...changed, ...restored })).toEqual([]);
  });
});

test('any manifest can be read', () => {
  const names = `package.json deno.json pyproject.toml Cargo.toml go.mod pom.xml build.gradle Gemfile a.sln Makefile
    justfile pnpm-workspace.yaml`.split(/\s+/);
  check(60, fc.subarray(names), fc.oneof(anyText, fc.json()), (present, text) => {
    const root = folderWith(Object.fromEntries(present.map((name) => [name, text])));
    for (const { command } of detectProject(root).gates) expect(command).not.toMatch(/undefined|\n/);
    expect(detectSetup(root)?.command ?? '').not.toMatch(/undefined/);
  });
});
