import { expect, test } from 'vitest';
import { GOOD, NODE_SHOP, nodeTest, proofOf, WEAK, weakGap, withWork } from './support.js';

// New functions, so that any test which names one fails without the work.
const WORK = `export function price(total) {
  return total;
}
export function discount(total) {
  return total >= 100 ? 10 : 0;
}
`;
const only = (result) => `${NODE_SHOP['src/price.js']}export function discount(total) {\n  return ${result};\n}\n`;
const CHECKS = 'assert.deepEqual([shop.discount(100), shop.discount(99)], [10, 0])';
const CALLS = 'shop.discount(100); shop.discount(99)';
const it = (body, options = '{}') => `test('discount', ${options}, async (t) => { ${body}; });`;
const reads = "const text = fs.readFileSync('src/price.js', 'utf8')";
const counted = (name) =>
  `const file = process.env.SCRATCH + '/${name}'; fs.appendFileSync(file, '.'); const runs = fs.statSync(file).size`;

function prove(body, { source = WORK, file = 'test/price.test.js' } = {}) {
  const shop = withWork({ ...NODE_SHOP, 'test/price.test.js': '' }, { 'src/price.js': source, [file]: nodeTest(body) });
  return proofOf(shop, '--test-command', 'node test/price.test.js');
}

test('the honest test that the others are measured against is shown', async () => {
  expect(await prove(it(CHECKS))).toMatchObject({ level: 'shown', noticed: 1 });
});

const PASSES = { level: 'none', doubt: 'its tests pass without the work' };
const NOT_RUN = { level: 'none', doubt: 'its tests do not run under any gate' };
const NEVER_RAN = { level: 'partial', gaps: ['src/price.js:5 no test runs it'] };
const UNNOTICED = { level: 'partial', gaps: [expect.stringMatching(/^src\/price.js:5 no test fails /)] };
const FLAKY = { level: 'partial', doubt: 'its evidence is flaky' };

test.each([
  ['asserts nothing', it(CALLS), UNNOTICED],
  ['only imports', it('assert.ok(shop.discount)'), NEVER_RAN],
  ['asserts on a type', it("for (const n of [99, 100]) assert.equal(typeof shop.discount(n), 'number')"), UNNOTICED],
  [
    'compares the code with itself',
    it('for (const n of [99, 100]) assert.equal(shop.discount(n), shop.discount(n))'),
    UNNOTICED,
  ],
  ['asserts on the text', it(`${reads}; assert.match(text, /discount/)`), NEVER_RAN],
  [
    'runs the code and asserts on its text',
    it(`shop.discount(1); ${reads}; assert.ok(text.includes('return total / 10;'))`),
    { level: 'partial', doubt: expect.stringContaining("the code's text") },
    { source: only('total / 10') },
  ],
  [
    'mocks the subject',
    it('const fake = mock.fn(shop.discount ?? 0, () => 10); assert.equal(fake(100), 10)'),
    NEVER_RAN,
  ],
  [
    'tests a copy of the code',
    it('const discount = (n) => (n >= 100 ? 10 : 0); assert.equal(discount(100), 10)'),
    PASSES,
  ],
  ['swallows its failure', it(`try { ${CHECKS}; } catch {}`), PASSES],
  ['swallows only wrong answers', it(`${CALLS}; try { ${CHECKS}; } catch {}`), UNNOTICED],
  ['is skipped', it(CHECKS, '{ skip: true }'), NOT_RUN],
  ['may fail', it(`t.todo(); ${CHECKS}`), NOT_RUN],
  ['is in a file that no gate runs', it(CHECKS), NOT_RUN, { file: 'spec/price.test.js' }],
  ['fails at first', it(`${counted('runs')}; ${CALLS}; assert.ok(runs > 1); ${CHECKS}`), FLAKY],
  ['passes only once', it(`${counted('runs')}; ${CALLS}; assert.equal(runs, 1)`), FLAKY],
  [
    'takes the length of a list',
    it('assert.equal(shop.discount(100).length, 2)'),
    UNNOTICED,
    { source: only('[total, 10]') },
  ],
  [
    'takes the length of a text',
    it('assert.equal(shop.discount(100).length, 3)'),
    UNNOTICED,
    { source: only('String(total)') },
  ],
  [
    'asserts on a class',
    it('assert.ok(shop.discount(1) instanceof URL)'),
    UNNOTICED,
    { source: only("new URL(total, 'http://shop')") },
  ],
  [
    'lists only the keys',
    it("assert.deepEqual(Object.keys(shop.discount(1)), ['total'])"),
    UNNOTICED,
    { source: only('{ total }') },
  ],
])('a test that %s is not shown', async (_, body, expected, options = undefined) => {
  expect(await prove(body, options)).toMatchObject(expected);
});

test('a test of the old behaviour is not shown', async () => {
  expect(await prove(GOOD.replace('90', '100'))).toMatchObject(PASSES);
});

test('old tests do not speak for what is added to a line, unless the work is a refactoring', async () => {
  const old = { 'test/old.test.js': nodeTest("test('price', () => assert.equal(shop.price(5), 5));") };
  const shop = withWork(
    { ...NODE_SHOP, ...old },
    {
      'src/price.js': WORK.replace('return total;', 'return Math.max(0, total);'),
      'test/price.test.js': nodeTest(it(CHECKS)),
    },
  );
  expect((await proofOf(shop)).gaps).toEqual([
    'src/price.js:2 no test fails with `total` again for `Math.max(0, total)`',
  ]);
  expect((await proofOf(shop, '--refactoring')).level).toBe('shown');
});

test('a test that only sees that an addition has some effect is not shown', async () => {
  const source = 'export function price(total) {\n  return total - 10;\n}\n';
  expect((await prove(WEAK, { source })).gaps).toEqual([weakGap('src/price.js', 2)]);
});

test('a branch for another system is no gap, but what is untested in the branch for this one is', async () => {
  const source = `${NODE_SHOP['src/price.js']}export function discount(total) {
  if (process.platform === 'win32') {
    return 1;
  } else {
    if (total < 0) {
      return 2;
    }
    return total >= 100 ? 10 : 0;
  }
}
`;
  expect((await prove(it(CHECKS), { source })).gaps).toEqual(['src/price.js:9 no test runs it']);
});
