import { steer } from '../../app/steering/steer.ts';
import { eventsOf, isAlive, recordedRuns } from '../../app/views/follow.ts';
import { status } from '../../app/views/status.ts';
import { hasScreen } from '../../tui/live/screen.ts';
import { print } from '../../tui/output.ts';
import { statusRows } from '../../tui/status.ts';
import { watchOnScreen } from '../../tui/watch.ts';
import type { Invocation } from '../context.ts';
import { pageFor } from '../page.ts';
import { printEvents } from '../print-events.ts';
import { rejoined } from '../rejoin.ts';

export async function watch({ json, project: open, projectName }: Invocation): Promise<void> {
  const project = await rejoined(open());
  const run = recordedRuns(project).at(-1);
  const isLive = run !== undefined && isAlive(project, run);
  if (run !== undefined && (json || (isLive && !hasScreen()))) {
    return printEvents((signal) => eventsOf(project, run, { follow: true, signal }), { json });
  }
  if (json) return;
  if (isLive) {
    await watchOnScreen({
      events: (signal) => eventsOf(project, run, { follow: true, signal }),
      steer: (control) => steer(project, control),
    });
  }
  // The screen is gone with the view, so the terminal is left with where things stand.
  print(statusRows(await status(project), pageFor(projectName), Date.now()));
}
