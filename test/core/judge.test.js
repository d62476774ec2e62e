import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lossesBetween } from '../../src/checks/lost-tests.ts';
import { checksWork, judge, newFailures, stillFlaky } from '../../src/core/judge.ts';
import { holds } from './support.js';

const finding = fc.record({
  text: fc.string(),
  consequence: fc.constantFrom('fail', 'review', 'note'),
  requiresReviewer: fc.boolean(),
});

test('auto reviews what is in doubt, and never refuses what only a review could allow', () => {
  holds(fc.array(finding, { maxLength: 3 }), (findings) => {
    const doubts = findings.filter(({ consequence }) => consequence === 'review');
    const isGrave = doubts.some(({ requiresReviewer }) => requiresReviewer);
    const expected = findings.some(({ consequence }) => consequence === 'fail')
      ? ['refuse', 'refuse', 'refuse']
      : ['review', doubts.length > 0 ? 'review' : 'accept', isGrave ? 'refuse' : 'accept'];
    expect(['always', 'auto', 'never'].map((review) => judge(findings, review).kind)).toEqual(expected);
  });
});

test.each([
  [{ status: 'flaky' }, true],
  [{ status: 'fail', tolerated: true }, false],
  [{ status: 'pass', junit: 'a.xml', tests: { passed: 1 } }, true],
  [{ status: 'pass', junit: 'a.xml', tests: { passed: 0 } }, false],
  [{ status: 'pass', junit: 'a.xml' }, false],
])('%j checks the work: %s', (result, expected) => expect(checksWork(result)).toBe(expected));

test('the ratchet objects exactly when a passing test has stopped passing', () => {
  const report = fc.dictionary(
    fc.constantFrom('a', 'b', 'constructor'),
    fc.constantFrom('passed', 'failed', 'skipped'),
  );
  holds(report, report, (before, after) => {
    const passed = Object.keys(before).filter((name) => before[name] === 'passed');
    const broken = newFailures(before, after).filter((name) => passed.includes(name));
    const objections = lossesBetween(before, after).length + broken.length;
    expect(objections > 0).toBe(passed.some((name) => after[name] !== 'passed'));
  });
});

test('a later pass does not clear a flaky gate', () => {
  const run = (...statuses) => statuses.map((status, name) => ({ name, status }));
  expect(stillFlaky(run('flaky', 'flaky', 'pass'), run('pass', 'fail', 'pass'))).toEqual(run('flaky', 'fail', 'pass'));
});
