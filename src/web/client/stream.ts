import { useEffect, useState } from 'preact/hooks';
import { ENTRIES_KEPT, type Entry, type Fault, HEARTBEAT_MS, type View } from '../api.ts';
import { setServerTime } from './hooks.ts';
import { apiUrl } from './server.ts';

const RETRY_MS = 1500;

export interface Live {
  connected: boolean;
  view?: View;
  /** Why the server ended the stream. */
  fault?: Fault;
  entries: (Entry & { key: number })[];
}

/** Follows a project for as long as the component lives, and connects again after every break. */
export function useLive(project: string): Live {
  const [live, setLive] = useState<Live>({ connected: false, entries: [] });
  useEffect(() => {
    let source: EventSource | undefined;
    let timer: number | undefined;
    let count = 0;

    const reconnectIn = (ms: number) => {
      clearTimeout(timer);
      timer = window.setTimeout(connect, ms);
    };
    const disconnect = () => {
      source?.close();
      clearTimeout(timer);
    };
    function listen<T>(type: string, change: (data: T) => (last: Live) => Live) {
      source?.addEventListener(type, ({ data }) => {
        // A connection that died in the phone's sleep reports no error. It only goes quiet.
        reconnectIn(2.5 * HEARTBEAT_MS);
        setLive(change(JSON.parse(data)));
      });
    }
    function connect() {
      disconnect();
      // Browsers allow a host six connections, so a page out of sight gives its own up.
      if (document.hidden) return;
      setLive((last) => ({ ...last, connected: false }));
      source = new EventSource(apiUrl('events', { project }));
      reconnectIn(HEARTBEAT_MS);
      source.onerror = () => {
        disconnect();
        setLive((last) => ({ ...last, connected: false }));
        reconnectIn(RETRY_MS);
      };
      listen<View>('view', (view) => {
        setServerTime(view.now);
        return ({ entries }) => ({ connected: true, entries, view });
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
    document.addEventListener('visibilitychange', connect, { signal });
    addEventListener('online', connect, { signal });
    connect();
    return () => {
      leaving.abort();
      disconnect();
    };
  }, [project]);
  return live;
}
