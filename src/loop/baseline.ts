// The gates on the branch as it is, without any story's work.
import { type Gate, type GateResult, isGreen } from '../core/gate.ts';
import type { Context } from '../core/job.ts';
import { limitOf } from '../core/limits.ts';
import { withoutTheirTool } from '../core/missing-tools.ts';
import type { Baseline } from '../core/outcome.ts';
import { listOf } from '../core/text.ts';
import { warnOfApp } from './browser.ts';
import { announce, nameOfFiles, runGate } from './gates.ts';
import type { Services } from './ports.ts';
import { handOutPlanFiles } from './story-context.ts';

/** Its earlier result, as long as the report that later work is held to is still there. */
async function passOf(services: Services, gate: Gate, known: readonly GateResult[]): Promise<GateResult | undefined> {
  const result = known.find(({ command, junit }) => command === gate.command && junit === gate.junit);
  const isWhole = !gate.junit || (result?.tests && (await services.readReport(result.tests.report)));
  return result && isWhole ? { ...result, name: gate.name, isNew: undefined } : undefined;
}

export async function baselineGates(
  services: Services,
  job: Context,
  signal: AbortSignal,
  { known, withApp }: { known?: Baseline; withApp?: boolean } = {},
): Promise<Baseline> {
  const workspace = services.workspace(job.slot);
  await workspace.open({ ...job, work: undefined }, signal);
  await handOutPlanFiles(services, workspace);
  const snapshot = await workspace.snapshot();
  const name = async () => nameOfFiles({ services, job }, snapshot, await workspace.localFiles());
  // A loop may be waiting for something outside the tree, such as a server.
  const isKnown = known && job.settings.source !== 'prompt' && known.gatedOn === (await name());
  const passes = await Promise.all(job.gates.map((gate) => passOf(services, gate, isKnown ? known.results : [])));
  const names = listOf(passes.flatMap((result) => result?.name ?? []));
  if (names) services.emit({ type: 'notice', level: 'info', text: `Already passed on these files: ${names}` });

  const results: GateResult[] = [];
  await workspace.withTree(snapshot.work.commit, { job, signal }, async (folder) => {
    const run = { services, job, signal, folder };
    for (const [at, gate] of job.gates.entries()) {
      const result = passes[at] ?? (await runGate(run, gate));
      if (!passes[at]) announce(run, result, snapshot.tree);
      results.push(result);
      if (gate.junit && isGreen(result) && !result.tests) {
        const text = `The ${gate.name} gate did not write ${gate.junit}, so it counts as no check. Check its \`junit\` path, and that the report is whole and within ${limitOf('junit')}.`;
        services.emit({ type: 'notice', level: 'warning', text });
      }
    }
  });
  // Later in the run, a tool that is missing is one that a story has lost.
  const mayLeaveOut = job.settings.detectGates && job.sequence === 0;
  const detected = mayLeaveOut ? services.detectGates(workspace.root).map(({ command }) => command) : [];
  const missing = withoutTheirTool(results).filter(({ command }) => detected.includes(command));
  for (const { name, command } of missing) {
    const text = `Leaving ${name} out of this run, as its program is not installed: ${command}`;
    services.emit({ type: 'notice', level: 'warning', text });
  }
  const gatedOn = job.gates.length > 0 ? await name() : undefined;
  if (withApp) await warnOfApp(services, job, snapshot.work.commit, signal);
  await workspace.close();
  const leftOut = missing.length > 0 ? missing.map(({ name, command }) => ({ name, command })) : undefined;
  return { results: results.filter((result) => !missing.includes(result)), gatedOn, leftOut };
}
