import { useEffect, useState } from 'preact/hooks';
import {
  ENTRIES_KEPT,
  type Entries,
  type Entry,
  type Fault,
  HEARTBEAT_MS,
  type View,
  type ViewUpdate,
} from '../api.ts';
import { setServerTime, stopper } from './hooks.ts';
import { apiUrl } from './server.ts';

const RETRY_MS = 1500;

export interface Live {
  connected: boolean;
  view?: View;
  /** Why the server ended the stream. */
  fault?: Fault;
  entries: (Entry & { key: number })[];
}

/** Follows a project for as long as the component lives, going on from its last event after every break. */
export function useLive(project: string): Live {
  const [live, setLive] = useState<Live>({ connected: false, entries: [] });
  useEffect(() => {
    let source: EventSource | undefined;
    let timer: number | undefined;
    let [after, count] = ['', 0];

    const reconnectIn = (ms: number) => {
      clearTimeout(timer);
      timer = window.setTimeout(connect, ms);
    };
    const disconnect = () => {
      source?.close();
      clearTimeout(timer);
    };
    function listen<T>(type: string, change: (data: T, id: string) => (last: Live) => Live) {
      source?.addEventListener(type, ({ data, lastEventId }) => {
        // A connection that died in the phone's sleep reports no error. It only goes quiet.
        reconnectIn(2.5 * HEARTBEAT_MS);
        setLive(change(JSON.parse(data), lastEventId));
      });
    }
    function connect() {
      disconnect();
      // Browsers allow a host six connections, so a page out of sight gives its own up.
      if (document.hidden) return;
      setLive((last) => ({ ...last, connected: false }));
      source = new EventSource(apiUrl('events', { project, after }));
      reconnectIn(HEARTBEAT_MS);
      source.onerror = () => {
        disconnect();
        setLive((last) => ({ ...last, connected: false }));
        reconnectIn(RETRY_MS);
      };
      listen<ViewUpdate>('view', (update) => {
        setServerTime(update.now);
        return ({ view, entries }) => {
          const stories = update.status?.stories ?? view?.status?.stories ?? [];
          return {
            connected: true,
            entries,
            view: { ...update, status: update.status && { ...update.status, stories } },
          };
        };
      });
      listen<Entries>('entries', ({ replace, entries }, id) => {
        after = id;
        const added = entries.map((entry) => ({ ...entry, key: count++ }));
        return (last) => ({ ...last, entries: [...(replace ? [] : last.entries), ...added].slice(-ENTRIES_KEPT) });
      });
      listen<Fault>('fault', (fault) => (last) => ({ ...last, fault }));
      listen('heartbeat', () => (last) => last);
    }

    const { signal, abort } = stopper();
    document.addEventListener('visibilitychange', connect, { signal });
    addEventListener('online', connect, { signal });
    connect();
    return () => {
      abort();
      disconnect();
    };
  }, [project]);
  return live;
}
