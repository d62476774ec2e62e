// One page's server-sent events: `entries` of activity, the `view` whenever it changes, and a `heartbeat` otherwise.
import { setTimeout as sleep } from 'node:timers/promises';
import type { SSEStreamingApi } from 'hono/streaming';
import { follow } from '../app/views/follow.ts';
import type { Project } from '../config/project.ts';
import { createNarrator } from '../core/narrator.ts';
import { clip } from '../core/text.ts';
import { ENTRIES_KEPT, type Entry, HEARTBEAT_MS, type View } from './api.ts';
import { faultOf, viewOf } from './views.ts';

/** Events that come together are sent together. */
const BATCH_MS = 150;
/** An edit to the plan, or a killed run, leaves no event behind. */
const RECHECK_MS = 2000;
const LONGEST_LINE = 2000;

/** Starts with as much of the recent activity as a page keeps, so a page that comes back has missed nothing. */
export async function streamProject(project: Project, stream: SSEStreamingApi): Promise<void> {
  const leaving = new AbortController();
  const { signal } = leaving;
  stream.onAbort(() => leaving.abort());
  const narrator = createNarrator();
  /** A slow page loses the oldest of these, as it would anyway. */
  const unsent: Entry[] = [];
  let [sentView, sentAt, viewDueAt] = ['', 0, 0];

  function write(event: string, data: unknown): Promise<void> {
    sentAt = performance.now();
    return stream.writeSSE({ event, data: JSON.stringify(data) });
  }

  async function read(): Promise<void> {
    for await (const event of follow(project, { signal })) {
      // A call that worked has been shown already.
      const told = narrator.tell(event).filter(({ tone }) => tone !== 'tool-ok');
      const lines = told.map(({ tone, text }) => ({ tone, text: clip(text, LONGEST_LINE) }));
      if (lines.length > 0) unsent.push({ at: event.at, story: told[0]?.story, lines });
      if (unsent.length > ENTRIES_KEPT) unsent.shift();
      if (event.type !== 'activity') viewDueAt = 0;
    }
  }

  async function send(): Promise<void> {
    for (;;) {
      await sleep(BATCH_MS, undefined, { signal });
      if (unsent.length > 0) await write('entries', unsent.splice(0));
      if (performance.now() >= viewDueAt) {
        viewDueAt = performance.now() + RECHECK_MS;
        const view = await viewOf(project, () => narrator.state);
        if (JSON.stringify(view) !== sentView) await write('view', { ...view, now: Date.now() } satisfies View);
        sentView = JSON.stringify(view);
      }
      if (performance.now() - sentAt > HEARTBEAT_MS) await write('heartbeat', null);
    }
  }

  try {
    await Promise.race([read(), send()]);
  } catch (error) {
    if (!signal.aborted) await write('fault', faultOf(error));
  } finally {
    leaving.abort();
  }
}
