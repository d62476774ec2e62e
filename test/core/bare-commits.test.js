import { expect, test } from 'vitest';
import { landingsIn, ownersOf, revertedIn } from '../../src/core/landings.ts';

const commit = (name, subject, rest) => ({ commit: name, subject, message: `${subject}\n\n${rest}\n` });
const landed = [
  commit('cart', 'feat: Add cart', 'Ralph-Story: 1'),
  commit('view', 'feat: Add cart view', 'Ralph-Story: 2'),
  commit('fix', 'feat: Add cart', 'Ralph-Story: 1'),
];

test.each([
  ['Revert "feat: Add cart"', 'Ralph-Rejected: 1', ['cart', 'fix']],
  ['revert: add cart', 'Ralph-Rejected: 2', ['cart', 'fix']],
  ['revert: add cart view', 'This reverts commit 0123456789ab.\n\nRalph-Rejected: 2', ['view']],
  ['SHOP-1 Revert Add cart v', 'Ralph-Rejected: 2', ['view']],
  ['Revert "feat: Add cart"', 'Only its colours', []],
])('without a hash that still holds, %j with %j takes back %j', (subject, rest, reverted) => {
  const again = commit('again', 'feat: Add cart', 'Ralph-Story: 1');
  expect([...revertedIn([...landed, commit('revert', subject, rest), again])]).toEqual(reverted);
});

test.each([
  ['feat: add cart view', '1', 'Add cart view.'],
  ['SHOP-1 Add cart', '1', 'Add cart'],
  ['feat: export every order of the last', '3', 'Export every order of the last year as CSV'],
  ['feat: remove the banner', '1', undefined],
])('in a fresh clone, a commit with only the subject %j and the id %s belongs to %j', (subject, id, title) => {
  const titles = ['Add cart', 'Add cart view.', 'Export every order of the last year as CSV'];
  const stories = titles.map((one, at) => ({ id: `${at + 1}`, title: one, state: title ? 'done' : 'open' }));
  const [landing] = landingsIn([commit('a', subject, `Ralph-Story: ${id}`)]);
  expect(ownersOf([landing], [{ key: 'k', file: 'PRD.md', stories }], []).get(landing)?.title).toBe(title);
});
