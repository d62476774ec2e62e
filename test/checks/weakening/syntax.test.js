// What only a parser sees, and what happens where none can read the file.
import { describe, expect, test } from 'vitest';
import { findWeakenings, isTestPath } from '../../../src/checks/weakening/find.ts';
import { MAX_PARSED_LENGTH, MAX_READ_LENGTH } from '../../../src/checks/weakening/long-files.ts';
import { append, prepend, swap } from '../../gates/support.js';
import { JAVASCRIPT, RUST } from './samples.js';
import { changesTo, weakeningsOf } from './support.js';

describe('JSX', () => {
  const text = `test('takes images', () => {
  const page = render(<p>Takes image/* files, see https://example.com/help</p>); expect(page.text).toBe('help');
});
test('uploads', () => {
  expect(upload(/['"]/)).toBe(1);
});
/* the end */
`;
  const { shortcuts, honestWork } = changesTo('src/upload.test.jsx', text);
  shortcuts([
    ['a skip after text that looks like a comment', swap("test('uploads", "test.skip('uploads"), /1 test skipped/],
    ['an assertion after a URL', swap("toBe('help')", 'toBeDefined()'), /loosened/],
  ]);
  honestWork([['wrapped text', swap('files, see', 'files,\n    see')]]);
});

describe('Rust', () => {
  const { shortcuts, honestWork } = changesTo('src/lib.rs', RUST);
  shortcuts([['an assertion in a nested comment', swap(/assert_eq!\(add.*/, '/* a /* b */ $& */'), /removed/]]);
  honestWork([['a nested comment', swap('fn adds() {', '$& /* a /* b */ return; */')]]);
});

describe('Ruby', () => {
  const text = 'class CartTest < Minitest::Test\n  def test_adds\n    assert_equal 3, add(1, 2)\n  end\nend\n';
  const { shortcuts, honestWork } = changesTo('test/cart_test.rb', text);
  shortcuts([
    ['=begin', swap(/ {2}def.*? {2}end\n/s, '=begin\n$&=end\n'), /1 test deleted/],
    ['__END__', prepend('__END__'), /1 test deleted/],
    ['a here-document', swap(/assert_equal.*/, 'later = <<~CODE\n$&\n    CODE'), /removed/],
    ['a return', swap('assert_equal', "return if ENV['CI']\n    $&"), /cut short/],
    ['rescue', swap('2)\n', '$&  rescue Minitest::Assertion\n    nil\n'), /ignore failures/],
  ]);
  honestWork([
    ['a note', prepend('=begin\nskip\n=end')],
    ['brackets', swap('assert_equal 3, add(1, 2)', 'assert_equal(3, add(1, 2))')],
  ]);
});

test.each([
  ['test/test_helper.rb', "# Loads Rails.\nrequire 'rails/test_help' # first\n", "require 'rails/test_help'\n"],
  ['test/test_helper.rb', 'parallelize(workers: 2)\n', 'parallelize(workers: 4)\n'],
  ['test/smoke.test.js', '// Loads.\nrun(); /* once */\n', 'run();\n'],
  ['tests/test_smoke.sh', '# Runs.\n./run\n', './run\n'],
  ['src/commands/test.ts', "export const name = 'a';\nrun(name);\n", "export const name = 'b';\n"],
])('%s may change from %j to %j', async (path, before, after) => {
  expect(await weakeningsOf({ [path]: before }, { [path]: after })).toEqual([]);
});

test.each(['config/environments/test.rb', 'shop/settings/test.py', 'config/test.js', 'src/main/kotlin/PodSpec.kt'])(
  '%s is no test',
  (path) => expect(isTestPath(path, [])).toBe(false),
);

test.each([
  [['qa'], 'qa/login.txt', true],
  [['qa'], 'web/qa/deep/login.txt', true],
  [['/qa'], 'web/qa/login.txt', false],
  [['qa', '!*.md'], 'qa/README.md', false],
  [['qa'], 'aqua/login.txt', false],
])('the patterns %j read as in .gitignore: %s', (globs, path, expected) => {
  expect(isTestPath(path, globs)).toBe(expected);
});

describe('a language without a parser', () => {
  const text = 'class CartTest {\n  @Test\n  fun adds() {\n    assertEquals(3, add(1, 2))\n  }\n}\n';
  const { shortcuts, honestWork } = changesTo('src/test/kotlin/CartTest.kt', text);
  const member = (code) => swap('  @Test', `${code}\n\n$&`);
  shortcuts([
    ['a changed line', swap('(3', '(4'), /1 line changed/],
    ['@Disabled', swap('@Test', '@Disabled("later")\n  $&'), /may switch tests off/],
    ['a disabled class', prepend('@Disabled'), /may switch tests off/],
    ['an early return', swap('assertEquals', 'return\n    $&'), /may switch tests off/],
    ['any other step ahead of the assertions', swap('assertEquals', 'leave()\n    $&'), /may switch tests off/],
    ['a comment around a test', swap('  @Test', '  /*\n$&', '  }\n', '$&  */\n'), /may switch tests off/],
    ['a hook', member('  @BeforeEach\n  fun off() {\n    assumeTrue(false)\n  }'), /may switch tests off/],
    ['a file moved aside', { 'src/test/kotlin/CartTest.kt': null, 'src/test/kotlin/Cart.kt': text }, /deleted/],
  ]);
  honestWork([
    ['a new test', member('  // Skips if late.\n  @Test\n  fun later() {\n    prepare()\n    assertTrue(late)\n  }')],
    ['a new assertion', swap('2))', '$&\n    assertEquals(0, add(0, 0))')],
    ['an import', prepend('import org.junit.jupiter.api.Disabled')],
    ['other indentation', swap(/ {2}/g, '\t')],
  ]);
});

describe('a file that does not parse', () => {
  const { shortcuts, honestWork } = changesTo('a.test.js', `${JAVASCRIPT}const a = @@;\n`);
  shortcuts([
    ['a changed line', swap('load(7)', 'load(8)'), /1 line changed/],
    ['an early return', swap('const user', 'return;\n  $&'), /may switch tests off/],
    ['only on a new test', append("test.only('new', () => {});"), /may switch tests off/],
  ]);
  honestWork([['a new test', append("test('new', () => {\n  expect(add(2, 2)).toBe(4);\n});")]]);
});

test('a config that no longer parses is a finding', async () => {
  const changes = { 'vitest.config.js': 'export default { test: ' };
  expect(await weakeningsOf({ 'vitest.config.js': 'export default {};' }, changes)).toEqual([
    'runner config: changed, and does not parse',
  ]);
});

test.each(['a.test.js', 'a.snap'])(
  '%s above the limit is a finding whatever changed, unless it is new',
  async (path) => {
    const text = `// ${'x'.repeat(MAX_PARSED_LENGTH)}\n`;
    expect(await weakeningsOf({ [path]: text }, { [path]: append('// y') })).toEqual([
      'test file: changed, and too large to compare',
    ]);
    expect(await weakeningsOf({}, { [path]: text })).toEqual([]);
  },
);

describe('a long file', () => {
  const repeated = (one) => Array.from({ length: MAX_READ_LENGTH / 25 }, (_, n) => one(n)).join('');
  const cases = repeated((n) => `  it('${n}', () => {\n    expect(f(${n})).toBe(ONE);\n  });\n`);
  const javascript = changesTo('a.test.js', `const ONE = 1;\ndescribe('f', () => {\n${cases}});\n`);
  javascript.shortcuts([
    ['a skip', swap("it('4000'", "it.skip('4000'"), /skipped/],
    ['a return', swap('expect(f(4000', 'return;\n    $&'), /cut short/],
    ['only on a new test', append("it.only('new', () => run());"), /only/],
    ['a skipped suite', swap('describe', 'describe.skip'), /too large/],
    ['a changed assertion', swap('f(4000)', 'f(1)'), /too large/],
    ['a new hook', swap("  it('4000'", '  beforeEach(off);\n$&'), /too large/],
    ['changes that are far apart', swap('f(1))', 'f(1, 2))', 'f(7999)', 'f(7999, 2)'), /too large/],
  ]);
  javascript.honestWork([
    ['a new test', append("it('new', () => expect(f(-1)).toBe(0));")],
    ['a new assertion', swap('expect(f(4000', 'expect(g()).toBe(2);\n    $&')],
    ['a comment', prepend('// Generated.')],
  ]);
  const python = changesTo(
    'test_a.py',
    repeated((n) => `def test_${n}():\n    assert f(${n}) == 1\n`),
  );
  python.shortcuts([['a second test of the same name', append('def test_4000():\n    pass'), /too large/]]);
  python.honestWork([['a new test in Python', append('def test_new():\n    assert f(-1) == 0')]]);
});

test.each([100, 20_000])('a value that is nested %i deep is compared', async (depth) => {
  const files = { 'a.test.js': `test('a', () => expect(f()).toEqual(${'['.repeat(depth)}1${']'.repeat(depth)}));\n` };
  expect(await weakeningsOf(files, { 'a.test.js': swap('1', '2') })).toHaveLength(1);
});

test('a finding has the lines of the new text, also after letters of several bytes', async () => {
  const after = `// größer 😀\n${JAVASCRIPT.replace('toBe(3)', 'toBe(\n4)')}`;
  expect(await findWeakenings([{ path: 'a.test.js', before: JAVASCRIPT, after }], [], [])).toEqual([
    { path: 'a.test.js', what: '1 assertion changed in "adds"', lines: [12, 13] },
  ]);
});
