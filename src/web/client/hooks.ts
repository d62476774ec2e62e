import { useEffect, useState } from 'preact/hooks';
import { call, faultOf, type Refusal } from './server.ts';

const REFRESH_MS = 3000;

/** The JSON at `url`. It is fetched again when `version` changes, and with `poll` while the page is in sight. */
export function useResource<T>(url: string, { version, poll }: { version?: unknown; poll?: boolean } = {}) {
  const [result, setResult] = useState<{ url?: string; data?: T; fault?: Refusal }>({});
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let timer: number | undefined;
    const load = async () => {
      try {
        if (!document.hidden || timer === undefined) setResult({ url, data: await call<T>(url, { signal }) });
      } catch (error) {
        if (signal.aborted) return;
        setResult((last) => ({ url, data: last.url === url ? last.data : undefined, fault: faultOf(error) }));
        timer = window.setTimeout(load, REFRESH_MS);
        return;
      }
      if (poll && !signal.aborted) timer = window.setTimeout(load, REFRESH_MS);
    };
    load();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [url, version, poll]);
  return result.url === url ? result : {};
}

let skew = 0;

/** A phone's clock may be off, and every time on the page is the server's. */
export function setServerTime(now: number): void {
  skew = now - Date.now();
}

/** The server's time, second by second. */
export function useNow(): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((count) => count + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now() + skew;
}
