import { describe, expect, test } from 'vitest';
import { readyStories } from '../../src/core/graph.ts';
import { lines, parse, parseJson } from './support.js';

const storyOf = async (fields) => (await parseJson([{ title: 'A', passes: false, ...fields }])).stories[0];
const column = (plan, key) => plan.stories.map((story) => story[key]);

describe('priority', () => {
  test.each([
    [0, 0],
    [1.5, 1.5],
    ['3', 3],
    ['P1', 1],
    ['critical', 0],
    ['HIGH', 1],
    ['low', 3],
    ['someday', undefined],
  ])('%j is %j', async (priority, expected) => {
    expect((await storyOf({ priority })).priority).toBe(expected);
  });

  test('comes from the headings of a checklist, but not from a phase', async () => {
    const sections = lines('## Low Priority', '- [ ] A', '## High Priority', '- [ ] B', '## Also', '- [ ] C');
    expect(column(await parse('fix_plan.md', sections), 'priority')).toEqual([3, 1, 1]);
    const phases = lines('## Phase 1 (Priority: P2)', '- [ ] A', '## Phase 2 (Priority: P1)', '- [ ] B');
    expect(column(await parse('tasks.md', phases), 'priority')).toEqual([undefined, undefined]);
  });
});

describe('text', () => {
  test('criteria may be strings, objects or prose', async () => {
    const story = await storyOf({ acceptance: 'One', steps: [{ text: 'Two', done: true }], testStrategy: 'Three' });
    expect(story.criteria).toEqual(['One', 'Two', 'Three']);
  });

  test('guidance reaches the description, and bookkeeping does not', async () => {
    const story = await storyOf({ description: 'Why', files: ['a.ts', 'b.ts'], completedAt: 'today' });
    expect(story.description).toBe('Why\n\nfiles:\na.ts\nb.ts');
  });

  test('a heading has an id, fields and a description', async () => {
    const plan = await parse(
      'plan.md',
      lines(
        ...['# PRD: Shop', '- branchName: ralph/shop', '### Task 1.1: Menu', '- **passes:** true'],
        ...['### Task 1.2: Cart', 'Holds dishes.', '- **blocked_by**: ["1.1"]', '- **Verify:** `npm test -- cart`'],
        ...['- **Steps:**', '  1. It adds', '- **Notes:** Mind VAT', '- **passes:** false'],
      ),
    );
    expect(plan).toMatchObject({ project: 'Shop', branchName: 'ralph/shop', gates: [] });
    expect(plan.stories[1]).toEqual({
      id: '1.2',
      idKind: 'task',
      title: 'Cart',
      description: 'Holds dishes.',
      criteria: ['It adds'],
      dependsOn: ['1.1'],
      verify: ['npm test -- cart'],
      notes: 'Mind VAT',
      state: 'open',
    });
  });

  test('what only looks like an id stays in the title', async () => {
    const plan = await parse('plan.md', lines('- [ ] S3 bucket', '- [ ] 3 retries', '- [ ] **T-04**: Log in'));
    expect(column(plan, 'id')).toEqual(['1', '2', 'T-04']);
    expect(column(plan, 'title')).toEqual(['S3 bucket', '3 retries', 'Log in']);
  });
});

describe('commands', () => {
  test.each([
    [{ verify: 'test -f a.txt' }, ['test -f a.txt']],
    [{ verify: null }, []],
    [{ testSteps: ['npm run dev', 'curl http://localhost:3000', 'pytest <file>'] }, []],
    [{ testSteps: ['uv run pytest', 'Open the page'] }, ['uv run pytest']],
    [{ acceptanceCriteria: [{ description: 'Exists', testCommand: 'grep -q a b' }] }, ['grep -q a b']],
    [{ verification: 'npm test passes and the page loads' }, []],
    [{ verifyCommand: 'Build the site' }, ['Build the site']],
  ])('%j runs %j', async (fields, verify) => {
    expect((await storyOf(fields)).verify).toEqual(verify);
  });

  test.each([
    [{ qualityGates: ['npm test', 'All tests pass'] }, [{ name: 'test', command: 'npm test' }]],
    [{ qualityGates: { types: 'npx tsc', coverage: '80%' } }, [{ name: 'types', command: 'npx tsc' }]],
    [{ global: { verify: ['go vet ./...'] } }, [{ name: 'plan', command: 'go vet ./...' }]],
  ])('the gates of %j', async (settings, gates) => {
    expect((await parseJson({ ...settings, stories: [] })).gates).toEqual(gates);
  });

  test('Markdown names its gates under a heading, and a server is none', async () => {
    const text = lines('## Validation Commands', '- `make lint`', '- `npm run dev`', '## Tasks', '- [ ] A');
    expect((await parse('plan.md', text)).gates).toEqual([{ name: 'lint', command: 'make lint' }]);
  });
});

describe('dependencies', () => {
  test('may be numbers, ids in another case, titles or sub-tasks', async () => {
    const plan = await parseJson([
      { id: 1, title: 'Menu' },
      { id: 'UI-2', title: 'Cart', dependencies: [1] },
      { id: 3, title: 'Pay', depends_on: ['ui-2', 'Menu'] },
      { id: 4, title: 'Ship', dependsOn: '3.2' },
    ]);
    expect(column(plan, 'dependsOn')).toEqual([[], ['1'], ['UI-2', '1'], ['3']]);
    expect(plan.warnings).toEqual([]);
  });

  test('may be a range', async () => {
    const plan = await parse('tasks.md', lines('- [ ] T001 A', '- [ ] T002 B', '- [ ] T003 C (depends on T001-T002)'));
    expect(plan.stories[2].dependsOn).toEqual(['T001', 'T002']);
  });

  test('a parent waits for the sub-tasks beside it, unless they wait for it', async () => {
    const text = lines('- [ ] 1. A', '- [ ] 1.1 B', '- [ ] 2. C', '- [ ] 2.1 D (depends on 2)');
    expect(column(await parse('tasks.md', text), 'dependsOn')).toEqual([['1.1'], [], [], ['2']]);
  });
});

describe('spec-kit tasks that may start together', () => {
  test.each([
    ['a run of [P]', ['- [ ] T001 [P] A', '- [ ] T002 [US1] [P] B', '- [ ] T003 C', '- [ ] T004 [P] D'], 'T001 T002'],
    ['none before an unmarked task', ['- [ ] T001 A', '- [ ] T002 [P] B'], 'T001'],
    ['none where nothing is marked', ['- [ ] T001 A', '- [ ] T002 B'], 'T001'],
    ['none past a task that waits', ['- [ ] T001 [P] A', '- [ ] T002 B (depends on T001)', '- [ ] T003 [P] C'], 'T001'],
    ['none from the next phase', ['## Phase 1', '- [ ] T001 [P] A', '## Phase 2', '- [ ] T002 [P] B'], 'T001'],
    ['all, in a plain checklist', ['- [ ] A', '- [ ] B'], '1 2'],
  ])('%s', async (_name, rows, expected) => {
    const { stories } = await parse('tasks.md', lines(...rows));
    const ready = readyStories(stories, { parallel: true });
    expect(ready.map(({ id }) => id).join(' ')).toBe(expected);
  });
});
