import { expect, test } from 'vitest';
import { readdress } from '../../src/core/control.ts';
import { digestOf, newIds } from '../../src/core/identity.ts';

/** `S1:Title:criterion`, or a title alone for a story whose id is its position. */
const stories = (list) =>
  list.split(', ').map((text, at) => {
    const [id, title, ...criteria] = text.includes(':') ? text.split(':') : [`${at + 1}`, text];
    return { id, title, digest: digestOf({ criteria }) };
  });

test.each([
  ['a shift', 'Log in, Pay', 'Sign up, Log in, Pay', '2 3'],
  ['twins that shift', 'Pay, Test, Test', 'Sign up, Pay, Test, Test', '2 3 4'],
  ['a new id', 'A:Log in, B:Pay', 'B:Log in, C:Pay', 'B C'],
  ['new criteria', 'A:Log in:x', 'A:Log in:y', 'A'],
  ['new titles over the same text', 'A:Log in:x, B:Pay:y', 'A:Enter:x, B:Buy:y', 'A B'],
  ['a new title and place', '1:Log in:x, 2:Pay:y', '1:Ship:z, 2:Enter:x', '2 -'],
  ['a new title under the same id', 'A:Log in, B:Pay', 'A:Enter, B:Pay', 'A B'],
  ['a reworded title and new criteria', 'A:Log in:x, B:Pay', 'A:Log in by mail:y, B:Pay', 'A B'],
  ['other work under the same id', 'A:Log in:x, B:Pay', 'A:Ship:y, B:Pay', '- B'],
  ['a reworded line that shifts', 'Pay, Log in, Ship', 'Browse, Pay, Log in by mail, Ship', '2 3 4'],
  ['a replaced line', 'Pay, Log in, Ship', 'Pay, Browse, Ship', '1 - 3'],
  ['a split', 'Pay, Log in, Ship', 'Pay, Log in form, Log in route, Ship', '1 - 4'],
  ['the only story, reworded', 'Log in', 'Log in by mail', '1'],
  ['the only story, replaced', 'A:Add a login page', 'A:Add a payment page', '-'],
  ['a new plan', 'A:Add login, B:Add logout', 'A:Add search, B:Add export', '- -'],
  ['a new plan with the usual criteria', 'A:Log in:Tests pass', 'A:Pay:Tests pass', '-'],
  ['a new plan with shared criteria', 'A:Log in:x, B:Pay:x', 'A:Search:x, B:Export:x', '- -'],
  ['a new plan with one old title', 'A:Log in, B:Pay, C:Docs:x', 'A:Search, B:Export, C:Docs:y', '- - -'],
])('%s', (_, before, after, expected) => {
  const ids = newIds(stories(before), stories(after));
  expect(stories(before).map(({ id }) => ids.get(id) ?? '-')).toEqual(expected.split(' '));
});

test('records from before digests are known by their titles', () => {
  const old = [{ id: 'A', title: 'Log in' }];
  expect(newIds(old, stories('A:Pay:x, B:Log in:y')).get('A')).toBe('B');
});

test('the dependencies in a request move with their stories', () => {
  const ids = newIds(stories('Pay, Ship'), stories('Browse, Search, Pay, Ship'));
  const parts = [
    { title: 'Pack', dependsOn: ['1'] },
    { title: 'Send', dependsOn: ['2'] },
  ];
  expect(readdress({ kind: 'split', story: '2', parts }, ids)).toMatchObject({
    story: '4',
    parts: [{ dependsOn: ['3'] }, { dependsOn: ['4'] }],
  });
  expect(readdress({ kind: 'add', story: { title: 'More', dependsOn: ['2'] } }, ids).story.dependsOn).toEqual(['4']);
});
