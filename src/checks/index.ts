// Every check. A new one is a file of its own, and a line here.
import type { BrowserInput, Check, CheckInput, GatedInput, Guard, ProofInput } from '../core/check.ts';
import { withConsequence } from '../core/finding.ts';
import { addedByAgent } from './added-by-agent.ts';
import type { PushInput } from './allowed.ts';
import { newDependencies } from './dependencies/index.ts';
import { gateChanged } from './gate-changed.ts';
import { leftOut } from './left-out.ts';
import { lintSettings } from './lint-settings.ts';
import { lostTests } from './lost-tests.ts';
import { needsIgnoredFiles } from './needs-ignored-files.ts';
import { notCommittable } from './not-committable.ts';
import { protectedPaths } from './protected-paths.ts';
import { secrets } from './secrets.ts';
import { suppressions } from './suppressions.ts';
import { thinEvidence } from './thin-evidence.ts';
import { tooLarge } from './too-large.ts';
import { weakenedTests } from './weakened-tests.ts';

export { listGateFiles } from './gate-files.ts';
export { lostTests };

const GUARDS: Guard[] = [protectedPaths, gateChanged, notCommittable, secrets, tooLarge];
const CHECKS: Check[] = [
  thinEvidence,
  weakenedTests,
  lostTests,
  suppressions,
  lintSettings,
  leftOut,
  needsIgnoredFiles,
  newDependencies,
  addedByAgent,
];

/** Where two guards want the same file put back, the first one has its way. */
export async function runGuards(input: CheckInput) {
  const findings = (await Promise.all(GUARDS.map((guard) => guard(input)))).flat();
  const first = new Map(findings.toReversed().map((finding) => [finding.repair?.path, finding]));
  return findings.filter((finding) => !finding.repair || first.get(finding.repair.path) === finding);
}

/** The files that may not go to a remote, even as unfinished work. */
export const unpushable = async (input: PushInput): Promise<string[]> =>
  withConsequence([...(await secrets(input)), ...(await tooLarge(input))], 'fail').flatMap(({ path }) => path ?? []);

export const runChecks = async (input: GatedInput) => (await Promise.all(CHECKS.map((check) => check(input)))).flat();

/** It runs once the checks have let the work through, as it costs the most. */
export const prove = async (input: ProofInput) => (await import('./proof/index.ts')).prove(input);

export const checkInBrowser = async (input: BrowserInput) => (await import('./browser/index.ts')).checkInBrowser(input);
export const tryApp = async (input: Pick<BrowserInput, 'app' | 'withCopy'>, commit: string) =>
  (await import('./browser/index.ts')).tryApp(input, commit);
