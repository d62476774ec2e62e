import { useEffect, useState } from 'preact/hooks';
import { ENTRIES_KEPT, type Entry, type Fault, HEARTBEAT_MS, type View } from '../api.ts';
import { serverTime, setServerTime } from './clock.ts';
import { apiUrl, timeLimit } from './server.ts';

const RETRY_MS = 1500;

export interface Live {
  view?: View;
  /** When Ralph was last heard from, or first asked, while the connection is broken. */
  lostAt?: number;
  /** Why the server ended the stream. */
  fault?: Fault;
  entries: (Entry & { key: number })[];
}

/** Follows a project for as long as the component lives, and connects again after every break. */
export function useLive(project: string): Live {
  const [live, setLive] = useState<Live>({ entries: [] });
  useEffect(() => {
    let source: EventSource | undefined;
    let timer: number | undefined;
    let [count, silences, heardAt, hasView] = [0, 0, serverTime(), false];

    function disconnect() {
      source?.close();
      clearTimeout(timer);
    }
    function reconnect(delay = 0) {
      disconnect();
      const lostAt = heardAt;
      setLive((last) => ({ ...last, lostAt: last.lostAt ?? lostAt }));
      // Browsers allow a host six connections, so a page out of sight gives its own up.
      if (!document.hidden) timer = window.setTimeout(connect, delay);
    }
    /** A connection that died in the phone's sleep reports no error. It only goes quiet. */
    function expectWithin(ms: number) {
      clearTimeout(timer);
      timer = window.setTimeout(() => {
        silences += 1;
        reconnect();
      }, ms);
    }
    function listen<T>(type: string, change: (data: T) => (last: Live) => Live) {
      source?.addEventListener(type, ({ data }) => {
        // The activity comes at once, and the first view may take a while.
        hasView ||= type === 'view';
        if (hasView) silences = 0;
        expectWithin(hasView ? 2.5 * HEARTBEAT_MS : timeLimit(silences));
        setLive(change(JSON.parse(data)));
        heardAt = serverTime();
      });
    }
    function connect() {
      hasView = false;
      source = new EventSource(apiUrl('events', { project }));
      source.onerror = () => reconnect(RETRY_MS);
      expectWithin(timeLimit(silences));
      listen<View>('view', (view) => {
        setServerTime(view.now);
        return ({ entries }) => ({ entries, view });
      });
      // Each connection starts with all the recent activity, which replaces what earlier ones brought.
      let received: Live['entries'] = [];
      listen<Entry[]>('entries', (added) => {
        received = [...received, ...added.map((entry) => ({ ...entry, key: count++ }))].slice(-ENTRIES_KEPT);
        return (last) => ({ ...last, entries: received });
      });
      listen<Fault>('fault', (fault) => (last) => ({ ...last, fault }));
      listen('heartbeat', () => (last) => last);
    }

    const leaving = new AbortController();
    const { signal } = leaving;
    document.addEventListener('visibilitychange', () => reconnect(), { signal });
    for (const change of ['online', 'offline']) addEventListener(change, () => reconnect(), { signal });
    connect();
    return () => {
      leaving.abort();
      disconnect();
    };
  }, [project]);
  return live;
}
