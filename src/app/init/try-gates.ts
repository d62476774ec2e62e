import { formatDuration, MINUTE, SECOND } from '../../core/duration.ts';
import { type Gate, type GateResult, isGreen } from '../../core/gate.ts';
import { listOf } from '../../core/text.ts';
import { runGate, withJunit } from '../../gates/index.ts';
import type { Dialog } from '../planning/dialog.ts';
import { gitOf, type Project } from '../project.ts';

/** Someone is waiting, and a command that takes this long is most often watching files. */
const PATIENCE_MS = 10 * MINUTE;
/** A gate this quick is run twice, which shows the worst flakiness. */
const QUICK_MS = 15 * SECOND;
const OUTPUT_LINES = 10;

export interface Trial {
  /** With a JUnit report, where one is possible and does no harm. */
  gate: Gate;
  /** Absent where the user did not want it tried. */
  status?: GateResult['status'];
}

/** Offers to run each gate, and says how it went. `plain` tries them just as they are. */
export async function tryGates(
  project: Project,
  gates: Gate[],
  dialog: Dialog,
  { plain = false } = {},
): Promise<Trial[]> {
  const dressed = (gate: Gate) => (plain ? gate : withJunit(gate, project.root));
  if (gates.length === 0 || !(await dialog.confirm(`Try ${gates.length > 1 ? 'these gates' : 'this gate'} now?`))) {
    return gates.map((gate) => ({ gate: dressed(gate) }));
  }
  const before = await changesIn(project);
  const run = (gate: Gate) =>
    dialog.during(`Running ${gate.name}`, async () => {
      const options = { cwd: project.root, env: {}, timeoutMs: PATIENCE_MS, signal: dialog.signal };
      return (await runGate(gate, options)).result;
    });
  const trials: Trial[] = [];
  for (const gate of gates) {
    const trial = await tryGate(dressed(gate), gate, run);
    tell(trial.result, dialog);
    trials.push({ gate: trial.gate, status: trial.result.status });
  }
  const litter = (await changesIn(project)).filter((file) => !before.includes(file));
  if (litter.length > 0)
    dialog.say('warning', `The gates wrote ${listOf(litter)}. Add what is generated to .gitignore.`);
  return trials;
}

async function tryGate(
  gate: Gate,
  plain: Gate,
  run: (gate: Gate) => Promise<GateResult>,
): Promise<{ gate: Gate; result: GateResult }> {
  const result = await run(gate);
  if (gate.command !== plain.command && result.status !== 'timeout' && !result.tests) {
    // An old runner may not know the flags for a report. If it fails without them too, they are not to blame.
    const without = await tryGate(plain, plain, run);
    return isGreen(without.result) ? without : { gate, result: without.result };
  }
  const differs = result.ms < QUICK_MS && isGreen(await run(gate)) !== isGreen(result);
  return { gate, result: differs ? { ...result, status: 'flaky' } : result };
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
