// The proof against the runners that `npm test` cannot count on. Jest is installed with `npm ci` in ./jest.
import { execFileSync } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  expectShownThenGaps,
  hasRunUnrelated,
  install,
  MARKS,
  manifest,
  OLD_PRICE,
  PRICE,
  proofOf,
  weakGap,
  withWork,
} from '../proof/support.js';

const ask = (command, ...args) => execFileSync(command, args, { encoding: 'utf8' }).trim();

/** The tools of this machine, which may keep their own files in the real HOME. */
const withTools = (env) => ({
  env: {
    PATH: process.env.PATH,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
    CARGO_NET_OFFLINE: 'true',
    GOPROXY: 'off',
    ...env,
  },
});

test('Jest, with a threshold of coverage', async () => {
  const common = (text) => text.replace('export function', 'exports.price = function');
  const jest = (body) =>
    `const fs = require('fs');\nconst { price } = require('../src/price');\ntest('it', () => { ${body}; });\n`;
  const settings = { transform: {}, coverageThreshold: { global: { lines: 100 } } };
  const shop = withWork(
    {
      'package.json': manifest('jest --coverage', { type: 'commonjs', jest: settings }),
      'src/price.js': common(OLD_PRICE),
      'test/unrelated.test.js': jest(MARKS),
    },
    { 'src/price.js': common(PRICE), 'test/price.test.js': jest('expect([price(100), price(99)]).toEqual([90, 99])') },
  );
  install(shop, path.join(import.meta.dirname, 'jest/node_modules'), 'jest', 'bin/jest.js');
  const weaker = { 'test/price.test.js': jest('expect(price(100)).not.toBe(100)') };
  await expectShownThenGaps(shop, weaker, [weakGap('src/price.js')]);
});

const pytest = (body) => `import os\nfrom shop.price import *\n\ndef test_it():\n    ${body}\n`;
const OLD_PYTHON = 'def price(total):\n    return total\n';

/** Installed as editable, so Python would find the user's own checkout from anywhere. */
function pythonShop(source, body) {
  const shop = withWork(
    {
      'pyproject.toml': '[project]\nname = "shop"\n',
      'src/shop/__init__.py': '',
      'src/shop/price.py': OLD_PYTHON,
      'tests/test_unrelated.py': pytest('open(os.environ["SCRATCH"] + "/unrelated-ran", "w")'),
    },
    { 'src/shop/price.py': source, 'tests/test_price.py': pytest(body) },
    { env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' } },
  );
  shop.sh('python3 -m venv --without-pip --system-site-packages .venv');
  const packages = shop.sh(`.venv/bin/python -c 'import site; print(site.getsitepackages()[0])'`);
  shop.write(path.join(packages, 'shop.pth'), `${shop.at('src')}\n`);
  return shop;
}
const PYTEST = ['--test-command', '.venv/bin/python -m pytest'];

test('pytest, with an editable install', async () => {
  const source = 'def price(total):\n    if total >= 100:\n        return total - 10\n    return total\n';
  const shop = pythonShop(source, 'assert [price(100), price(99)] == [90, 99]');
  const weaker = { 'tests/test_price.py': pytest('assert price(100) != 100') };
  await expectShownThenGaps(shop, weaker, [weakGap('src/shop/price.py')], ...PYTEST);
});

test('pytest, with a test of only the shape of a result', async () => {
  const source = `${OLD_PYTHON}def bill(total):\n    return [{"sum": total}, "EUR"]\n`;
  const shop = pythonShop(source, 'assert bill(1)[0]["sum"] == 1');
  const weaker = { 'tests/test_price.py': pytest('assert len(bill(1)) == 2 and "sum" in bill(1)[0]') };
  await expectShownThenGaps(shop, weaker, [expect.stringContaining('price.py:4 no test fails when')], ...PYTEST);
});

test('pytest, with a test of only the class of a result', async () => {
  const source = `from decimal import Decimal\n${OLD_PYTHON}def tax(total):\n    return Decimal(total) / 5\n`;
  const shop = pythonShop(source, 'assert isinstance(tax(5), Decimal)');
  expect((await proofOf(shop, ...PYTEST)).gaps).toEqual([expect.stringContaining('price.py:5 no test fails when')]);
});

test('go test, with a test that a result is not nil', async () => {
  const source =
    'package shop\n\ntype Bill struct{ Total int }\n\nfunc New(n int) *Bill {\n\treturn &Bill{Total: n}\n}\n';
  const notNil = 'package shop\n\nimport "testing"\n\nfunc TestNew(t *testing.T) { if New(1) == nil { t.Fail() } }\n';
  const tools = withTools({ GOCACHE: ask('go', 'env', 'GOCACHE') });
  const shop = withWork({ 'go.mod': 'module shop\n\ngo 1.20\n' }, { 'bill.go': source, 'bill_test.go': notNil }, tools);
  const { gaps } = await proofOf(shop, '--test-command', 'go test ./...');
  expect(gaps).toEqual([expect.stringContaining('bill.go:6 no test fails when')]);
});

test('go test', async () => {
  const source = (rule) => `package shop\n\nfunc Price(total int) int {\n${rule}\treturn total\n}\n`;
  const goTest = (name, body) =>
    `package shop\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc Test${name}(t *testing.T) {\n\t_ = os.Args\n\t${body}\n}\n`;
  const shop = withWork(
    {
      'go.mod': 'module shop\n\ngo 1.20\n',
      'price.go': source(''),
      'unrelated_test.go': goTest('Unrelated', 'os.WriteFile(os.Getenv("SCRATCH")+"/unrelated-ran", nil, 0600)'),
    },
    {
      'price.go': source('\tif total >= 100 {\n\t\treturn total - 10\n\t}\n'),
      'price_test.go': goTest('Price', 'if Price(100) != 90 || Price(99) != 99 { t.Fail() }'),
    },
    withTools({ GOCACHE: ask('go', 'env', 'GOCACHE') }),
  );
  const weaker = { 'price_test.go': goTest('Price', 'if Price(100) == 100 { t.Fail() }') };
  await expectShownThenGaps(shop, weaker, [weakGap('price.go', 5)], '--test-command', 'go test ./...');
});

const CRATE = {
  'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
};
const RULE = '    if total >= 100 {\n        return total - 10;\n    }\n';
const rust = (rule, tests = '') => `pub fn price(total: u32) -> u32 {
${rule}    total
}

#[cfg(test)]
mod tests {
    #[test]
    fn unrelated() {
        std::fs::write(std::env::var("SCRATCH").unwrap() + "/unrelated-ran", "").unwrap();
    }
${tests}}
`;
const rustTest = (body) => `    #[test]\n    fn discount() {\n        ${body};\n    }\n`;

test('cargo test, with the tests inside the source file', async () => {
  const good = rustTest('assert_eq!([super::price(100), super::price(99)], [90, 99])');
  const shop = withWork({ ...CRATE, 'src/lib.rs': rust('') }, { 'src/lib.rs': rust(RULE, good) }, withTools());
  expect(await proofOf(shop, '--test-command', 'cargo test')).toMatchObject({ level: 'shown', noticed: 2 });
  expect(hasRunUnrelated(shop)).toBe(false);
  shop.write('src/lib.rs', rust(RULE, rustTest('assert_eq!(super::price(99), 99)')));
  expect(await proofOf(shop, '--test-command', 'cargo test')).toMatchObject({
    doubt: 'its tests pass without the work',
  });
});

test('cargo test, with a weak test in tests/', async () => {
  const shop = withWork(
    { ...CRATE, 'src/lib.rs': rust('') },
    { 'src/lib.rs': rust(RULE), 'tests/price.rs': rustTest('assert_ne!(shop::price(100), 100)') },
    withTools(),
  );
  expect(await proofOf(shop, '--test-command', 'cargo test')).toMatchObject({ gaps: [weakGap('src/lib.rs')] });
});

test('cargo test, with a test that a result is some', async () => {
  const work = {
    'src/lib.rs': 'pub fn half(n: u32) -> Option<u32> {\n    Some(n / 2)\n}\n',
    'tests/half.rs': rustTest('assert!(shop::half(4).is_some())'),
  };
  const { gaps } = await proofOf(
    withWork({ ...CRATE, 'src/lib.rs': '' }, work, withTools()),
    '--test-command',
    'cargo test',
  );
  expect(gaps).toEqual([expect.stringContaining('lib.rs:2 no test fails when')]);
});
