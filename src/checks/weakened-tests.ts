// Existing tests that prove less than they did.
import { setImmediate as yieldToSignals } from 'node:timers/promises';
import type { Check } from '../core/check.ts';
import type { Finding } from '../core/finding.ts';
import type { FileEdit, Weakening } from '../core/gate.ts';
import { traceGate } from '../gates/trace/index.ts';
import { commandsOf } from './gate-files.ts';
import { findWeakenings, isTestPath } from './weakening/find.ts';

export const asFinding = ({ what, ...place }: Weakening): Finding => ({
  ...place,
  kind: 'tests-weakened',
  consequence: 'review',
  requiresReviewer: true,
  risk: 'high',
  text: `tests changed: ${place.path}: ${what}`,
  advice: 'Some tests now prove less. Pass that only where the story calls for it.',
});

export const weakenedTests: Check = async (input) => {
  const { base, work, paths, job } = input;
  // What a gate hands to a test runner is a test, whatever it is called.
  const globs = [...job.settings.testGlobs, ...commandsOf(input).flatMap((command) => traceGate(command, base).tests)];
  const edits: FileEdit[] = [];
  for (const path of paths.filter((one) => isTestPath(one, globs))) {
    edits.push({ path, before: base.read(path), after: work.read(path) });
    await yieldToSignals();
  }
  return edits.length > 0 ? (await findWeakenings(edits, globs, await base.paths())).map(asFinding) : [];
};
