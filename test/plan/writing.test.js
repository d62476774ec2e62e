import { expect, test } from 'vitest';
import { renderPlan } from '../../src/plan/index.ts';
import { planSchema } from '../../src/plan/schema.ts';
import { lines, marked, parse, parseJson, statesOf, textOf, unmarked } from './support.js';

test.each([
  [
    'prd.json',
    '{ "tasks": [',
    '    {',
    '        "id": 7,',
    '        "status": "todo",',
    '        "name": "Menu",',
    '        "steps": ["It shows"]',
    '    }«|,\n    {\n        "id": 8,\n        "status": "todo",\n        "name": "Cart",\n        "steps": [\n            "It adds"\n        ]\n    }»',
    '] }',
  ],
  [
    'tasks.yaml',
    'tasks:',
    '  - title: Menu',
    '    completed: true«|\n  - title: Cart\n    acceptanceCriteria:\n      - It adds\n    completed: false»',
    '# The end',
  ],
  ['tasks.md', '1. [x] T009 Menu«|\n2. [ ] T010 Cart\n   - [ ] It adds»', '', '## Notes'],
  ['fix_plan.md', '## Completed', '- [x] Menu«|\n\n## More tasks\n\n- [ ] Cart\n  - [ ] It adds»'],
  [
    'prd.md',
    '### US-001: Menu',
    '- [x] It shows«|\n\n### US-002: Cart\n\n**Acceptance Criteria:**\n- [ ] It adds»',
    '',
    '## Non-goals',
  ],
])('a story added to %s looks like its neighbours', async (file, ...rows) => {
  const plan = await parse(file, unmarked(lines(...rows)));
  expect(textOf(plan.add({ title: 'Cart', criteria: ['It adds'] }))).toBe(marked(lines(...rows)));
});

test.each([
  ['prd.json', '{ "userStories": [] }'],
  ['tasks.yaml', 'tasks:\n'],
  ['tasks.yaml', 'tasks: []\n'],
  ['plan.md', '# Shop\n\n## Stories\n'],
])('an empty %s takes a first story', async (file, text) => {
  expect(statesOf((await parse(file, text)).add({ title: 'Menu' }))).toBe('US-001 open');
});

test('an added story goes last where all have a priority', async () => {
  const plan = await parseJson([2, 1].map((priority) => ({ title: 'A', priority })));
  expect(plan.add({ title: 'B' }).stories[2].priority).toBe(3);
});

test.each(['json', 'markdown'])('a split in %s hands on dependencies and the verify command', async (format) => {
  const stories = [
    { title: 'Menu' },
    { title: 'Cart', dependsOn: ['US-001'], verify: ['npm test'] },
    { title: 'Pay', dependsOn: ['US-002'] },
  ];
  const plan = await parse(`plan.${format}`, renderPlan({ stories }, format));
  expect(plan.split('US-002', [{ title: 'Add' }, { title: 'Remove' }]).stories).toMatchObject([
    { id: 'US-001' },
    { id: 'US-002a', dependsOn: ['US-001'], verify: [] },
    { id: 'US-002b', dependsOn: ['US-001'], verify: ['npm test'] },
    { id: 'US-003', dependsOn: ['US-002a', 'US-002b'] },
  ]);
});

test('a split moves the references to later positions', async () => {
  const plan = await parseJson([{ title: 'A' }, { title: 'B' }, { title: 'C', dependsOn: [2] }]);
  expect(plan.split('1', [{ title: 'A1' }, { title: 'A2' }]).stories[3].dependsOn).toEqual(['3']);
});

test('a split rewrites a dependency in a title', async () => {
  const plan = await parse('tasks.md', lines('- [ ] T001 A', '- [ ] T002 B (depends on T001)'));
  expect(textOf(plan.split('T001', [{ title: 'X' }, { title: 'Y' }]))).toBe(
    lines('- [ ] T001a X', '- [ ] T001b Y', '- [ ] T002 B (depends on T001a, T001b)'),
  );
});

test('text that Windows-1252 cannot hold survives in such a file', async () => {
  const plan = await parse('plan.md', Buffer.from('- [ ] Caf\xe9\n', 'latin1'));
  const { stories } = await parse('plan.md', plan.add({ title: 'Thé 茶' }).bytes);
  expect(stories.map(({ title }) => title)).toEqual(['Café', 'Thé 茶']);
});

test('notes cannot mark a story', async () => {
  const plan = await parse('plan.md', lines('### T1: Menu', '**Status:** pending'));
  const notes = 'Nearly | **Status:** done';
  expect(plan.annotate('T1', notes).stories).toMatchObject([{ state: 'open', notes }]);
});

test('edits that make no sense are refused', async () => {
  const plan = await parseJson([{ id: 'A', title: 'A' }]);
  expect(() => plan.mark('B', 'done')).toThrow('prd.json: there is no story B');
  expect(() => plan.add({ id: 'A', title: 'B' })).toThrow('already a story A');
  expect(() => plan.add({ title: ' ' })).toThrow('needs a title');
  expect(() => plan.split('A', [])).toThrow('split into nothing');
});

test('rendered JSON follows the published schema', () => {
  const stories = [{ title: 'A', priority: 1, criteria: ['B'], verify: ['npm test'] }];
  expect(planSchema.safeParse(JSON.parse(renderPlan({ project: 'Shop', stories }, 'json'))).error).toBeUndefined();
});
