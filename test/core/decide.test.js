import { expect, test } from 'vitest';
import { decide } from '../../src/core/decide.ts';
import { apply, initialState } from '../../src/core/fold.ts';
import { knownCost } from '../../src/core/views.ts';
import { FAILED, GATE, outline, START, simulate, startOf, VERIFIED } from './simulation.js';

const named = (...ids) => ids.map((id) => outline(id));
const order = ({ jobs }) => jobs.map(({ story }) => story).join('');

test('stories go by dependencies, then priority, then file order', async () => {
  const stories = [...named('A', 'B'), outline('C', { priority: 1, dependsOn: ['B'] }), outline('D', { priority: 2 })];
  expect(order(await simulate({ stories }))).toBe('DABC');
});

test('a blocked story holds up only those that depend on it', async () => {
  const stories = [outline('A'), outline('B', { dependsOn: ['A'] }), outline('C')];
  const run = await simulate({ stories, attempt: ({ story }) => (story === 'A' ? FAILED : VERIFIED) });
  expect([order(run), run.ending.message]).toEqual(['AAAC', 'Blocked: A. Waiting behind: B.']);
});

test('three stories in a row that use up their attempts stop the run', async () => {
  const run = await simulate({ stories: named('A', 'B', 'C', 'D'), attempt: () => FAILED, maxAttempts: 1 });
  expect([order(run), run.ending.reason]).toEqual(['ABC', 'stalled']);
});

test('a gate that is red without the work stops the run, and the story stays open', async () => {
  const shelve = () => ({ brokenGate: GATE });
  const run = await simulate({ stories: named('A', 'B'), attempt: () => FAILED, shelve });
  expect([order(run), run.ending.reason, run.state.stories[0].blocked]).toEqual(['AAA', 'red-gate', undefined]);
  expect(run.ending.next).toContain('--allow-red');
});

test('the deadline lets the current iteration land', async () => {
  const { ending, state } = await simulate({ stories: named('A', 'B'), deadline: START + 500 });
  expect([ending.reason, state.stories.map((story) => story.state)]).toEqual(['deadline', ['done', 'open']]);
});

test('a cost that no engine reported is unknown', async () => {
  expect(knownCost((await simulate({})).state)).toBeNull();
});

test('a story that the user adds raises the default cap', async () => {
  const controls = [[500, { kind: 'add', story: { title: 'More' } }]];
  const run = await simulate({ controls, maxAttempts: 1 });
  expect([order(run), run.ending.exitCode]).toEqual(['AN1', 0]);
});

test('continue takes back a stop that has not yet happened', async () => {
  const controls = [
    [100, { kind: 'stop' }],
    [200, { kind: 'continue' }],
  ];
  expect(order(await simulate({ stories: named('A', 'B'), controls }))).toBe('AB');
});

test('a story that is skipped while it waits for the lander does not land', async () => {
  const controls = [[1100, { kind: 'skip', story: 'B' }]];
  const { state } = await simulate({ stories: named('A', 'B'), slots: 2, controls });
  expect(state.stories.map((story) => story.state)).toEqual(['done', 'open']);
});

test.for([
  ['no stories', []],
  ['wait for each other', [outline('A', { dependsOn: ['B'] }), outline('B', { dependsOn: ['A'] })]],
])('a plan that is edited to have "%s" ends the run with that', ([words, stories]) => {
  const state = initialState(startOf());
  apply(state, { type: 'plan-changed', stories, by: 'user', at: START });
  expect(decide(state, START).ending).toMatchObject({ exitCode: 1, message: expect.stringContaining(words) });
});
