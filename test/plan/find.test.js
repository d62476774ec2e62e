import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findPlans } from '../../src/plan/index.ts';
import { scratchDir } from '../sys/support.js';

function project(files) {
  const root = scratchDir();
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
  }
  return root;
}

test.each([
  'prd.json',
  'scripts/ralph/prd.json',
  '.ralph/@fix_plan.md',
  'plans/prd-login.json',
  '.ralphy/tasks.yaml',
  '.taskmaster/tasks/tasks.json',
  '.kiro/specs/login/tasks.md',
  'specs/001-login/tasks.md',
  'openspec/changes/login/tasks.md',
  'IMPLEMENTATION_PLAN.md',
])('finds %s', (file) => {
  expect(findPlans(project({ [file]: 'status: open' }))).toEqual([[file]]);
});

test('ranks files that are run above documents, and groups equals', () => {
  const files = {
    'tasks/prd-login.md': '',
    'PRD.md': 'Prose',
    'plan.md': '- [ ] A',
    'prd.json': '',
    'ralph/prd.json': '',
  };
  expect(findPlans(project(files))).toEqual([
    ['prd.json', 'ralph/prd.json'],
    ['plan.md'],
    ['tasks/prd-login.md'],
    ['PRD.md'],
  ]);
});

test('ignores archives, backups, examples and look-alikes', () => {
  const files = ['archive/2025-01-01-a/prd.json', 'prd.backup.json', 'prd-old.json', 'prd.json.example'];
  const others = { 'openspec/changes/archive/tasks.md': '- [ ] A', 'tasks.json': '{"tasks": [{"label": "build"}]}' };
  expect(findPlans(project({ ...Object.fromEntries(files.map((file) => [file, '[]'])), ...others }))).toEqual([]);
});

test('a link to a plan is not a second plan', () => {
  const root = project({ 'ralph/prd.json': '[]' });
  fs.symlinkSync('ralph/prd.json', path.join(root, 'prd.json'));
  expect(findPlans(root)).toEqual([['prd.json']]);
});
