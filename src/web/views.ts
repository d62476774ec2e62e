import { standingRequests } from '../app/steering/standing.ts';
import { overview } from '../app/views/overview.ts';
import { status } from '../app/views/status.ts';
import type { Project } from '../config/project.ts';
import { messageOf, RalphError } from '../core/errors.ts';
import { placeInQueue } from '../core/queue-words.ts';
import type { RunState } from '../core/state.ts';
import { printable } from '../core/text.ts';
import type { Fault, ProjectSummary, View } from './api.ts';
import type { Catalog } from './catalog.ts';
import { needsOf } from './needs.ts';
import { phaseOf } from './phase.ts';
import { resumableOf } from './resumable.ts';
import { withButtons } from './words.ts';

export const faultOf = (error: unknown): Fault => ({
  message: printable(messageOf(error)),
  next: error instanceof RalphError ? withButtons(error.next) : 'Run `ralph doctor` in the project.',
});

/** One project that cannot be read must not hide the others. */
export function summarise(catalog: Catalog): Promise<ProjectSummary[]> {
  const summaries = catalog.list().map(async (entry) => {
    try {
      const project = await catalog.open(entry.name);
      const found = await status(project);
      const needs = await needsOf(project, await overview(project));
      const { total, done, run } = found;
      return { ...entry, total, done, run, phase: phaseOf(found, needs), needs: needs.length };
    } catch (error) {
      return { ...entry, fault: faultOf(error) };
    }
  });
  return Promise.all(summaries);
}

/** `latest` gives the fold of the latest run's journal. */
export async function viewOf(project: Project, latest: () => RunState | undefined): Promise<Omit<View, 'now'>> {
  const found: Pick<View, 'status' | 'fault'> = await status(project).then(
    (status) => ({ status }),
    (error) => ({ fault: faultOf(error) }),
  );
  const run = found.status?.run;
  const state = latest()?.run === run?.id ? latest() : undefined;
  const running = run?.state === 'running' ? state : undefined;
  const view = found.status && (await overview(project).catch(() => undefined));
  const needs = view ? await needsOf(project, view) : [];
  return {
    ...found,
    needs,
    phase: found.status && phaseOf(found.status, needs),
    agents:
      running?.active.map((active) => {
        const { candidate, claim, entry, ...agent } = active;
        return { ...agent, queue: placeInQueue(running, active) };
      }) ?? [],
    slots: state?.settings.slots ?? 1,
    surveying: running !== undefined && !running.hasBaseline && running.sequence === 0 && running.gates.length > 0,
    ...(view ? standingRequests(project, view) : { notes: [], amendments: [] }),
    resumable: view && resumableOf(view),
  };
}
