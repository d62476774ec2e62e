import { SECOND } from '../../core/duration.ts';
import type { LiveEvent } from '../../core/events.ts';
import type { Line } from '../../core/line.ts';
import { lineRows } from '../lines.ts';
import { Feed } from './feed.ts';
import { frame } from './frame.ts';
import { type Actions, Keys } from './keys.ts';
import { Model } from './model.ts';
import { TICK_MS } from './panels.ts';
import { openScreen } from './screen.ts';

const REMARK_MS = 6 * SECOND;

export type LiveView = ReturnType<typeof openLiveView>;

/** A run on the whole screen. It is drawn by the clock, so a flood of events costs no more than a trickle. */
export function openLiveView(actions: Actions) {
  const model = new Model();
  const feed = new Feed(model.entries);
  const keys = new Keys(actions, feed);
  const screen = openScreen((key) => {
    drawSoon();
    if (key) keys.press(key, model.state);
  });
  const clock = setInterval(draw, TICK_MS);
  let remark: { line: Line; until: number } | undefined;
  let soon: NodeJS.Immediate | undefined;

  function draw(): void {
    const now = Date.now();
    screen.draw((size) => {
      const said = remark && now < remark.until ? lineRows(remark.line, size.width).slice(0, 3) : [];
      return frame({ model, feed, now, foot: [...said, ...keys.rows(model.state, size.width)] }, size);
    });
  }

  function drawSoon(): void {
    clearImmediate(soon);
    soon = setImmediate(draw);
  }

  return {
    model,
    show(event: LiveEvent) {
      model.take(event);
      if (event.type === 'run-started') drawSoon();
      if (event.type === 'run-ended') keys.cancel();
    },
    /** Shows a line above the keys for a few seconds. */
    remark(line: Line) {
      remark = { line, until: Date.now() + REMARK_MS };
    },
    ask(question: string, signal?: AbortSignal) {
      signal?.addEventListener('abort', () => keys.cancel());
      return keys.ask(question);
    },
    close() {
      clearInterval(clock);
      clearImmediate(soon);
      keys.cancel();
      screen.close();
    },
  };
}
