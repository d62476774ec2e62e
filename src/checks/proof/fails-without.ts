// Step 1: which of the evidence fails with the source changes taken out.
import type { Gate, GateResult } from '../../core/gate.ts';
import type { Changes } from './changes.ts';
import type { Evidence, Run } from './evidence.ts';
import type { Suite } from './suite.ts';

export interface Failures {
  /** How the work's own tests fail. */
  ofTests?: GateResult;
  /** The story's commands that pass with the work and fail without it. */
  verified: Gate[];
  /** Those of them that are green with probes. */
  runs: Run[];
}

const patienceFor = (run: Run | undefined) => run && 3 * run.ms + 10_000;

export async function failuresWithout(
  evidence: Evidence,
  { sources, testFiles }: Changes,
  suite: Suite,
  gates: readonly Gate[],
): Promise<Failures> {
  async function takenOut(run: Omit<Run, 'ran' | 'ms'>, timeoutMs: number | undefined) {
    const { red } = await evidence.try({ ...run, timeoutMs }, (edits) => {
      for (const source of sources) edits.set(source.path, source.without);
    });
    return red;
  }

  const failures: Failures = { verified: [], runs: [] };
  const ofOwn = () => suite.own && takenOut(suite.own, patienceFor(suite.own));
  if (testFiles.length > 0 && suite.hasRunChangedTest)
    failures.ofTests = (await ofOwn()) ?? ((await suite.addFedTests()) ? await ofOwn() : undefined);
  for (const gate of gates.filter(({ ofStory }) => ofStory)) {
    const run = await evidence.probe([gate], {});
    if (!run && (await evidence.try({ commands: [gate] })).red) continue;
    if (!(await takenOut({ commands: [gate] }, patienceFor(run)))) continue;
    failures.verified.push(gate);
    if (run) failures.runs.push(run);
  }
  return failures;
}

export function whyNothingFails({ testFiles }: Changes, suite: Suite, gates: readonly Gate[]): string {
  if (suite.own && testFiles.length > 0)
    return suite.hasRunChangedTest ? 'its tests pass without the work' : 'its tests do not run under any gate';
  return gates.some(({ ofStory }) => ofStory)
    ? 'no test comes with the work, and its verify command passes without it'
    : 'no gate runs tests';
}
