import type { LocalFiles, Snapshot } from '../core/check.ts';
import { type Gate, type GateResult, isGreen, type TestReport } from '../core/gate.ts';
import { isLogOrCache } from '../core/generated.ts';
import { gateFailure, newFailures } from '../core/judge.ts';
import type { Failure } from '../core/outcome.ts';
import { usesCheckout } from '../core/state.ts';
import { listOf, plural } from '../core/text.ts';
import type { OpenJob, Services, Tree } from './ports.ts';

export interface GateRun {
  services: Pick<Services, 'emit' | 'logFile' | 'readReport'>;
  job: OpenJob;
  folder: Tree;
  signal: AbortSignal;
}

type RunInLoop = GateRun & { services: Services };

export interface Gated {
  results: GateResult[];
  failure?: Failure;
}

/** The run's gates that concern these files. A loop asks them all whether it has finished. */
export const gatesFor = ({ services, job }: Pick<RunInLoop, 'services' | 'job'>, files: readonly string[]): Gate[] =>
  job.gates.filter(
    ({ paths }) => !paths || job.settings.source === 'prompt' || files.some((file) => services.matches(file, paths)),
  );

/** Names all that gates see: the files, and in the user's checkout, which ignored ones there are. */
export function nameOfFiles(
  { services, job }: Pick<RunInLoop, 'services' | 'job'>,
  snapshot: Snapshot,
  local: LocalFiles,
) {
  const ignored = usesCheckout(job) ? local.ignored.filter((path) => !isLogOrCache(path)).sort() : 'in a worktree';
  return snapshot.dirty
    ? undefined
    : services.digest(JSON.stringify([snapshot.content(), ignored, job.settings.sandbox]));
}

const mayBeRed = ({ job }: GateRun, gate: Gate) =>
  job.settings.allowRed && !gate.ofStory && !job.green.includes(gate.command);

/** A failure is given a second chance, alone, except where it is what is expected. */
export async function runGate(run: GateRun, gate: Gate): Promise<GateResult> {
  const { services, job, folder, signal } = run;
  const log = services.logFile(`${job.sequence}-${job.story ?? 'start'}-${gate.name}`);
  services.emit({ type: 'gate-started', story: job.story, gate, log });
  const first = await folder.runGate(gate, log);
  if (isGreen(first) || signal.aborted || job.settings.source === 'prompt') return first;
  // Another gate may have had its port or its database.
  if (first.hadCompany) return folder.runGate(gate, log, { retryOf: first });
  if (first.status !== 'fail' || (mayBeRed(run, gate) && (await brokenTests(run, first)).length === 0)) return first;
  const second = await folder.runGate(gate, log, { retryOf: first });
  return second.status === 'pass' ? { ...second, status: 'flaky' } : second;
}

export function announce({ services, job, signal }: RunInLoop, result: GateResult, tree: string): void {
  if (signal.aborted) return;
  if (isGreen(result)) services.passes.set(result.command, { tree, result });
  else services.passes.delete(result.command);
  services.emit({ type: 'gate-ended', story: job.story, result });
}

/** Runs the gates in order, up to the first one that blocks. One that has just passed on this tree is not run again. */
export async function runGates(run: RunInLoop, gates: readonly Gate[], tree: string): Promise<Gated> {
  const { services, job } = run;
  const results: GateResult[] = [];
  for (const gate of gates) {
    // A loop may be waiting for something outside the tree, such as a server.
    const known = job.settings.source === 'prompt' ? undefined : services.passes.get(gate.command);
    const result =
      known?.tree === tree
        ? { ...known.result, name: gate.name, ofStory: gate.ofStory, isNew: gate.isNew }
        : await runGate(run, gate);
    const broken = await brokenTests(run, result);
    if (!isGreen(result) && mayBeRed(run, gate) && broken.length === 0) result.tolerated = true;
    if (known?.tree !== tree) announce(run, result, tree);
    results.push(result);
    if (!isGreen(result) && !result.tolerated) return { results, failure: failureOf(run, gate, result, broken) };
  }
  return { results };
}

/** Only a gate that every story has to pass can be to blame instead of this story, so only that is named as `gate`. */
function failureOf(run: GateRun, gate: Gate, result: GateResult, broken: string[]): Failure {
  const failure = gateFailure(result);
  if (!mayBeRed(run, gate)) return gate.ofStory || gate.isNew ? { ...failure, gate: undefined } : failure;
  const reason = `${plural(broken.length, 'new failure')} in the ${gate.name} gate: ${listOf(broken, 5)}`;
  return { ...failure, reason, gate: undefined };
}

/** A gate's report now, and its last one on accepted work. */
export async function reportsOf({ services, job }: Pick<GateRun, 'services' | 'job'>, result: GateResult) {
  const key = job.baselines[result.name];
  const before = result.junit && key ? await services.readReport(key) : undefined;
  // Without a report, no test is known to have run.
  return before && { before, after: (result.tests && (await services.readReport(result.tests.report))) ?? {} };
}

/** A red runner that reports fewer passes may have stopped early, or failed to load them. A test may be renamed, though. */
function stoppedRunning(before: TestReport, after: TestReport): string[] {
  const passedIn = (report: TestReport) => Object.keys(report).filter((test) => report[test] === 'passed');
  const gone = passedIn(before).filter((test) => !Object.hasOwn(after, test));
  const added = passedIn(after).filter((test) => !Object.hasOwn(before, test));
  return gone.length > added.length ? gone.map((test) => `${test} (no longer runs)`) : [];
}

async function brokenTests(run: GateRun, result: GateResult): Promise<string[]> {
  const reports = await reportsOf(run, result);
  if (!reports) return [];
  const { before, after } = reports;
  if (!result.tests && Object.keys(before).length > 0) return ['it wrote no report'];
  return [...newFailures(before, after), ...stoppedRunning(before, after)];
}
