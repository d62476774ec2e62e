import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  expectShownThenGaps,
  GOOD,
  hasRunUnrelated,
  install,
  MARKS,
  manifest,
  NODE_SHOP,
  nodeTest,
  OLD_PRICE,
  PRICE,
  proofOf,
  WEAK,
  weakGap,
  withWork,
} from './support.js';

const MODULES = path.join(import.meta.dirname, '../../node_modules');

test('node --test behind npm test runs only the new test, also of a file that has older ones', async () => {
  const older = `test('older', () => ${MARKS});\n`;
  const shop = withWork(
    { ...NODE_SHOP, 'test/discount.test.js': nodeTest(older) },
    { 'src/price.js': PRICE, 'test/discount.test.js': nodeTest(older + GOOD) },
  );
  expect(await proofOf(shop)).toMatchObject({ level: 'shown', noticed: 2 });
  expect(hasRunUnrelated(shop)).toBe(false);
  shop.write('test/discount.test.js', nodeTest(older + WEAK));
  const { gaps } = await proofOf(shop, '--test-command', 'node --test');
  expect(gaps).toEqual([weakGap('src/price.js')]);
});

test('Vitest, on TypeScript', async () => {
  const vitest = (body) =>
    nodeTest(body, '../src/price').replace("mock, test } from 'node:test'", "test } from 'vitest'");
  const typed = (text) => text.replace('(total)', '(total: number): number');
  const shop = withWork(
    {
      'package.json': manifest('vitest run'),
      'src/price.ts': typed(OLD_PRICE),
      'test/unrelated.test.ts': vitest(`test('unrelated', () => ${MARKS});`),
    },
    { 'src/price.ts': typed(PRICE), 'test/price.test.ts': vitest(GOOD) },
  );
  install(shop, MODULES, 'vitest', 'vitest.mjs');
  await expectShownThenGaps(shop, { 'test/price.test.ts': vitest(WEAK) }, [weakGap('src/price.ts')]);
});

test('a package of a monorepo, whose tests reach the change through a workspace link', async () => {
  const spec = 'packages/till/test/price.test.js';
  const shop = withWork(
    {
      'package.json': manifest('cd packages/till && node --test', { workspaces: ['packages/*'] }),
      'packages/prices/package.json': { name: '@shop/prices', type: 'module', exports: './price.js' },
      'packages/prices/price.js': OLD_PRICE,
      'packages/till/package.json': { name: '@shop/till', type: 'module' },
      'packages/till/test/unrelated.test.js': nodeTest(`test('unrelated', () => ${MARKS});`, '@shop/prices'),
    },
    { 'packages/prices/price.js': PRICE, [spec]: nodeTest(GOOD, '@shop/prices') },
  );
  fs.mkdirSync(shop.at('node_modules/@shop'), { recursive: true });
  fs.symlinkSync('../../packages/prices', shop.at('node_modules/@shop/prices'));
  const weaker = { [spec]: nodeTest(WEAK, '@shop/prices') };
  await expectShownThenGaps(
    shop,
    weaker,
    [weakGap('packages/prices/price.js')],
    '--test-command',
    'cd packages/till && node --test',
  );
});

test("tests that import build output get a build of each break, and the user's own output stays", async () => {
  const shop = withWork(
    {
      'package.json': manifest(),
      '.ralph/config.yaml': 'commands:\n  build: mkdir -p dist && cp src/*.js dist\n  test: node --test test\n',
      'src/price.js': OLD_PRICE,
    },
    { 'src/price.js': PRICE, 'dist/price.js': PRICE, 'test/price.test.js': nodeTest(GOOD, '../dist/price.js') },
  );
  const weaker = { 'test/price.test.js': nodeTest(WEAK, '../dist/price.js') };
  await expectShownThenGaps(shop, weaker, [weakGap('src/price.js')]);
  expect(shop.read('dist/price.js')).toBe(PRICE);
});

test('an unknown runner is run as a whole', async () => {
  const script = (check) => `import assert from 'node:assert';\nimport { price } from '../src/price.js';\n${check}\n`;
  const shop = withWork(
    { 'package.json': manifest(), 'src/price.js': OLD_PRICE },
    { 'src/price.js': PRICE, 'test/all.js': script('assert.deepEqual([price(100), price(99)], [90, 99]);') },
  );
  const weaker = { 'test/all.js': script('assert.notEqual(price(100), 100);') };
  await expectShownThenGaps(shop, weaker, [weakGap('src/price.js')], '--test-command', 'node test/all.js');
});

test('another language gets the first step, and the proof says what it left out', async () => {
  const shop = withWork(
    { 'src/price.sh': 'echo "$1"\n' },
    { 'src/price.sh': 'echo $(($1 - 10))\n', 'test/price.test.sh': 'test "$(sh src/price.sh 100)" = 90\n' },
  );
  const args = ['--test-command', 'sh test/price.test.sh'];
  expect(await proofOf(shop, ...args)).toMatchObject({ level: 'shown', notTried: ['no breaks tried in src/price.sh'] });
  shop.write('test/price.test.sh', 'sh src/price.sh 100\n');
  expect(await proofOf(shop, ...args)).toMatchObject({ level: 'none', doubt: 'its tests pass without the work' });
});

test('a changed fixture is evidence through the old test that reads it', async () => {
  const reader = `test('cases', () => {
    for (const [total, price] of JSON.parse(fs.readFileSync('test/cases.json'))) assert.equal(shop.price(total), price);
  });`;
  const shop = withWork(
    {
      'package.json': manifest(),
      'src/price.js': OLD_PRICE,
      'test/cases.test.js': nodeTest(reader),
      'test/cases.json': '[]',
    },
    {
      'src/price.js': OLD_PRICE.replace('total;', 'total - 10;'),
      'test/cases.json': '[[100, 90]]',
      'test/other.test.js': nodeTest("test('other', () => assert.ok(shop.price));"),
    },
  );
  expect(await proofOf(shop, '--test-command', 'node --test')).toMatchObject({ level: 'shown', noticed: 2 });
});

test('an edited constant that no test pins is a gap beside tested work', async () => {
  const ship = (fee) => `export function shipping(fee = ${fee}) {\n  return fee;\n}\n`;
  const shop = withWork(
    { ...NODE_SHOP, 'src/price.js': ship(4) + OLD_PRICE },
    { 'src/price.js': ship(5) + PRICE, 'test/price.test.js': nodeTest(GOOD) },
  );
  const { gaps } = await proofOf(shop, '--test-command', 'node test/price.test.js');
  expect(gaps).toEqual(['src/price.js:1 no test fails with `4` again for `5`']);
});

test('an old test of any name speaks for a rearranged line, but not for the call of a new function', async () => {
  const old = nodeTest("test('old', () => assert.equal(shop.price(5), 5));");
  const source = (result) =>
    `export const off = (total) => Math.floor(total / 10);\n${OLD_PRICE.replace('total;', result)}`;
  const fresh = nodeTest("test('off', () => { shop.price(1); assert.equal(shop.off(100), 10); });");
  const shop = withWork(
    { 'package.json': manifest(), 'src/price.js': OLD_PRICE, 'test/till.test.js': old },
    { 'src/price.js': source('[total][0];'), 'test/off.test.js': fresh },
  );
  expect(await proofOf(shop, '--test-command', 'node --test')).toMatchObject({ level: 'shown' });
  shop.write('src/price.js', source('[total - off(total)][0];'));
  const { gaps } = await proofOf(shop, '--test-command', 'node --test');
  expect(gaps).toEqual(['src/price.js:3 no new test fails when `[total - off(total)][0]` gives another value']);
  shop.write('test/off.test.js', fresh.replace('shop.price(1);', ''));
  expect((await proofOf(shop, '--test-command', 'node --test')).gaps).toEqual(['src/price.js:3 no new test runs it']);
});
