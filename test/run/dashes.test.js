import { expect, test } from 'vitest';
import { withHyphens } from '../../src/cli/dashes.ts';
import { createProgram } from '../../src/cli/program.ts';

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
