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

export const faultOf = (error: unknown): Fault => ({
  message: printable(messageOf(error)),
  next: error instanceof RalphError ? error.next : 'Run `ralph doctor` in the project.',
});

/** One project that cannot be read must not hide the others. */
export function summarise(catalog: Catalog): Promise<ProjectSummary[]> {
  const summaries = catalog.list().map(async (entry) => {
    try {
      const { total, done, run, stories } = await status(await catalog.open(entry.name));
      return { ...entry, total, done, run, blocked: stories.filter(({ state }) => state === 'blocked').length };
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
  return {
    ...found,
    agents:
      running?.active.map((active) => {
        const { candidate, claim, entry, ...agent } = active;
        return { ...agent, queue: placeInQueue(running, active) };
      }) ?? [],
    slots: state?.settings.slots ?? 1,
    surveying: running !== undefined && !running.hasBaseline && running.sequence === 0 && running.gates.length > 0,
    ...(view ? standingRequests(project, view) : { notes: [], amendments: [] }),
    resumable: state !== undefined && state.ending?.reason !== 'done',
  };
}
