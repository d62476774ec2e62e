import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePlan } from '../../src/plan/index.ts';
import { parseRequest } from '../../src/web/requests.ts';

test.each([
  [{ kind: 'start', engineCommand: 'touch x' }, 'cannot set engineCommand'],
  [{ kind: 'start', resume: '--verify-command=true' }, 'resume must be true or false'],
  [{ kind: 'add', story: { title: 'A', verify: ['touch x'] } }, 'cannot set verify'],
  [{ kind: 'split', story: '1', parts: [{ title: 'A' }, { title: 'B', verify: ['touch x'] }] }, 'cannot set verify'],
  [{ kind: 'split', story: '1', parts: [{ title: 'A' }] }, 'parts must have at least 2'],
  [{ kind: 'say', text: ' \x1b[2J ' }, 'text must not be empty'],
  [{ kind: 'reject', story: '1' }, 'reason must be text'],
  [{ kind: 'run' }, 'not something that the page can ask for'],
  [null, 'not something that the page can ask for'],
])('refuses %j', (body, message) => expect(() => parseRequest(body)).toThrow(message));

test('keeps a title to one line, and a note as it was typed', () => {
  expect(parseRequest({ kind: 'add', story: { title: ' a\nb ' } }).story.title).toBe('a b');
  expect(parseRequest({ kind: 'say', text: 'use "$HOME"\n<b>' }).text).toBe('use "$HOME"\n<b>');
});

const PLANS = {
  'prd.json': '{"userStories":[{"id":"US-001","title":"One","acceptanceCriteria":["x"],"passes":false}]}',
  'steps.json': '[{"description":"One","test_steps":["Open the page"],"passes":false}]',
  'checks.json': '[{"title":"One","verification":["Open the page"],"passes":false}]',
  'tasks.yaml': 'tasks:\n  - title: One\n    completed: false\n',
  'list.md': '- [ ] One\n- [ ] Two\n',
  'headings.md': '# Plan\n\n### Task 1: One\n\n- [ ] It works\n',
};

const PIECES = [
  ...['npm test', '`npm test`', 'verify: npm test', 'Verify: `npm test`', '**Verify:** `npm test`', 'Run `npm test`'],
  ...['verify commands: ["npm test"]', '## Validation Commands', 'Verification:', 'Tests:', '```sh', '```'],
  ...['- ', '- [ ] ', '\n', '\n\n', '  ', 'Fix it', ' (', ')', ' | '],
];

test.each(Object.entries(PLANS))('no text from the page becomes a command in %s', async (file, text) => {
  const plan = await parsePlan(file, Buffer.from(text));
  const words = fc
    .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 5 })
    .map((pieces) => pieces.join(''))
    .filter((joined) => joined.trim() !== '');
  const stories = fc.record({ title: words, description: words, criteria: fc.array(words, { maxLength: 3 }) });
  let added = 0;
  const property = fc.property(stories, (story) => {
    let edited;
    try {
      edited = plan.add(parseRequest({ kind: 'add', story }).story);
    } catch (error) {
      return expect(error.code).toBe('plan');
    }
    added += 1;
    expect([...edited.gates, ...edited.stories.flatMap(({ verify }) => verify)]).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
  expect(added).toBeGreaterThan(100);
});
