// One page's server-sent events: `entries` of activity, the `view` whenever it changes, and a `heartbeat` otherwise.
import { setTimeout as sleep } from 'node:timers/promises';
import type { SSEStreamingApi } from 'hono/streaming';
import { eventsOf, follow, recordedRuns } from '../app/views/follow.ts';
import type { Project } from '../config/project.ts';
import type { LiveEvent } from '../core/events.ts';
import { createNarrator, type Narrator } from '../core/narrator.ts';
import { clip } from '../core/text.ts';
import { ENTRIES_KEPT, type Entry, HEARTBEAT_MS, type View } from './api.ts';
import { faultOf, viewOf } from './views.ts';
import { lineForPage } from './words.ts';

/** Events that come together are sent together. */
const BATCH_MS = 150;
/** An edit to the plan, or a killed run, leaves no event behind. */
const RECHECK_MS = 2000;
const LONGEST_LINE = 2000;
const RUNS_SEARCHED = 20;

function entryOf(narrator: Narrator, event: LiveEvent): Entry[] {
  // A call that worked has been shown already.
  const told = narrator.tell(event).filter(({ tone }) => tone !== 'tool-ok');
  const worded = event.type === 'activity' ? told : told.flatMap(lineForPage);
  const lines = worded.map(({ tone, text }) => ({ tone, text: clip(text, LONGEST_LINE) }));
  return lines.length > 0 ? [{ at: event.at, story: told[0]?.story, lines }] : [];
}

/** The last entries of `runs`. A page that was cut off may have missed the end of one, or all of it. */
async function entriesOf(project: Project, runs: string[]): Promise<Entry[]> {
  let entries: Entry[] = [];
  for (const run of runs.toReversed()) {
    const [narrator, own] = [createNarrator(), [] as Entry[]];
    for await (const event of eventsOf(project, run, {})) own.push(...entryOf(narrator, event));
    entries = [...own, ...entries].slice(-ENTRIES_KEPT);
    if (entries.length === ENTRIES_KEPT) break;
  }
  return entries;
}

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
    const runs = recordedRuns(project).slice(-RUNS_SEARCHED);
    // An earlier run that cannot be read must not hide the latest.
    unsent.push(...(await entriesOf(project, runs.slice(0, -1)).catch(() => [])));
    for await (const event of follow(project, { signal, from: runs.at(-1) })) {
      unsent.push(...entryOf(narrator, event));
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
