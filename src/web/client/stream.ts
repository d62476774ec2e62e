import { useEffect, useState } from 'preact/hooks';
import { HEARTBEAT_MS, LINES_KEPT, type Line, type View } from '../api.ts';
import { setServerTime, stopper } from './hooks.ts';
import { apiUrl } from './server.ts';

const RETRY_MS = 1500;

export interface Live {
  connected: boolean;
  view?: View;
  lines: (Line & { key: number })[];
}

/** Follows a project for as long as the component lives, going on from its last line after every break. */
export function useLive(project: string): Live {
  const [live, setLive] = useState<Live>({ connected: false, lines: [] });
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
      listen<View>('view', (view) => {
        setServerTime(view.now);
        return (last) => ({ ...last, view, connected: true });
      });
      listen<Line[]>('lines', (lines, id) => {
        after = id;
        const added = lines.map((line) => ({ ...line, key: count++ }));
        return (last) => ({ ...last, lines: [...last.lines, ...added].slice(-LINES_KEPT) });
      });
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
