// Which plan, and which list in it, is taken.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { openProject } from '../../src/config/project.ts';
import { noteLastPlan } from '../../src/plan-store/choose.ts';
import { chosenPlan, loadPlan } from '../../src/plan-store/plans.ts';
import { project } from '../support/project.js';

const [OPEN, DONE] = ['- [x] One\n- [ ] Two\n', '- [x] One\n'];
const [A, B] = ['specs/001-cart/tasks.md', 'specs/002-login/tasks.md'];
const FINISHED_JSON = '[{"title": "One", "passes": true}]';

async function opened(files, command) {
  const p = project({ 'prd.json': null, ...files });
  if (command) p.sh(command);
  return openProject(p.at('.'));
}

test.each([
  ['the others are finished', { [A]: DONE, [B]: OPEN }, B],
  ['it belongs to this branch', { [A]: OPEN, [B]: OPEN }, B, 'git checkout -qb 002-login'],
  [
    'it belongs to this branch',
    { 'prd-a.md': OPEN, 'prd-b.md': `branchName: x/y\n${OPEN}` },
    'prd-b.md',
    'git checkout -qb x/y',
  ],
  [
    '.specify/feature.json names it',
    { [A]: OPEN, [B]: OPEN, '.specify/feature.json': '{"feature_directory": "specs/002-login"}' },
    B,
  ],
  ['prd.json is finished', { 'prd.json': FINISHED_JSON, 'fix_plan.md': OPEN }, 'fix_plan.md'],
  [undefined, { 'prd.json': FINISHED_JSON, 'tasks/prd-cart.md': OPEN, 'TODO.md': OPEN }, 'prd.json'],
])('%s: %j', async (why, files, file, command) => {
  expect(await chosenPlan(await opened(files, command))).toEqual({ file, why });
});

test('two open plans are refused, until a run has worked on one', async () => {
  const shop = await opened({ [A]: OPEN, [B]: OPEN });
  await expect(chosenPlan(shop)).rejects.toThrow('several plans');
  noteLastPlan(shop, B);
  expect((await chosenPlan(shop)).file).toBe(B);
});

test('a run says which plan it takes, and the next one does not move on by itself', async () => {
  const p = project({ 'prd.json': null, [A]: DONE, [B]: '- [ ] Log in\n' });
  expect(await p.exits(0, 'run')).toContain(`takes ${B}: the others are finished`);
  expect(await p.exits(0, 'run')).toContain(`takes ${B}: the last run worked on it`);
  expect(p.calls()).toHaveLength(1);
});

const TASKS = '.taskmaster/tasks/tasks.json';
const tagged = (currentTag) => {
  const list = (title) => ({ tasks: [{ id: 1, title, status: 'pending', fixture: `${title} data` }] });
  return {
    [TASKS]: JSON.stringify({ master: list('Old'), login: list('New') }, null, 2),
    '.taskmaster/state.json': JSON.stringify({ currentTag }),
  };
};

test("a run works on Task Master's current tag, and names it", async () => {
  const p = project({ 'prd.json': null, ...tagged('login') }).script((a) => {
    a.sh(`sed -i '/New/,$ s/pending/done/' .taskmaster/tasks/tasks.json`);
    a.work();
    a.say('Marked it.');
  });
  expect(await p.exits(0, 'run')).toContain('read from "login.tasks"');
  expect(p.calls().map(({ prompt }) => prompt)).toEqual([expect.stringContaining('fixture: New data')]);
  const { master, login } = JSON.parse(fs.readFileSync(p.at(TASKS), 'utf8'));
  expect([master.tasks[0].status, login.tasks[0].status]).toEqual(['pending', 'done']);
});

test('a current tag without a list is refused', async () => {
  await expect(loadPlan(await opened(tagged('gone')))).rejects.toThrow('current tag "gone"');
});
