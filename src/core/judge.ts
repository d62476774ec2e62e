import { formatDuration } from './duration.ts';
import { type GateResult, isGreen, type TestReport, type Weakening } from './gate.ts';
import type { Doubt, Evidence, Failure } from './outcome.ts';
import { clip, listOf, oneLine, plural } from './text.ts';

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

/** A green gate speaks for the work. One that promises a report has to show in it that a test ran. */
export const vouches = (result: GateResult): boolean =>
  isGreen(result) && (result.junit === undefined || (result.tests?.passed ?? 0) > 0);

/** A gate that was flaky on this work stays on record as flaky, however it does later. */
export function stillFlaky(earlier: readonly GateResult[], later: readonly GateResult[]): GateResult[] {
  const flaky = earlier.filter(({ status }) => status === 'flaky').map(({ name }) => name);
  return later.map((one) => (one.status === 'pass' && flaky.includes(one.name) ? { ...one, status: 'flaky' } : one));
}

/** It landed on nothing but the agent's word. */
export const isUnproven = ({ doubts, review }: Evidence): boolean => doubts.length > 0 && !review;

export const DOUBTS: Record<Doubt, string> = {
  'no-gate': 'no gate vouched for it',
  'no-change': 'it changed nothing',
  'tests-weakened': 'existing tests were weakened',
  'gate-changed': 'it changed a gate that had never passed',
  'files-ignored': 'git ignores some of its files',
  'story-unnamed': 'the agent did not say which story it chose',
};

/** Tests that fail now and did not before. */
export const newFailures = (before: TestReport, after: TestReport): string[] =>
  Object.keys(after).filter((test) => after[test] === 'failed' && before[test] !== 'failed');

/** The ratchet: a test that has passed must go on running. */
export function lostTests(path: string, before: TestReport, after: TestReport): Weakening[] {
  const passed = Object.keys(before).filter((test) => before[test] === 'passed');
  const gone = passed.filter((test) => !Object.hasOwn(after, test));
  const skipped = passed.filter((test) => after[test] === 'skipped');
  const describe = (tests: string[], fate: string): Weakening[] =>
    tests.length > 0 ? [{ path, what: `${plural(tests.length, 'passing test')} ${fate}: ${listOf(tests, 5)}` }] : [];
  return [...describe(gone, 'gone'), ...describe(skipped, 'now skipped')];
}

export type Judgement = { kind: 'accept' } | { kind: 'review' } | { kind: 'refuse'; failure: Failure };

/** What to do with work whose gates let it through. */
export function judge({ doubts, weakened, gateFiles }: Evidence, review: 'auto' | 'always' | 'never'): Judgement {
  if (review === 'always' || (review === 'auto' && doubts.length > 0)) return { kind: 'review' };
  const refuse = (what: string, detail?: string): Judgement => ({
    kind: 'refuse',
    failure: { cause: 'guard', reason: `${what}, which needs a review; allow one with --review auto`, detail },
  });
  if (doubts.includes('tests-weakened')) {
    const detail = weakened.map(({ path, what }) => `${path}: ${what}`).join('\n');
    return refuse(`it weakened tests in ${listOf([...new Set(weakened.map(({ path }) => path))], 3)}`, detail);
  }
  if (doubts.includes('gate-changed')) return refuse(`it changed the gate file ${listOf(gateFiles, 3)}`);
  return { kind: 'accept' };
}
