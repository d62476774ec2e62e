// The ratchet: a test that has passed in a gate's JUnit report must go on running.
import type { GatedInput } from '../core/check.ts';
import type { TestReport } from '../core/gate.ts';
import { listOf, plural } from '../core/text.ts';
import { asFinding } from './weakened-tests.ts';

export function lossesBetween(before: TestReport, after: TestReport): string[] {
  const passed = Object.keys(before).filter((test) => before[test] === 'passed');
  const fates = {
    gone: passed.filter((test) => !Object.hasOwn(after, test)),
    'now skipped': passed.filter((test) => after[test] === 'skipped'),
  };
  return Object.entries(fates).flatMap(([fate, tests]) =>
    tests.length > 0 ? `${plural(tests.length, 'passing test')} ${fate}: ${listOf(tests, 5)}` : [],
  );
}

export const lostTests = async ({ gates, reportsOf }: Pick<GatedInput, 'gates' | 'reportsOf'>) => {
  const findings = gates.map(async (result) => {
    const reports = await reportsOf(result);
    const losses = reports ? lossesBetween(reports.before, reports.after) : [];
    return losses.map((what) => asFinding({ path: result.junit ?? '', what }));
  });
  return (await Promise.all(findings)).flat();
};
