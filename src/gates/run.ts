import type { Gate, GateResult, TestReport } from '../core/gate.ts';
import { clipMiddle, printable } from '../core/text.ts';
import { Excerpt } from '../sys/output.ts';
import { findSecrets } from '../sys/secrets/known.ts';
import { mask } from '../sys/secrets/mask.ts';
import { type Confinement, type Exit, supervise } from '../sys/supervise.ts';
import { ErrorsOutsideTests } from './errors-outside-tests.ts';
import { countOutcomes } from './junit.ts';
import { ranNoTests } from './no-tests.ts';
import { expectReport } from './reports.ts';

interface RunGateOptions {
  cwd: string;
  /** Added to Ralph's own environment. */
  env: Record<string, string>;
  timeoutMs: number;
  logFile?: string;
  sandbox?: Confinement;
  /** Ends the gate, which then counts as failed. */
  signal?: AbortSignal;
}

const MAX_OUTPUT = 6000;
/** Colours and progress bars can be most of the bytes, so more is kept than will be shown. */
const KEPT_BYTES = 64 * 1024;

function describeFailure(output: string, { signal, startError }: Exit): string {
  // A progress bar redraws its line; only the last drawing was left on the screen.
  const lines = output.split(/\r*\n/).map((line) => line.slice(line.trimEnd().lastIndexOf('\r') + 1));
  const cause = startError ? `The gate could not start: ${startError}` : signal && `The gate was ended by ${signal}.`;
  return clipMiddle(printable([lines.join('\n').trimEnd(), cause].filter(Boolean).join('\n')), MAX_OUTPUT);
}

/** A test may be named after its data. One pass over all names is far quicker than one for each. */
function maskNames(report: TestReport): TestReport {
  if (findSecrets(Object.keys(report).join('\n')).length === 0) return report;
  return Object.fromEntries(Object.entries(report).map(([test, outcome]) => [mask(test), outcome]));
}

/** Runs a gate once. `report` is present when this very run wrote the gate's JUnit report. */
export async function runGate(
  gate: Gate,
  { cwd, env, timeoutMs, logFile, sandbox, signal }: RunGateOptions,
): Promise<{ result: GateResult; report?: TestReport }> {
  if (signal?.aborted) return { result: { ...gate, status: 'fail', ms: 0, output: 'The gate was not started.' } };
  const readReport = gate.junit ? expectReport(cwd, gate.junit, gate.command) : undefined;
  const excerpt = new Excerpt(KEPT_BYTES);
  const outside = gate.junit ? new ErrorsOutsideTests() : undefined;
  function collect(chunk: Buffer) {
    excerpt.push(chunk);
    outside?.push(chunk);
  }
  const started = performance.now();
  const exit = await supervise({
    command: 'sh',
    args: ['-c', gate.command],
    cwd,
    // Test runners run once instead of watching when CI is set.
    env: { CI: process.env.CI ?? 'true', ...env },
    logFile,
    sandbox,
    timeoutMs,
    signal,
    onOutput: collect,
  }).done;

  // A runner that is told to stop may well exit 0, with half of its tests run.
  const finished = !exit.timedOut && !signal?.aborted;
  const failure = exit.timedOut ? 'timeout' : 'fail';
  const status = finished && exit.code === 0 ? 'pass' : failure;
  const result: GateResult = { ...gate, status, ms: Math.round(performance.now() - started) };
  if (finished && exit.code !== null) result.exitCode = exit.code;
  if (status !== 'pass') result.output = describeFailure(excerpt.text(), finished ? exit : { ...exit, signal: null });
  else if (ranNoTests(printable(excerpt.text()))) result.ranNoTests = true;
  if (logFile) result.log = logFile;

  const read = finished ? await readReport?.() : undefined;
  const report = read && maskNames(status === 'pass' ? read : { ...read, ...outside?.asReport() });
  return report ? { result: { ...result, tests: { ...countOutcomes(report), report: '' } }, report } : { result };
}
