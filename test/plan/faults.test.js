import { expect, test } from 'vitest';
import { lines, parse, statesOf } from './support.js';

const laughs = [...'bcdefghij'].map((name, at) => `${name}: &${name} [${Array(9).fill(`*${'abcdefghi'[at]}`)}]`);

test.each([
  ['prd.json', '', 'prd.json: the file is empty'],
  ['prd.json', 'a b\0', 'prd.json: not a text file'],
  ['prd.json', 'Write me a plan', 'prd.json:1: not valid JSON'],
  ['prd.json', lines('[', '{"title": "A"}', '{"title": "B"}', ']'), 'prd.json:3: not valid JSON: a comma is missing'],
  ['prd.json', lines('[', '{"title": “A”}]'), 'prd.json:2: not valid JSON: keys and text need straight double quotes'],
  ['prd.json', '[{"title": "A", "passes": true}', 'prd.json:1: not valid JSON: a closing ] is missing'],
  ['prd.json', '{"name": "shop"}', 'prd.json:1: no list of stories found'],
  ['prd.json', lines('[{"title": "A"},', '"B"]'), 'prd.json:2: this story is not an object'],
  ['prd.json', '[{"passes": false}]', 'prd.json:1: this story has no title'],
  ['prd.json', '{"a": {"tasks": [{"title": "A"}]}, "b": {"tasks": [{"title": "B"}]}}', 'both "a.tasks" and "b.tasks"'],
  ['prd.json', lines('[', '<<<<<<< HEAD', ']'), 'prd.json:2: a merge conflict'],
  ['plan.md', lines('<<<<<<< HEAD', '- [x] A', '=======', '- [ ] A', '>>>>>>> main'), 'plan.md:1: a merge conflict'],
  ['plan.md', 'We should build a shop.', 'plan.md: no tasks found'],
  ['plan.md', lines('- [x] A', '```', '- [ ] B'), 'plan.md:2: this code fence is never closed'],
  ['plan.md', lines('- [x] A', '<!--', '- [ ] B'), 'plan.md:2: this comment is never closed'],
  ['plan.md', lines('# Shop', '```json', '[{"passes": false', '```'), 'plan.md:4: not valid JSON'],
  ['tasks.yaml', lines('tasks:', '  - title: A: B'), 'tasks.yaml:2: not valid YAML'],
  ['tasks.yaml', lines('tasks: []', '---', 'tasks: []'), 'tasks.yaml:2: a second YAML document'],
  [
    'plan.md',
    lines('## Tasks', '**A**', '- passes: false', '**B**', '- passes: false'),
    'plan.md:5: a second "passes"',
  ],
  ['prd.json', lines('```json', '[]', '```'), 'prd.json: the plan is wrapped in a Markdown code fence'],
  ['prd.json', '[{"priority": NaN}]', 'but here is NaN'],
  ['notes.txt', 'Buy milk', 'notes.txt: not a plan'],
])('%s holding %j is refused', async (file, text, message) => {
  await expect(parse(file, text)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(message),
    next: expect.stringMatching(/\.$/),
  });
});

test.each([
  ['larger than 20 MB', 'prd.json', () => Buffer.alloc(20 * 1024 * 1024 + 1, ' ')],
  ['more than 20,000 stories', 'prd.json', () => JSON.stringify(Array(20_001).fill({ title: 'A' }))],
  ['more than 20,000 stories', 'plan.md', () => '- [ ] A\n'.repeat(20_001)],
  ['more than 20,000 stories', 'tasks.yaml', () => `tasks:\n${'- title: A\n'.repeat(20_001)}`],
  ['nested more than 100 levels', 'prd.json', () => '['.repeat(100_000)],
  ['nested more than 100 levels', 'tasks.yaml', () => '- '.repeat(100_000)],
  [
    'nested more than 100 levels',
    'plan.md',
    () => Array.from({ length: 101 }, (_, n) => `${'  '.repeat(n)}- A`).join('\n'),
  ],
  ['aliases expand', 'tasks.yaml', () => lines('a: &a [x]', ...laughs)],
])('limit: %s in %s', async (message, file, make) => {
  await expect(parse(file, make())).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
});

test.each([
  ['{"id": "A", "title": "Again"}', 'A-2 repeats the id A.'],
  ['{"title": "B", "dependsOn": ["Z"]}', '2 depends on "Z", which names no story'],
  [
    '{"title": "B", "passes": false, "completed": true}',
    '2 has passes: false and completed: true, so it counts as open',
  ],
  ['{"title": "B", "passes": true, "passes": false}', '2 has passes: true and passes: false, so it counts as open'],
  ['{"title": "B", "status": "shelved?"}', '2 has status: shelved?, which counts as open'],
  ['{"title": "B", "priority": "soon"}', '2 has the priority "soon", which is ignored'],
  ['{"title": "B", "verify": "The page loads"}', '2 has a "verify" that reads as prose'],
])('%s is read, with a warning', async (story, warning) => {
  const plan = await parse('prd.json', lines('[{"id": "A", "title": "A"},', `${story}]`));
  expect(plan.stories[1].state).toBe('open');
  expect(plan.warnings).toEqual([expect.stringContaining(`prd.json:2: ${warning}`)]);
});

test('what pasting leaves in Markdown hides no story', async () => {
  const text = lines('###\u00a0Task\u00a01:\u00a0A', '\x1b[1m- passes: true', '\u200b### Task 2: B', '- passes: false');
  expect(statesOf(await parse('plan.md', text))).toBe('1 done, 2 open');
});

test('a raw control character in a string is kept', async () => {
  expect((await parse('prd.json', '[{"title": "It\x19s"}]')).stories[0].title).toBe('It\x19s');
});
