import { expect, test } from 'vitest';
import { readEdits } from '../../src/plan/index.ts';
import { lines, parse, parseJson } from './support.js';

const NO_EDITS = { marked: [], added: [], notes: {}, damage: [] };
const shop = () => ({
  branchName: 'ralph/shop',
  qualityGates: ['npm test'],
  userStories: [
    { id: 'A', title: 'Menu', passes: true },
    { id: 'B', title: 'Cart', acceptanceCriteria: ['It adds'], verify: 'make cart', passes: false },
    { id: 'C', title: 'Pay', dependsOn: ['B'], passes: false },
  ],
});
const set = (index, fields) => (plan) => Object.assign(plan.userStories[index], fields);

test.each([
  ['reformats and reorders', (plan) => plan.userStories.reverse(), {}],
  ['marks and notes', set(1, { passes: true, notes: 'VAT' }), { marked: ['B'], notes: { B: 'VAT' } }],
  ['marks with a key of its own', set(1, { status: 'done', completedAt: 'today' }), { marked: ['B'] }],
  ['drops a criterion', set(1, { acceptanceCriteria: [] }), { damage: ['changed the criteria of B'] }],
  ['weakens verify', set(1, { verify: 'true' }), { damage: ['changed the verify commands of B'] }],
  ['skips', set(2, { skipped: true }), { damage: ['skipped C'] }],
  ['reopens', set(0, { passes: false }), { damage: ['reopened A'] }],
  ['deletes', (plan) => plan.userStories.splice(1, 1), { damage: ['deleted B'] }],
  ['drops the gates', (plan) => plan.qualityGates.pop(), { damage: ["changed the plan's gates"] }],
  ['moves the branch', (plan) => Object.assign(plan, { branchName: 'main' }), { damage: ['changed the branch name'] }],
  [
    'adds an open story',
    (plan) => plan.userStories.unshift({ id: 'D', title: 'Ship', dependsOn: ['C'] }),
    { added: [{ id: 'D', title: 'Ship', dependsOn: ['C'], criteria: [], verify: [] }] },
  ],
  [
    'adds a finished story',
    (plan) => plan.userStories.push({ id: 'D', title: 'Ship', passes: true }),
    { damage: ['added "Ship" as already done'] },
  ],
])('the agent %s', async (_name, edit, expected) => {
  const edited = shop();
  edit(edited);
  const edits = await readEdits(await parseJson(shop()), Buffer.from(JSON.stringify(edited)));
  expect(edits).toEqual({ ...NO_EDITS, ...expected });
});

test('a broken or missing file is damage, not a fault', async () => {
  const plan = await parseJson(shop());
  expect((await readEdits(plan, Buffer.from('{'))).damage).toEqual(['left the file unreadable']);
  expect((await readEdits(plan, undefined)).damage).toEqual(['deleted the file']);
});

test.each([
  ['inserts above it', ['- [ ] Logo', '- [x] Menu', '- [ ] Cart'], { added: [{ title: 'Logo' }], damage: [] }],
  ['moves it', ['- [ ] Cart', '## Completed', '- [x] Menu'], { damage: [] }],
  [
    'moves it, with a remark',
    ['- [ ] Cart', '- [x] Menu (see menu.ts)'],
    { notes: { 1: '(see menu.ts)' }, damage: [] },
  ],
  ['writes under it', ['- [x] Menu', '  - Uses a table', '- [ ] Cart'], { notes: { 1: 'Uses a table' }, damage: [] }],
  ['narrows it', ['- [x] Menu stub', '- [ ] Cart'], { damage: ['changed the title of 1'] }],
  ['rewords it', ['- [x] Dishes', '- [ ] Cart'], { damage: ['changed the title of 1'] }],
])('a task without an id is known when the agent ticks it and %s', async (_name, rows, expected) => {
  const plan = await parse('fix_plan.md', lines('- [ ] Menu', '- [ ] Cart'));
  expect(await readEdits(plan, Buffer.from(lines(...rows)))).toMatchObject({ marked: ['1'], ...expected });
});
