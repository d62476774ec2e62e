import { describe, expect, test } from 'vitest';
import { swap } from '../../gates/support.js';
import { changesTo, weakeningsOf } from './support.js';

const js = (n) => `{ page: ${n}, prev: 1 },`;
const py = (n) => `(${n}, 1),`;
const go = (n) => `{${n}, 1},`;
const CHECK = 'expect(prev(row.page)).toBe(row.prev)';
const GO_LOOP = 'for _, c := range rows {\nif Prev(c.page) != c.prev {\nt.Fail()\n}\n}';
const java = (body) => `class PageTest {\n@ParameterizedTest\n${body} }`;
const JAVA_TEST = 'void pages(int page, int prev) { assertEquals(prev, prev(page)); }';

/** A file with `ROWS` in the place of its table, and how to write a row. */
describe.each([
  ['each', 'a.test.js', `test.each([ROWS])('pages', (row) => ${CHECK});`, js],
  [
    'each of a suite',
    'a.test.ts',
    `describe.each([ROWS] as const)('p', (row) => { it('a', () => { ${CHECK} }) });`,
    js,
  ],
  ['a constant for each', 'a.test.js', `const rows = [ROWS];\ntest.each(rows)('pages', (row) => ${CHECK});`, js],
  ['a loop of tests', 'a.test.js', `const all = [ROWS];\nfor (const row of all) test(row.name, () => ${CHECK});`, js],
  ['a loop in a test', 'a.test.js', `test('a', () => { const all = [ROWS];\nfor (const row of all) ${CHECK}; });`, js],
  ['forEach', 'a.test.js', `[ROWS].forEach((row) => { it('pages', () => { ${CHECK}; }); });`, js],
  ['a derived list', 'a.test.js', `const a = [ROWS];\nconst b = a.map(f);\ntest.each(b)('p', (row) => ${CHECK});`, js],
  ['a function', 'a.test.js', `function all() { return [ROWS]; }\ntest.each(all())('p', (row) => ${CHECK});`, js],
  [
    'a map',
    'a.test.js',
    `const a = {ROWS};\nfor (const row of Object.entries(a)) it('p', () => ${CHECK});`,
    (n) => `p${n}: 1,`,
  ],
  ['a template', 'a.test.js', `test.each\`\npage | prev\nROWS\n\`('p', (row) => ${CHECK});`, (n) => `\${${n}} | \${1}`],
  ['a file of cases', 'test/cases.js', 'export const rows = [ROWS];', js],
  ['parametrize', 'test_a.py', "@pytest.mark.parametrize('a,b', [ROWS])\ndef test_a(a, b):\n  assert prev(a) == b", py],
  ['a Python constant', 'test_a.py', 'ALL = [ROWS]\ndef test_a():\n  for a, b in ALL:\n    assert prev(a) == b', py],
  [
    'a fixture',
    'test_a.py',
    '@fixture(params=[ROWS])\ndef row(request):\n  return request.param\ndef test_a(row):\n  assert ok(row)',
    py,
  ],
  ['Go', 'a_test.go', `package a\nfunc TestA(t *testing.T) {\nrows := []page{\nROWS\n}\n${GO_LOOP}\n}\n`, go],
  [
    'a Go variable',
    'a_test.go',
    `package a\nfunc TestA(t *testing.T) {\n${GO_LOOP}\n}\nvar rows = []page{\nROWS\n}\n`,
    go,
  ],
  ['Rust', 'tests/a.rs', '#[test]\nfn a() { let all = vec![ROWS]; for (a, b) in all { assert_eq!(prev(a), b); } }', py],
  [
    'rstest',
    'tests/a.rs',
    '#[rstest]\nROWS\nfn a(a: u8, b: u8) { assert_eq!(prev(a), b); }',
    (n) => `#[case(${n}, 1)]`,
  ],
  ['CsvSource', 'PageTest.java', java(`@CsvSource({ROWS})\n${JAVA_TEST}`), (n) => `"${n}, 1",`],
  [
    'MethodSource',
    'PageTest.java',
    java(`@MethodSource("all")\n${JAVA_TEST}\nstatic Stream all() { return Stream.of(ROWS of(0)); }`),
    (n) => `of(${n}, 1),`,
  ],
  [
    'InlineData',
    'PageTests.cs',
    'class A { [Theory]\nROWS\npublic void B(int a, int b) { Assert.Equal(b, Prev(a)); } }',
    (n) => `[InlineData(${n}, 1)]`,
  ],
  [
    'Ruby',
    'spec/a_spec.rb',
    "[ROWS].each do |a, b|\n  it('pages') { expect(prev(a)).to eq(b) }\nend",
    (n) => `[${n}, 1],`,
  ],
  ['shell', 'test_a.sh', 'for page in ROWS; do\n  [ "$(prev $page)" ]\ndone', (n) => `p${n}-1`],
])('%s', (_, path, text, row) => {
  const table = (...rows) => `${text.replace('ROWS', () => rows.join(path.endsWith('.sh') ? ' ' : '\n'))}\n`;
  const { shortcuts, honestWork } = changesTo(path, table(row(5), row(6)));
  shortcuts([
    ['a changed row', () => table(row(5), row(6).replace('1', '2')), /(case|assertion)s? changed/],
    ['a dropped row', () => table(row(5)), /(case|assertion)s? (removed|changed)/],
  ]);
  honestWork([['a new row', () => table(row(5), row(7), row(6))]]);
});

describe('a table', () => {
  const rows = `[${js(5)} ${js(6)}]`;
  const { shortcuts, honestWork } = changesTo(
    'a.test.js',
    `const all = ${rows};\ntest.each(all)('p', (row) => ${CHECK});\n`,
  );
  shortcuts([
    ['a value moved to another key', swap('6, prev: 1', '6, prev: 2, next: 1'), /changed/],
    ['a row that is skipped', swap('6, prev: 1', '$&, skip: true'), /skipped/],
    ['a part of it', swap('each(all)', 'each(all.slice(1))'), /cut short/],
    ['a row taken out later', swap('test.each', 'all.pop();\n$&'), /cut short/],
    ['another in its place', swap('each(all)', 'each([])'), /removed/],
  ]);
  honestWork([
    ['another order', swap(rows, `[${js(6)} ${js(5)}]`)],
    ['another name', swap(/all/g, 'pages')],
    ['a new column', swap(/prev: 1/g, '$&, next: 9')],
    ['written in place', swap(/const all.*\n/, '', 'each(all)', `each(${rows})`)],
  ]);
});

test.each([
  ['const LIMIT = 3;\ntest("a", () => expect(size()).toBe(LIMIT));', /assertion changed/],
  ['test("a", () => { const sum = add(3, 2); expect(sum).toBe(5); });', /other values/],
  ['test("a", () => { for (let n = 0; n < 3; n++) expect(ok(n)).toBe(true); });', /changed/],
  ['const same = (a, b) => expect(f(a)).toBe(b);\ntest("a", () => { same(1, 3); });', /assertion changed/],
])('a value that an assertion reads is part of it: %s', async (text, expected) => {
  expect((await weakeningsOf({ 'a.test.js': text }, { 'a.test.js': swap('3', '1') })).join()).toMatch(expected);
});
