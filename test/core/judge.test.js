import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DOUBTS, judge, lostTests, newFailures, stillFlaky, vouches } from '../../src/core/judge.ts';
import { holds } from './support.js';

const judged = (doubts, review) => judge({ doubts, weakened: [], gateFiles: [] }, review).kind;

test('auto reviews what is in doubt, and never refuses what only a review could allow', () => {
  holds(fc.subarray(Object.keys(DOUBTS)), (doubts) => {
    const isGrave = doubts.includes('tests-weakened') || doubts.includes('gate-changed');
    expect(judged(doubts, 'always')).toBe('review');
    expect(judged(doubts, 'auto')).toBe(doubts.length > 0 ? 'review' : 'accept');
    expect(judged(doubts, 'never')).toBe(isGrave ? 'refuse' : 'accept');
  });
});

test.each([
  [{ status: 'flaky' }, true],
  [{ status: 'fail', tolerated: true }, false],
  [{ status: 'pass', junit: 'a.xml', tests: { passed: 1 } }, true],
  [{ status: 'pass', junit: 'a.xml', tests: { passed: 0 } }, false],
  [{ status: 'pass', junit: 'a.xml' }, false],
])('%j vouches: %s', (result, expected) => expect(vouches(result)).toBe(expected));

test('the ratchet objects exactly when a passing test has stopped passing', () => {
  const report = fc.dictionary(
    fc.constantFrom('a', 'b', 'constructor'),
    fc.constantFrom('passed', 'failed', 'skipped'),
  );
  holds(report, report, (before, after) => {
    const passed = Object.keys(before).filter((name) => before[name] === 'passed');
    const broken = newFailures(before, after).filter((name) => passed.includes(name));
    const objections = lostTests('a.xml', before, after).length + broken.length;
    expect(objections > 0).toBe(passed.some((name) => after[name] !== 'passed'));
  });
});

test('a later pass does not clear a flaky gate', () => {
  const run = (...statuses) => statuses.map((status, name) => ({ name, status }));
  expect(stillFlaky(run('flaky', 'flaky', 'pass'), run('pass', 'fail', 'pass'))).toEqual(run('flaky', 'fail', 'pass'));
});
