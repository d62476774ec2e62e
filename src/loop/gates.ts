import { type Gate, type GateResult, isGreen, type Weakening } from '../core/gate.ts';
import type { Context } from '../core/job.ts';
import { gateFailure, lostTests, newFailures } from '../core/judge.ts';
import type { Failure } from '../core/outcome.ts';
import { listOf, plural } from '../core/text.ts';
import type { Services } from './ports.ts';

export interface GateRun {
  services: Services;
  job: Context & { story?: string };
  signal: AbortSignal;
}

export interface Gated {
  results: GateResult[];
  failure?: Failure;
  /** Tests that used to pass, and no longer ran. */
  lost: Weakening[];
}

/** Not the story's own check, even where that has the same command. */
const isShared = ({ job }: GateRun, gate: Gate) => job.gates.includes(gate);

const mayBeRed = (run: GateRun, gate: Gate) =>
  run.job.settings.allowRed && isShared(run, gate) && !run.job.green.includes(gate.command);

/** A failure is given a second chance, except where it is what is expected. */
export async function runGate(run: GateRun, gate: Gate): Promise<GateResult> {
  const { services, job, signal } = run;
  const log = services.logFile(`${job.sequence}-${job.story ?? 'start'}-${gate.name}`);
  const once = () => services.runGate(gate, job, { log, signal });
  services.emit({ type: 'gate-started', story: job.story, gate, log });
  const first = await once();
  if (first.status !== 'fail' || signal.aborted || job.settings.source === 'prompt') return first;
  if (mayBeRed(run, gate) && (await compareWithBaseline(run, first)).broken.length === 0) return first;
  const second = await once();
  return second.status === 'pass' ? { ...second, status: 'flaky' } : second;
}

export function announce({ services, job, signal }: GateRun, result: GateResult, tree?: string): void {
  if (signal.aborted) return;
  if (tree && isGreen(result)) services.passes.set(result.command, { tree, result });
  else services.passes.delete(result.command);
  services.emit({ type: 'gate-ended', story: job.story, result });
}

/** Runs the gates in order, up to the first one that blocks. One that has just passed on this tree is not run again. */
export async function runGates(run: GateRun, gates: readonly Gate[]): Promise<Gated> {
  const { services, job } = run;
  const { tree } = services.workspace(job.slot).work;
  const gated: Gated = { results: [], lost: [] };
  for (const gate of gates) {
    // A loop may be waiting for something outside the tree, such as a server.
    const known = job.settings.source === 'prompt' ? undefined : services.passes.get(gate.command);
    const result = known?.tree === tree ? { ...known.result, name: gate.name } : await runGate(run, gate);
    const { broken, lost } = await compareWithBaseline(run, result);
    if (!isGreen(result) && mayBeRed(run, gate) && broken.length === 0) result.tolerated = true;
    if (known?.tree !== tree) announce(run, result, tree);
    gated.results.push(result);
    gated.lost.push(...lost);
    if (!isGreen(result) && !result.tolerated) return { ...gated, failure: failureOf(run, gate, result, broken) };
  }
  return gated;
}

/** Only a gate that every story has to pass can be to blame instead of this story, so only that is named as `gate`. */
function failureOf(run: GateRun, gate: Gate, result: GateResult, broken: string[]): Failure {
  const failure = gateFailure(result);
  if (!mayBeRed(run, gate)) return isShared(run, gate) ? failure : { ...failure, gate: undefined };
  const reason = `${plural(broken.length, 'new failure')} in the ${gate.name} gate: ${listOf(broken, 5)}`;
  return { ...failure, reason, gate: undefined };
}

async function compareWithBaseline({ services, job }: GateRun, result: GateResult) {
  const key = job.baselines[result.name];
  const before = result.junit && key ? await services.readReport(key) : undefined;
  if (!before || !result.junit) return { broken: [], lost: [] };
  // Without a report, no test is known to have run.
  const after = (result.tests && (await services.readReport(result.tests.report))) ?? {};
  return { broken: newFailures(before, after), lost: lostTests(result.junit, before, after) };
}
