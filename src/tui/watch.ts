import type { Control } from '../core/control.ts';
import { messageOf } from '../core/errors.ts';
import type { LiveEvent } from '../core/events.ts';
import { line } from '../core/line.ts';
import { openLiveView } from './live/view.ts';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

export interface Watched {
  events(signal: AbortSignal): AsyncIterable<LiveEvent>;
  steer(control: Control): Promise<{ message: string; warnings: string[] }>;
}

/** Shows another process's run until its events end or the user leaves. */
export async function watchOnScreen({ events, steer }: Watched): Promise<void> {
  const left = new AbortController();
  const leave = () => left.abort();
  // One at a time and in order, and none is dropped by leaving at once.
  let sending = Promise.resolve();

  async function send(control: Control): Promise<void> {
    try {
      const { message, warnings } = await steer(control);
      if (warnings.length > 0) view.remark(line('warning', warnings.join(' ')));
      else if (control.kind === 'say') view.remark(line('good', message));
    } catch (error) {
      view.remark(line('bad', messageOf(error)));
    }
  }

  const view = openLiveView({
    leave,
    interrupt: leave,
    steer(control) {
      sending = sending.then(() => send(control));
    },
  });
  for (const signal of ENDING_SIGNALS) process.on(signal, leave);
  try {
    for await (const event of events(left.signal)) view.show(event);
  } finally {
    view.close();
    for (const signal of ENDING_SIGNALS) process.off(signal, leave);
  }
  await sending;
}
