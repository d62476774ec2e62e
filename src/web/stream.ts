// One page's server-sent events: `entries` of activity, the `view` whenever it changes, and a `heartbeat` otherwise.
import { setTimeout as sleep } from 'node:timers/promises';
import type { SSEStreamingApi } from 'hono/streaming';
import { type Followed, follow, history } from '../app/views/follow.ts';
import type { Project } from '../config/project.ts';
import { createNarrator, type Narrator } from '../core/narrator.ts';
import { clip } from '../core/text.ts';
import { ENTRIES_KEPT, type Entries, type Entry, HEARTBEAT_MS, type ViewUpdate } from './api.ts';
import { faultOf, viewOf } from './views.ts';

/** Events that come together are sent together. */
const BATCH_MS = 150;
/** An edit to the plan, or a killed run, leaves no event behind. */
const RECHECK_MS = 2000;
const LONGEST_LINE = 2000;

/** The activity that a page has not been sent yet. A slow page loses the oldest of it, as it would anyway. */
class Backlog {
  readonly narrator: Narrator = createNarrator();
  cursor = '';
  /** The journal has grown since the view was made. */
  stale = true;
  #entries: Entry[] = [];
  #replace = true;

  add({ event, cursor }: Followed): void {
    // A call that worked has been shown already.
    const told = this.narrator.tell(event).filter(({ tone }) => tone !== 'tool-ok');
    const lines = told.map(({ tone, text }) => ({ tone, text: clip(text, LONGEST_LINE) }));
    if (lines.length > 0) this.#entries.push({ at: event.at, story: told[0]?.story, lines });
    if (this.#entries.length > ENTRIES_KEPT) this.#entries.shift();
    this.cursor = cursor;
    this.stale ||= event.type !== 'activity';
  }

  take(): Entries | undefined {
    const batch = { replace: this.#replace, entries: this.#entries };
    [this.#replace, this.#entries] = [false, []];
    return batch.replace || batch.entries.length > 0 ? batch : undefined;
  }
}

/** Goes on from the id `after`. Where that is too old, the recent activity replaces what the page has. */
export async function streamProject(project: Project, stream: SSEStreamingApi, after?: string): Promise<void> {
  const leaving = new AbortController();
  const { signal } = leaving;
  stream.onAbort(() => leaving.abort());
  const backlog = new Backlog();
  try {
    for (const followed of history(project)) {
      backlog.add(followed);
      if (followed.cursor === after) backlog.take();
    }
    const read = async () => {
      for await (const followed of follow(project, { after: backlog.cursor, signal })) backlog.add(followed);
    };
    await Promise.race([read(), send(project, backlog, stream, signal)]);
  } catch (error) {
    if (!signal.aborted) await stream.writeSSE({ event: 'fault', data: JSON.stringify(faultOf(error)) });
  } finally {
    leaving.abort();
  }
}

async function send(project: Project, backlog: Backlog, stream: SSEStreamingApi, signal: AbortSignal): Promise<void> {
  const sent = { view: '', stories: '', at: 0 };
  let checkedAt = 0;
  const write = (event: string, data: unknown, id?: string) => {
    sent.at = performance.now();
    return stream.writeSSE({ event, id, data: JSON.stringify(data) });
  };

  for (; ; await sleep(BATCH_MS, undefined, { signal })) {
    const entries = backlog.take();
    if (entries) await write('entries', entries, backlog.cursor);

    if (backlog.stale || performance.now() - checkedAt > RECHECK_MS) {
      backlog.stale = false;
      const view = await viewOf(project, () => backlog.narrator.state);
      const [whole, stories] = [JSON.stringify(view), JSON.stringify(view.status?.stories ?? null)];
      const status = view.status && stories === sent.stories ? { ...view.status, stories: undefined } : view.status;
      if (whole !== sent.view) await write('view', { ...view, status, now: Date.now() } satisfies ViewUpdate);
      Object.assign(sent, { view: whole, stories });
      checkedAt = performance.now();
    }
    if (performance.now() - sent.at > HEARTBEAT_MS) await write('heartbeat', null);
  }
}
