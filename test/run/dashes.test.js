import { expect, test } from 'vitest';
import { withHyphens, withoutCurledQuotes } from '../../src/cli/dashes.ts';
import { createProgram } from '../../src/cli/program.ts';
import { storyNamed } from '../../src/core/amend.ts';

test.each([
  ['loop Tidy —max-iterations 3', 'loop Tidy --max-iterations 3'],
  ['run –max‑iterations=3 -–json —Detach', 'run --max-iterations=3 --json --detach'],
  ['–p shop status', '-p shop status'],
  ['loop Tidy — max-iterations 3', 'loop Tidy --max-iterations 3'],
  ['loop Tidy —no-such-flag', 'loop Tidy --no-such-flag'],
  ['run —verify-command=a–b', 'run --verify-command=a–b'],
  ['loop Tidy — review pages 1–3 well—really'],
  ['loop Tidy --completion-promise —done'],
  ['loop -- —verbose'],
])('%s', (typed, meant = typed) => {
  expect(withHyphens(typed.split(' '), createProgram)).toEqual(meant.split(' '));
});

test.each([
  ['loop Tidy --verify-command “npm run test” up', 'loop|Tidy|--verify-command|npm run test|up'],
  ['run --prd=„my plan.md“ --max-cost ‘5’', 'run|--prd=my plan.md|--max-cost|5'],
  ['loop Say “hello there”', 'loop|Say|“hello|there”'],
  ['run --prd “open', 'run|--prd|“open'],
])('%s', (typed, meant) => {
  expect(withoutCurledQuotes(typed.split(' '), createProgram).join('|')).toBe(meant);
});

test("a story's id may have a phone's dash and quotes", () => {
  expect(storyNamed([{ id: 'US-1' }, { id: 'US-2' }], '“Us–2”').id).toBe('US-2');
});
