import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fromJSONSchema } from 'zod';
import { renderPlan } from '../../src/plan/index.ts';

const root = path.join(import.meta.dirname, '../..');
const accepts = (name, data) =>
  fromJSONSchema(JSON.parse(fs.readFileSync(path.join(root, `schemas/${name}.schema.json`), 'utf8'))).safeParse(data)
    .success;

test('the config schema takes short and long forms, and no unknown key', () => {
  const commands = { lint: 'ruff .', test: { run: 'pytest', junit: 'out.xml' } };
  expect(
    accepts('config', { project: 'shop', commands, rules: 'one', review: { when: 'always' }, max_retries: 3 }),
  ).toBe(true);
  expect(accepts('config', { comands: {} })).toBe(false);
  expect(accepts('config', { review: 'sometimes' })).toBe(false);
});

test('the plan schema takes what Ralph writes, and no story without a title', () => {
  const stories = [{ title: 'One', criteria: ['It prints 1'], verify: ['npm test'] }];
  expect(accepts('prd', JSON.parse(renderPlan({ branchName: 'ralph/one', stories }, 'json')))).toBe(true);
  expect(accepts('prd', { userStories: [{ id: 'US-001' }] })).toBe(false);
});
