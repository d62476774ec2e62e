import { gitOf, type Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import { formatDuration, MINUTE, SECOND } from '../../core/duration.ts';
import { type Gate, type GateResult, isGreen } from '../../core/gate.ts';
import { lacksTool } from '../../core/missing-tools.ts';
import { listOf } from '../../core/text.ts';
import { runGate } from '../../gates/index.ts';
import { confinementFor } from '../confinement.ts';
import type { Dialog } from '../planning/dialog.ts';

/** Someone is waiting, and a command that takes this long is most often watching files. */
const PATIENCE_MS = 10 * MINUTE;
/** A gate this quick is run twice, which shows the worst flakiness. */
const QUICK_MS = 15 * SECOND;
const OUTPUT_LINES = 10;

export interface Trial {
  /** With a JUnit report, where one is possible and does no harm. */
  gate: Gate;
  /** Without it. */
  plain: Gate;
  /** Absent where it has not been tried. */
  status?: GateResult['status'];
  /** The shell did not find its program. */
  isMissing?: boolean;
}

interface GateTrial {
  project: Project;
  config: Config;
  dialog: Dialog;
}

/** Offers to run each gate, and says how it went. */
export async function tryGates(trial: GateTrial, offered: Trial[]): Promise<Trial[]> {
  const { project, dialog } = trial;
  const question = `Try ${offered.length > 1 ? 'these gates' : 'this gate'} now?`;
  if (offered.length === 0 || !(await dialog.confirm(question))) return offered;
  const before = await changesIn(project);
  const run = await runner(trial);
  const trials: Trial[] = [];
  for (const trial of offered) {
    const { gate, result } = await tryGate(trial, run);
    tell(result, dialog);
    trials.push({ ...trial, gate, status: result.status, isMissing: lacksTool(result) });
  }
  const gateOutput = (await changesIn(project)).filter((file) => !before.includes(file));
  if (gateOutput.length > 0)
    dialog.say('warning', `The gates wrote ${listOf(gateOutput)}. Add what is generated to .gitignore.`);
  return trials;
}

/** A formatter checks the files that init has just written too, and has a style of its own. */
export async function retryLint(trial: GateTrial, trials: Trial[], written: string[]): Promise<void> {
  const lint = trials.find(({ gate, status }) => gate.name === 'lint' && status === 'pass');
  if (!lint || written.length === 0 || isGreen(await (await runner(trial))(lint.gate, ' on the new files'))) return;
  const places = listOf([...new Set(written.map((file) => file.replace(/\/.*/, '/')))]);
  trial.dialog.say('warning', `lint fails on the new files. Run your formatter on them, or have it ignore ${places}`);
}

type Run = (gate: Gate, how?: string) => Promise<GateResult>;

async function runner({ project, config, dialog }: GateTrial): Promise<Run> {
  const sandbox = await confinementFor(project, config);
  const options = { cwd: project.root, env: {}, timeoutMs: PATIENCE_MS, signal: dialog.signal, sandbox };
  return (gate, how = '') =>
    dialog.during(`Running ${gate.name}${how}`, async () => (await runGate(gate, options)).result);
}

async function tryGate({ gate, plain }: Trial, run: Run): Promise<{ gate: Gate; result: GateResult }> {
  const first = await run(gate);
  // An old runner may not know the flags for a report.
  const doubtful = gate.command !== plain.command && first.status !== 'timeout' && !first.tests;
  const result = doubtful ? await run(plain, ' without a JUnit report') : first;
  const differs =
    result.ms < QUICK_MS &&
    isGreen(await run(doubtful ? plain : gate, ' again, in case it is flaky')) !== isGreen(result);
  // If it fails without the flags too, they are not to blame.
  const kept = doubtful && (isGreen(result) || differs) ? plain : gate;
  return { gate: kept, result: differs ? { ...result, status: 'flaky' } : result };
}

function tell({ name, status, ms, exitCode, output = '' }: GateResult, dialog: Dialog): void {
  if (status === 'pass') dialog.say('good', `${name} passed in ${formatDuration(ms)}`);
  else if (status === 'flaky')
    dialog.say('warning', `${name} is flaky: it passed once and failed once. Mend it, or it will cost attempts.`);
  else if (status === 'timeout')
    dialog.say('bad', `${name} did not end in ${formatDuration(ms)}. Is it watching files?`);
  else dialog.say('bad', `${name} failed${exitCode ? ` (exit ${exitCode})` : ''}`);
  if (output) dialog.say('output', output.split('\n').slice(-OUTPUT_LINES).join('\n'));
}

async function changesIn(project: Project): Promise<string[]> {
  const entries = await gitOf(project)?.fields([
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=normal',
  ]);
  return entries?.map((entry) => entry.slice(3)) ?? [];
}
