import { expect, test } from 'vitest';
import { amendPlan } from '../../src/core/amend.ts';
import { carryOver } from '../../src/core/carry-over.ts';
import { parsePlan } from '../../src/plan/parse.ts';
import { plan, story } from '../support/project.js';

const parse = (text, file = 'prd.json') => parsePlan(file, Buffer.from(text));
const summary = ({ stories }) => stories.map(({ id, title, state }) => `${id} ${title} ${state}`);
const done = { passes: true };

test("the run's marks and new stories join the user's edits", async () => {
  const base = await parse(plan([story(1), story(2), story(3, done), story(4)]));
  const runs = await parse(plan([story(1, done), story(2, done), story(3, done), story(4, done), story(5)]));
  const other = { title: 'Other', acceptanceCriteria: ['new'] };
  const users = await parse(plan([story(1, { title: 'Reworded' }), story(2, other), story(3), story(5, other)]));
  expect(summary(carryOver(users, runs, base))).toEqual([
    'S1 Reworded done',
    'S2 Other open',
    'S3 Part 3 open',
    'S5 Other open',
    'S6 Part 5 open',
  ]);
});

test.each([
  ['plan.md', (n, mark) => `- [${mark ? 'x' : ' '}] Part ${n}\n`],
  ['plan.md', (n, mark) => `## Task ${n}: Part ${n}\n- passes: ${mark}\n\n`],
  ['tasks.yaml', (n, mark) => `- title: Part ${n}\n  completed: ${mark}\n`],
])('400 marks are carried over in one edit: %s', async (file, line) => {
  const text = (count, marked) => Array.from({ length: count }, (_, i) => line(i + 1, i < marked)).join('');
  const [users, runs, base] = await Promise.all(
    [text(401, 0), text(400, 400), text(400, 0)].map((one) => parse(one, file)),
  );
  expect(Buffer.from(carryOver(users, runs, base).bytes).toString()).toBe(text(401, 400));
});

test('a story that is carried over keeps all that it says', async () => {
  const says = { engine: 'codex', model: 'large', verify: ['sh a.sh'], allow: ['a.sh'], notes: 'Seen', priority: 7 };
  const added = story(2, { ...says, description: 'Why.', edge_cases: 'An empty cart' });
  const [base, runs, users] = await Promise.all(
    [[story(1)], [story(1), added], [story(1, { title: 'Reworded' })]].map((stories) => parse(plan(stories))),
  );
  const carried = carryOver(users, runs, base);
  expect(carried.stories[1]).toMatchObject({ ...says, description: 'Why.\n\nedge_cases: An empty cart' });
  expect(summary(carryOver(carried, runs, base))).toEqual(['S1 Reworded open', 'S2 Part 2 open']);
});

test('the parts of a split get the fields that Ralph does not know, also when they are carried over', async () => {
  const whole = story(1, { edge_cases: 'An empty cart' });
  const [base, users] = await Promise.all([[whole], [whole, story(2)]].map((stories) => parse(plan(stories))));
  const runs = amendPlan(base, { kind: 'split', story: 'S1', parts: [{ title: 'Left' }, { title: 'Right' }] });
  const saysIt = ({ description = '' }) => description.includes('edge_cases: An empty cart');
  expect(carryOver(users, runs, base).stories.map(saysIt)).toEqual([true, true, false]);
});
