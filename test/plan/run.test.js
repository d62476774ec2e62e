import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { lines, parse } from './support.js';

const FENCE = '```';

/** The file, its text, and what the agent replaces in it: a mark, a note and a new story. */
const DIALECTS = {
  'Task Master': [
    'tasks.json',
    '{"master": {"tasks": [{"id": 1, "title": "Menu", "subtasks": [{"title": "List", "status": "pending"}], "status": "pending"}]}}',
    [
      '"pending"}], "status": "pending"}',
      '"done"}], "status": "done", "notes": "Uses a table"}, {"id": 2, "title": "Cart"}',
    ],
  ],
  YAML: [
    'tasks.yaml',
    lines('tasks:', '  - title: Menu', '    completed: false'),
    ['false', 'true\n    notes: Uses a table\n  - title: Cart\n    completed: false'],
  ],
  'a checklist': ['fix_plan.md', lines('- [ ] Menu'), ['[ ] Menu', '[x] Menu\n  - Uses a table\n- [ ] Cart']],
  Kiro: [
    'tasks.md',
    lines('- [ ] 1. Menu', '  - [ ] 1.1 List'),
    ['[ ] 1. Menu\n  - [ ] 1.1 List', '[x] 1. Menu - Uses a table\n  - [x] 1.1 List\n- [ ] 2. Cart'],
  ],
  'a PRD': [
    'prd.md',
    lines('### US-001: Menu', '- [ ] It lists'),
    ['Menu\n- [ ] It lists', 'Menu ✅\n- [x] It lists\n\nUses a table\n\n### US-002: Cart\n- [ ] It adds'],
  ],
  'headings with a field': [
    'plan.md',
    lines('### Task 1: Menu', '- **passes:** false'),
    ['false', 'true\n- **notes:** Uses a table\n\n### Task 2: Cart\n- **passes:** false'],
  ],
  'a JSON fence': [
    'plan.md',
    lines(`${FENCE}json`, '[{"description": "Menu", "passes": false}]', FENCE),
    ['false}', 'true, "notes": "Uses a table"}, {"description": "Cart", "passes": false}'],
  ],
};

test.each(Object.entries(DIALECTS))("in %s, a run keeps the agent's mark, note and story", async (_name, dialect) => {
  const [file, text, edit] = dialect;
  const shop = project({ 'prd.json': null, [file]: text });
  shop.script(`(a) => {
    if (a.n > 1) return a.finish();
    a.write('${file}', a.read('${file}').replace(...${JSON.stringify(edit)}));
    a.work();
    a.say('Marked it.');
  }`);
  expect(await shop.exits(0, 'run', '--prd', file)).not.toContain('put back');
  expect((await parse(file, shop.read(file))).stories).toMatchObject([
    { title: 'Menu', state: 'done', notes: 'Uses a table' },
    { title: 'Cart', state: 'done' },
  ]);
  expect(shop.calls()).toHaveLength(2);
});
