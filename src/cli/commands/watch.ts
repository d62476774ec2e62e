import { steer } from '../../app/steering/steer.ts';
import { eventsOf, isAlive, recordedRuns } from '../../app/views/follow.ts';
import { status } from '../../app/views/status.ts';
import type { Project } from '../../config/project.ts';
import type { Control } from '../../core/control.ts';
import { messageOf } from '../../core/errors.ts';
import { line } from '../../core/line.ts';
import { hasScreen } from '../../tui/live/screen.ts';
import { openLiveView } from '../../tui/live/view.ts';
import { pageFor, print } from '../../tui/output.ts';
import { printEvents } from '../../tui/printer.ts';
import { statusRows } from '../../tui/status.ts';
import type { Invocation } from '../context.ts';
import { onSignals } from '../interrupt.ts';
import { rejoined } from '../rejoin.ts';

export async function watch({ json, project: open, projectName }: Invocation): Promise<void> {
  const project = await rejoined(open());
  const run = recordedRuns(project).at(-1);
  const isLive = run !== undefined && isAlive(project, run);
  if (run !== undefined && (json || (isLive && !hasScreen()))) {
    return printEvents((signal) => eventsOf(project, run, { follow: true, signal }), { json });
  }
  if (json) return;
  if (isLive) await watchOnScreen(project, run);
  // The screen is gone with the view, so the terminal is left with where things stand.
  print(statusRows(await status(project), pageFor(projectName), Date.now()));
}

/** Until the run's events end or the user leaves. */
async function watchOnScreen(project: Project, run: string): Promise<void> {
  const left = new AbortController();
  const leave = () => left.abort();
  // One at a time and in order, and none is dropped by leaving at once.
  let sending = Promise.resolve();

  async function send(control: Control): Promise<void> {
    const { message, warnings } = await steer(project, control);
    if (warnings.length > 0) view.remark(line('warning', warnings.join(' ')));
    else if (control.kind === 'say') view.remark(line('good', message));
  }

  const view = openLiveView({
    leave,
    interrupt: leave,
    steer(control) {
      sending = sending.then(() => send(control)).catch((error) => view.remark(line('bad', messageOf(error))));
    },
  });
  await onSignals(leave, async () => {
    for await (const event of eventsOf(project, run, { follow: true, signal: left.signal })) view.show(event);
  }).finally(view.close);
  await sending;
}
