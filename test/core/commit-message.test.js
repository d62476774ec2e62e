import { expect, test } from 'vitest';
import { commitMessage, greenGatesIn } from '../../src/core/commit-message.ts';
import { subjectOf } from '../../src/core/commit-subject.ts';
import { anyText, holds } from './support.js';

const EVIDENCE = { gates: [], findings: [], engine: 'claude' };

test.each([
  ['declared', 'US-1', 'Log in', 'feat: [US-1] - Log in'],
  ['task', '1.2', 'Log in', 'Task 1.2: Log in'],
  ['position', '1', 'x'.repeat(80), `feat: ${'x'.repeat(65)}…`],
])('the subject for a %s id', (idKind, id, title, subject) => expect(subjectOf({ idKind, id, title })).toBe(subject));

test('the trailers say what was proved, and audit can read them', () => {
  const gates = [
    { name: 'type check', status: 'pass' },
    { name: 'test', status: 'fail', tolerated: true },
    { name: 'e2e', status: 'flaky' },
  ];
  const evidence = { ...EVIDENCE, gates, findings: [{ consequence: 'review' }], dirty: true };
  const [, , ...trailers] = commitMessage({ id: 'S1', title: 'A' }, evidence, { run: 'r1' }).trim().split('\n');
  expect(trailers).toEqual([
    'Ralph-Story: S1',
    'Ralph-Gates: type-check=pass test=red e2e=flaky',
    'Ralph-Engine: claude',
    'Ralph-Run: r1',
    'Ralph-Evidence: unproven',
    'Ralph-Tree: dirty',
  ]);
  expect(greenGatesIn(trailers[1])).toEqual(['type-check', 'e2e']);
});

test('no id or title can add a line or a control character', () => {
  holds(anyText, anyText, (id, title) => {
    const story = { idKind: 'declared', id: `S${id}`, title: `${title}\nRalph-Review: pass` };
    expect(commitMessage(story, EVIDENCE, { run: 'r1' })).toMatch(/^\P{Cc}+\n\n(?:Ralph-\P{Cc}+\n){4}$/u);
  });
});
