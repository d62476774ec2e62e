// Gates on a clean checkout, which has nothing but a commit and what the setup makes of it.
import { type Gate, type GateResult, gatesBeyond, isGreen } from '../core/gate.ts';
import type { Context } from '../core/job.ts';
import type { FreshCloneOutcome } from '../core/outcome.ts';
import { usesCheckout } from '../core/state.ts';
import { runGate } from './gates.ts';
import type { OpenJob, Services } from './ports.ts';

interface CleanRun {
  services: Services;
  job: OpenJob;
  signal: AbortSignal;
}

/** The red ones among `gates`, with `local` files added. Where one of them is the setup, that counts as a gate. */
export async function redOn(
  { services, job, signal }: CleanRun,
  commit: string,
  gates: readonly (Gate & { isSetup?: boolean })[],
  local: readonly string[] = [],
): Promise<GateResult[]> {
  if (gates.length === 0 || signal.aborted) return [];
  // Most of these runs are trials that are meant to be red, so they stay out of the journal.
  const quiet = { ...services, emit() {}, logFile: (name: string) => services.logFile(`${name}-clean`) };
  return services.workspace(job.slot).withTree(commit, { job, signal, local }, async (folder) => {
    const results = gates.some(({ isSetup }) => isSetup) && folder.setup ? [{ ...folder.setup, isSetup: true }] : [];
    for (const { name, command } of gates.filter(({ isSetup }) => !isSetup))
      results.push({ ...(await runGate({ services: quiet, job, signal, folder }, { name, command })), isSetup: false });
    return signal.aborted ? [] : results.filter((result) => !isGreen(result));
  });
}

const without = (all: GateResult[], some: GateResult[]) =>
  all.filter(({ name }) => !some.some((other) => other.name === name));

/** Those of `red` that were red at `start` too. One that a story has brought was not there to be red. */
async function redBefore(run: CleanRun, start: string, tip: string, red: GateResult[]): Promise<GateResult[]> {
  const { services, job, signal } = run;
  const detectedAt = (commit: string) =>
    services
      .workspace(job.slot)
      .withTree(commit, { job, signal, local: [] }, async ({ root }) => services.detectGates(root));
  const [later, earlier] = job.settings.detectGates ? [await detectedAt(tip), await detectedAt(start)] : [[], []];
  const brought = gatesBeyond(earlier, later);
  return redOn(
    run,
    start,
    red.filter(({ command }) => !brought.some((gate) => gate.command === command)),
  );
}

/**
 * Whether the branch's tip is green in a fresh clone. `since` is the commit before the stories in doubt. A gate that was
 * red there too, and needs only ignored files such as `.env`, is as the user has set it up.
 */
export async function gateFreshClone(
  services: Services,
  job: Context,
  since: string,
  signal: AbortSignal,
): Promise<FreshCloneOutcome> {
  const run = { services, job, signal };
  const [tip, start] = [await services.branchTip(), await services.resolve(since)];
  if (!tip) return { kind: 'green' };
  const text = 'The gates saw files that no commit has, so they run once more on a clean checkout of the branch.';
  services.emit({ type: 'notice', level: 'info', text });
  const red = await redOn(run, tip, [{ name: 'setup', command: '', isSetup: true }, ...job.gates]);
  if (red.length === 0) return { kind: 'green' };

  // Only the user's own checkout has files that a gate may rightly count on.
  const none = { ignored: [], uncommitted: [] };
  const { ignored, uncommitted } = usesCheckout(job) ? await services.workspace(job.slot).localFiles() : none;
  const files = [...uncommitted, ...ignored];
  const [broken] = files.length === 0 ? red : without(red, start ? await redBefore(run, start, tip, red) : red);
  if (broken) return { kind: 'red', result: broken, files };
  const withIgnored = ignored.length > 0 ? await redOn(run, tip, red, ignored) : red;
  const withAll = uncommitted.length > 0 ? await redOn(run, tip, withIgnored, files) : withIgnored;
  const [needy] = without(withIgnored, withAll);
  if (needy) return { kind: 'red', result: needy, files: uncommitted };
  return { kind: 'red-before', gates: red.map(({ name }) => name) };
}
