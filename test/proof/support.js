import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { project } from '../support/project.js';

const NO_PLAN = { 'prd.json': null, 'check.sh': null, '.ralph/config.yaml': null, 'notes.txt': null };

/** A repository with `base` committed and `work` on top of it, uncommitted. */
export function withWork(base, work, options) {
  const shop = project(NO_PLAN, options).commit({ '.gitignore': 'node_modules\ndist\ntarget\n.venv\n', ...base });
  shop.writeAll(work);
  return shop;
}

/** What `ralph prove --json` says, with each gap as one line. */
export async function proofOf(shop, ...args) {
  const { stdout, stderr } = await shop.command(['prove', '--json', ...args]);
  const proof = JSON.parse(stdout);
  if (!proof.level) throw new Error(stdout + stderr);
  return { ...proof, gaps: proof.unnoticed.map(({ path: file, line, change }) => `${file}:${line} ${change}`) };
}

export const manifest = (test, more) => ({ name: 'shop', type: 'module', scripts: { test }, ...more });

/** Puts a package of `modules` into the project, as an install would. */
export function install(shop, modules, name, program) {
  fs.mkdirSync(shop.at('node_modules/.bin'), { recursive: true });
  fs.symlinkSync(path.join(modules, name), shop.at(`node_modules/${name}`));
  fs.symlinkSync(`../${name}/${program}`, shop.at(`node_modules/.bin/${name}`));
}

export const OLD_PRICE = 'export function price(total) {\n  return total;\n}\n';
export const PRICE = `export function price(total) {
  if (total >= 100) {
    return total - 10;
  }
  return total;
}
`;

/** A test that leaves a mark outside the project. */
export const MARKS = "fs.writeFileSync(process.env.SCRATCH + '/unrelated-ran', '')";
export const hasRunUnrelated = (shop) => shop.has(path.join(shop.dir, 'unrelated-ran'));

export const nodeTest = (body, from = '../src/price.js') => `import assert from 'node:assert';
import fs from 'node:fs';
import { mock, test } from 'node:test';
import * as shop from '${from}';
${body}
`;
export const GOOD = `test('takes 10 off from 100', () => {
  assert.equal(shop.price(100), 90);
  assert.equal(shop.price(99), 99);
});`;

export const NODE_SHOP = {
  'package.json': manifest('node --test'),
  'src/price.js': OLD_PRICE,
  'test/unrelated.test.js': nodeTest(`test('unrelated', () => ${MARKS});`),
};

/** Proves the work without an unrelated test, and then again with `weaker` tests, which have to leave `gaps`. */
export async function expectShownThenGaps(shop, weaker, gaps, ...args) {
  const proof = await proofOf(shop, ...args);
  expect(proof).toMatchObject({ level: 'shown', gaps: [], notTried: [] });
  expect(proof.noticed).toBeGreaterThan(0);
  expect(hasRunUnrelated(shop)).toBe(false);
  shop.writeAll(weaker);
  expect(await proofOf(shop, ...args)).toMatchObject({ level: 'partial', gaps });
}

/** It fails without the work, but takes any other price for a discount. */
export const WEAK = "test('takes something off', () => assert.notEqual(shop.price(100), 100));";
export const weakGap = (file, line = 3) => `${file}:${line} no test fails when \`total - 10\` gives another value`;
