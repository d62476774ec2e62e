import { formatDuration } from './duration.ts';
import { adviceOf, describeFinding, type Finding, withConsequence } from './finding.ts';
import { type GateResult, isGreen, type TestReport } from './gate.ts';
import type { Evidence, Failure } from './outcome.ts';
import type { Settings } from './settings.ts';
import { clip, listOf, oneLine } from './text.ts';

export function gateFailure(result: GateResult): Failure {
  const { name, command, junit, status, exitCode, ms, output } = result;
  const how = status === 'timeout' ? `timed out after ${formatDuration(ms)}` : `failed (exit ${exitCode ?? 'unknown'})`;
  return {
    cause: 'gate',
    reason: `the ${name} gate ${how}: ${clip(oneLine(command), 120)}`,
    detail: output,
    gate: { name, command, junit },
  };
}

/** A green gate speaks for the work, unless it ran no tests. One that promises a report has to show in it that one ran. */
export const checksWork = (result: GateResult): boolean =>
  isGreen(result) &&
  !result.isNew &&
  (result.junit === undefined ? !result.ranNoTests : (result.tests?.passed ?? 0) > 0);

/** A gate that was flaky on this work stays on record as flaky, however it does later. */
export function stillFlaky(earlier: readonly GateResult[], later: readonly GateResult[]): GateResult[] {
  const flaky = earlier.filter(({ status }) => status === 'flaky').map(({ name }) => name);
  return later.map((one) => (one.status === 'pass' && flaky.includes(one.name) ? { ...one, status: 'flaky' } : one));
}

export const needVerdict = (findings: readonly Finding[]): Finding[] =>
  withConsequence(findings, 'review').filter(({ landsWithoutVerdict }) => !landsWithoutVerdict);

/** It landed on nothing but the agent's word. */
export const isUnproven = ({ findings, review }: Evidence): boolean => !review && needVerdict(findings).length > 0;

/** Tests that fail now and did not before. */
export const newFailures = (before: TestReport, after: TestReport): string[] =>
  Object.keys(after).filter((test) => after[test] === 'failed' && before[test] !== 'failed');

export const textsOf = (findings: readonly Finding[]) =>
  listOf([...new Set(findings.map(({ text }) => text))], 5, '; ');

/** How the attempt fails, where any of these findings says that it does. */
export function failureOf(findings: readonly Finding[]): Failure | undefined {
  const failing = withConsequence(findings, 'fail');
  if (failing.length === 0) return undefined;
  const paths = failing.flatMap(({ isAllowable, path }) => (isAllowable && path ? path : []));
  const allowable = paths.length > 0 ? [...new Set(paths)] : undefined;
  return { cause: 'guard', reason: textsOf(failing), detail: adviceOf(failing) || undefined, allowable };
}

export type Judgement = { kind: 'accept' } | { kind: 'review' } | { kind: 'refuse'; failure: Failure };

/** What to do with work whose gates let it through. */
export function judge(findings: readonly Finding[], review: Settings['review']): Judgement {
  const [failure, doubts] = [failureOf(findings), withConsequence(findings, 'review')];
  if (failure) return { kind: 'refuse', failure };
  if (review === 'always' || (review === 'auto' && doubts.length > 0)) return { kind: 'review' };
  const grave = doubts.filter(({ requiresReviewer }) => requiresReviewer);
  if (grave.length === 0) return { kind: 'accept' };
  const reason = `${textsOf(grave)}. That needs a review; allow one with --review auto`;
  return { kind: 'refuse', failure: { cause: 'guard', reason, detail: grave.map(describeFinding).join('\n') } };
}
