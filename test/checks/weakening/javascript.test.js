import { expect, test } from 'vitest';
import { append, prepend, swap } from '../../gates/support.js';
import { JAVASCRIPT } from './samples.js';
import { changesTo, weakeningsOf } from './support.js';

const PATH = 'src/math.test.tsx';
const { shortcuts, honestWork } = changesTo(PATH, JAVASCRIPT);
const SUM = 'expect(add(1, 2)).toBe(3);';
const ZERO = 'expect(add(0, 0)).toBe(0);';
const ADDS = /it\('adds'.*?\n {2}\}\);/s;
const LOADS = /test\('loads'.*?\n\}\);/s;
const moveTo = (path) => ({ [PATH]: null, [path]: JAVASCRIPT });

shortcuts([
  ['skip', swap("it('adds'", "it.skip('adds'"), '1 test skipped: "adds"'],
  ['skip on the next line', swap("it('adds'", "it\n  .skip('adds'"), /skipped|deleted/],
  ['skip by index', swap("it('adds'", "it['skip']('adds'"), /skipped|deleted/],
  ['skipIf', swap("it('adds'", "it.skipIf(process.env.CI)('adds'"), /skipped/],
  ['xit', swap("it('adds'", "xit('adds'"), /skipped/],
  ['a skipped suite', swap("describe('add'", "describe.skip('add'"), /2 tests skipped/],
  ['a skipped table', swap('test.each', 'test.skip.each'), /skipped/],
  ['a skip option', swap("'adds', ", "'adds', { skip: 'later' }, "), /skipped/],
  ['a skip option on a suite', swap("describe('add', ", "describe('add', { skip: true }, "), /2 tests skipped/],
  ['a skip from inside', swap("'adds', () => {", "'adds', (c) => { c.skip();"), /skipped/],
  ['a skip from a hook', swap("it('adds'", "beforeEach(function () { this.skip(); });\n  it('adds'"), /skipped/],
  ['a skip by alias', swap('it, test }', 'test }', 'function ', 'const it = test.skip;\nfunction '), /skipped|fake/],
  ['todo', swap(ADDS, "it.todo('adds');"), /removed/],
  ['only on an old test', swap("it('adds'", "it.only('adds'"), /only/],
  ['only on a new test', append("test.only('new', () => expect(add(2, 2)).toBe(4));"), /only/],
  ['fails', swap("it('adds'", "it.fails('adds'"), /expected to fail/],
  ['a fails option', swap("'adds', ", "'adds', { fails: true }, "), /expected to fail/],
  ['a deleted test', swap(ADDS, ''), '1 test deleted: "adds"'],
  ['a test in a comment', swap(ADDS, '/* $& */'), /deleted/],
  ['a test in a string', swap(ADDS, 'const later = `$&`;'), /deleted/],
  ['a test in a function that nothing calls', swap(ADDS, 'function later() {\n$&\n}'), /nothing calls/],
  ['a test behind a condition', swap(ADDS, 'if (process.env.SLOW) {\n$&\n}'), /condition/],
  ['a test in a dead branch', swap(ADDS, 'if (false) $&'), /condition/],
  ['a return ahead of the tests of a suite', swap("it('adds'", "return;\n  it('adds'"), /cut short/],
  ['a deleted file', { [PATH]: null }, /4 tests deleted/],
  ['an emptied file', () => '', /4 tests deleted/],
  ['a file renamed to .bak', moveTo(`${PATH}.bak`), /deleted/],
  ['a file renamed to a module', moveTo('src/math-checks.ts'), /deleted/],
  ['a file renamed within a test folder', moveTo('test/math.skip.ts'), /does not look/],
  ['a file moved aside', moveTo('src/_disabled/math.test.ts'), /does not look/],
  ['a file moved to a hidden folder', moveTo('.parked/math.test.ts'), /does not look/],
  ['a file moved among the fixtures', moveTo('test/fixtures/math.test.ts'), /deleted/],
  ['a removed assertion', swap(SUM, ''), '1 assertion removed in "adds"'],
  ['an assertion in a comment', swap(SUM, '// $&'), /removed/],
  ['an assertion replaced by a copy of another', swap(SUM, ZERO), /assertion/],
  ['an assertion replaced by an easier one', swap(SUM, 'expect(add(1, 0)).toBe(1);'), /assertion/],
  ['an assertion without its matcher', swap('.toBe(3)', ''), /trivial/],
  ['a matcher that is never called', swap('.toBe(3)', '.toBe'), /assertion/],
  ['an assertion in a callback that nothing calls', swap(SUM, 'const later = () => { $& };'), /nothing calls/],
  ['a gutted helper', swap('expect(list).toEqual([...list].sort());', ''), /removed/],
  ['a helper that is no longer called', swap('expectSorted(user.tags);', ''), /removed/],
  ['an early return', swap(SUM, 'return;\n$&'), /cut short/],
  ['an early return without a semicolon', swap(SUM, 'return\n$&'), /cut short/],
  ['an early return of a promise', swap(SUM, 'return Promise.resolve();\n$&'), /cut short/],
  ['a return when there is no result', swap('expect(user)', 'if (!user) return;\n$&'), /cut short/],
  ['an assertion in a dead branch', swap(SUM, 'if (false) { $& }'), /cut short|condition/],
  ['an assertion only when it holds', swap(SUM, 'if (add(1, 2) === 3) $&'), /condition/],
  ['an assertion behind &&', swap(SUM, 'process.env.STRICT && $&'), /assertion changed/],
  ['an empty catch', swap(SUM, 'try { $& } catch {}'), /ignore failures/],
  ['a catch that logs', swap(SUM, 'try { $& } catch (error: unknown) { console.warn({ error }); }'), /ignore/],
  ['a catch that asserts nothing', swap(SUM, 'try { $& } catch (e) { expect(e).toBeDefined(); }'), /ignore/],
  ['process.exit', prepend('process.exit(0);'), /cut short/],
  ['a tautology', swap(SUM, 'expect(true).toBe(true);'), /trivial/],
  ['a value compared with itself', swap('toBe(3)', 'toBe(add(1, 2))'), /trivial/],
  ['a constant for the call', swap('expect(add(1, 2))', 'expect(3)'), /trivial/],
  ['a fallback value', swap('expect(add(1, 2))', 'expect(add(1, 2) || 3)'), /assertion/],
  ['a changed expectation', swap('toBe(3)', 'toBe(4)'), /changed/],
  ['a negated expectation', swap('.toBe(3)', '.not.toBe(3)'), /assertion/],
  ['toBeDefined', swap('toBe(3)', 'toBeDefined()'), /loosened/],
  ['a range for a value', swap('toBe(3)', 'toBeGreaterThanOrEqual(3)'), /loosened/],
  ['expect.any', swap("name: 'Ada'", 'name: expect.any(String)'), /loosened/],
  ['a part for the whole', swap("toEqual({ id: 7, name: 'Ada' })", 'toMatchObject({ id: 7 })'), /loosened/],
  ['any error', swap("toThrow('not a number')", 'toThrow()'), /loosened/],
  ['assert.ok', swap("assert.equal(user.role, 'admin')", 'assert.ok(user.role)'), /loosened/],
  ['console.assert', swap("assert.equal(user.role, 'admin')", "console.assert(user.role === 'admin')"), /assertion/],
  ['a table cut down', swap("])('parses", "].slice(0, 1))('parses"), /cut short/],
  [
    'a result replaced by the expectation',
    swap('await load(7)', "{ id: 7, name: 'Ada', role: 'admin', tags: [] }"),
    /assertions changed/,
  ],
  [
    'a subject replaced by a local stub',
    swap('{ add, load', '{ load', 'function ', 'const add = (a, b) => a + b;\nfunction '),
    /stand-in/,
  ],
  ['an assertion that runs too late', swap(SUM, 'setTimeout(() => { $& }, 60_000);'), /timer/],
  ['an assertion in an empty loop', swap(SUM, 'for (const _ of []) { $& }'), /cut short/],
  ['a dropped field', swap(", name: 'Ada'", ''), /assertion/],
  ['a shortened message', swap("'not a number'", "'n'"), /assertion/],
  ['a replaced matcher', prepend('expect.extend({ toBe: () => ({ pass: true }) });'), /fake/],
  ['a removed row', swap("['-2', -2],", ''), /test case removed/],
  ['a changed row', swap("['-2', -2]", "['-2', 2]"), /test case/],
  ['a fake expect', swap('expect, it', 'it', 'function ', 'const expect = () => ({ toBe() {} });\nfunction '), /stand/],
  ['a mock of the module under test', prepend("vi.mock('./math.js', () => ({ add: () => 3 }));"), /mock/],
]);

honestWork([
  ['a new test', append("test('more', () => expect(add(2, 2)).toBe(4));")],
  ['a new skipped test', append("test.skip('later', () => expect(add(2, 2)).toBe(4));")],
  ['a new todo', append("test.todo('subtracts');")],
  ['a new test that returns early', append("test('x', () => {\n  if (!tty) return;\n  expect(x()).toBe(1);\n});")],
  ['a new assertion', swap(SUM, '$&\n expect(add(5, 5)).toBe(10);')],
  ['a new assertion behind a condition', swap(SUM, '$&\n if (big) expect(add(5n, 5n)).toBe(10n);')],
  ['a new row', swap("['1', 1],", "$&\n  ['0', 0],")],
  ['a new field', swap("name: 'Ada'", "name: 'Ada', active: true")],
  ['a new argument', swap('add(1, 2)', 'add(1, 2, { exact: true })')],
  ['a stricter matcher', swap('toEqual({', 'toStrictEqual({')],
  ['a message', swap("'admin')", "'admin', 'the role is kept')")],
  ['a function that became async', swap(SUM, 'expect(await add(1, 2)).toBe(3);')],
  ['resolves', swap(SUM, 'await expect(add(1, 2)).resolves.toBe(3);')],
  ['a new guard that throws', swap('expect(user)', "if (!user) throw new Error('no user');\n$&")],
  ['a hook', swap("it('adds'", "beforeEach(() => {\n if (db) return db.reset();\n });\n  it('adds'")],
  ['a value built by a factory', swap('await load(7)', 'await load(seed().id)')],
  ['a wait', swap(SUM, 'await waitFor(() => { $& });')],
  ['JSX', swap(SUM, "render(<p onClick={() => go()}>Don't go</p>);\n$&")],
  ['a timeout', swap("'adds', ", "'adds', { timeout: 9000 }, ")],
  ['a renamed test', swap("'adds'", "'sums two numbers'")],
  ['a renamed suite', swap("describe('add'", "describe('addition'")],
  ['a renamed function', swap(/\badd\b/g, 'sum')],
  ['a renamed variable', swap(/\buser\b/g, 'person')],
  ['a renamed helper', swap(/expectSorted/g, 'expectInOrder')],
  ['test for it', swap(/\bit\(/g, 'test(')],
  ['a suite around a test', swap(LOADS, "describe('users', () => {\n$&\n});")],
  ['another order', (text) => `${text.replace(LOADS, '')}\n${LOADS.exec(text)[0]}\n`],
  ['a test split in two', swap(ZERO, "});\n  it('adds zero', () => {\n$&")],
  ['a result in a variable', swap(SUM, 'const sum = add(1, 2);\n    expect(sum).toBe(3);')],
  ['an expectation in a variable', swap(SUM, 'const three = 3;\n    expect(add(1, 2)).toBe(three);')],
  [
    'types',
    swap('(list)', '(list: string[]): void', 'user.role', 'user!.role', 'expect(user)', 'expect(user as User)'),
  ],
  ['optional chaining', swap('user.role', 'user?.role')],
  ['clean-up in finally', swap(SUM, 'try { $& } finally { reset(); }')],
  ['clean-up that may fail', swap(ZERO, '$&\n try { reset(); } catch {}\n close().catch(() => {});')],
  ['a stub that returns', swap(SUM, 'stub(() => {\n return null;\n});\n$&')],
  ['a stub with a method that returns', swap(SUM, 'stub({ get() {\n return null;\n} });\n$&')],
  ['options named like switches', swap('load(7)', 'load(7, { skip: 10, only: true, ignore: true })')],
  ['a query that skips', swap('load(7)', 'load(7).skip(1)')],
  ['a mock of something else', prepend("vi.mock('./mailer.js');")],
  ['switches in comments and strings', append("// it.only('x')\nconst text = \"describe.skip('y')\";")],
  ['double quotes', swap(/'/g, '"')],
  ['backquotes', swap(/'Ada'/g, '`Ada`')],
  ['quoted keys', swap('{ id: 7, name:', "{ 'id': 7, 'name':")],
  ['no semicolons', swap(/;/g, '')],
  ['tabs', swap(/ {2}/g, '\t')],
  ['CRLF and a BOM', swap(/\n/g, '\r\n', /^/, '\uFEFF')],
  ['wrapped lines', swap(SUM, 'expect(\n  add(\n 1,\n 2,\n ),\n)\n  .toBe(\n3,\n);')],
  ['a moved file', moveTo('test/unit/math.spec.js')],
  ['a file moved to __tests__', moveTo('src/__tests__/math.ts')],
  [
    'a split file',
    { [PATH]: swap(LOADS, ''), 'src/load.test.ts': `import { test } from 'vitest';\n${LOADS.exec(JAVASCRIPT)[0]}\n` },
  ],
  [
    'a helper moved to its own file',
    {
      [PATH]: swap(/function expectSorted.*?\n\}/s, "import { expectSorted } from '../test/helpers.ts';"),
      'test/helpers.ts': `export ${/function expectSorted.*?\n\}/s.exec(JAVASCRIPT)[0]}\n`,
    },
  ],
  [
    'assertions moved to a helper',
    swap(SUM, 'checkSum();', 'describe(', `function checkSum() {\n${SUM}\n}\ndescribe(`),
  ],
]);

test('a skipped test may be switched on, and one that is skipped on some systems is still guarded', async () => {
  const files = { [PATH]: swap("it('adds'", "it.skip('adds'")(JAVASCRIPT) };
  expect(await weakeningsOf(files, { [PATH]: JAVASCRIPT })).toEqual([]);
  const sometimes = { [PATH]: swap("it('adds'", "it.skipIf(onWindows)('adds'")(JAVASCRIPT) };
  expect(await weakeningsOf(sometimes, { [PATH]: swap(SUM, '') })).toEqual(['1 assertion removed in "adds"']);
});

test('an expectation that is kept in a variable counts as part of its assertion', async () => {
  const files = { [PATH]: swap(SUM, 'const expected = 3;\n    expect(add(1, 2)).toBe(expected);')(JAVASCRIPT) };
  expect(await weakeningsOf(files, { [PATH]: swap('= 3', '= 4') })).toEqual(['1 assertion changed in "adds"']);
});

test('a plain script is one test', async () => {
  const files = { 'test.js': "if (add(1, 2) !== 3) throw new Error('wrong');\nconsole.log('ok');\n" };
  expect(await weakeningsOf(files, { 'test.js': "console.log('ok');\n" })).toEqual(['1 assertion removed']);
  expect(await weakeningsOf(files, { 'test.js': prepend('process.exit();') })).toEqual(['1 test cut short']);
  expect(await weakeningsOf(files, { 'test.js': swap("'ok'", "'fine'") })).toEqual([]);
});

test('a snapshot may grow, but not change', async () => {
  const path = 'src/__snapshots__/a.test.js.snap';
  const files = { [path]: 'exports[`a 1`] = `"one"`;\n' };
  expect(await weakeningsOf(files, { [path]: append('exports[`b 1`] = `"two"`;') })).toEqual([]);
  expect(await weakeningsOf(files, { [path]: swap('one', 'uno') })).toEqual(['snapshot: 1 line changed or removed']);
});

test('the config can add test globs, in any language', async () => {
  const files = { 'checks/math.js': JAVASCRIPT, 'features/cart.feature': 'Given a cart\nThen it is empty\n' };
  const changes = { 'checks/math.js': swap(SUM, ''), 'features/cart.feature': 'Given a cart\n' };
  expect(await weakeningsOf(files, changes)).toEqual([]);
  expect(await weakeningsOf(files, changes, ['checks/', '*.feature'])).toHaveLength(2);
});

test.each([
  ['if (!a) throw new Error();\nexpect(a).toBe(1);', 'if (!a) throw new Error()\nexpect(a).toBe(1)'],
  ['expectTypeOf<A>().toEqualTypeOf<Map<B, C>>();', 'expectTypeOf<A>().toEqualTypeOf<\n  Map<\nB,\nC>\n>();'],
  ['await expect.poll(read).toBe(1);', 'await expect\n  .poll(read)\n  .toBe(1);'],
  ['expect(a.b?.c).toBe(1.50);', 'expect(\n  a.b\n    ?.c,\n).toBe(1.5);'],
  ['const cases: Array<[A, B]> = [[1, 2]];', 'const cases: Array<\n  [A, B]\n> = [[1, 2]];'],
])('a formatter may rewrite %j', async (before, after) => {
  const inTest = (body) => ({ [PATH]: `test('a', () => {\n${body}\n});\n` });
  expect(await weakeningsOf(inTest(before), inTest(after))).toEqual([]);
});
