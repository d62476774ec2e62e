import { useEffect, useRef, useState } from 'preact/hooks';
import { serverTime } from './clock.ts';
import { call, faultOf, type Refusal, timeLimit } from './server.ts';

const REFRESH_MS = 3000;
/** What is on show counts as old once its successor has taken this long. */
const LATE_MS = 4000;

export interface Resource<T> {
  data?: T;
  fault?: Refusal;
  /** When `data` came, if it may be out of date. */
  oldSince?: number;
}

interface State<T> {
  url?: string;
  data?: T;
  at?: number;
  fault?: Refusal;
  isLate?: boolean;
}

/** The JSON at `url`, if any. It is fetched again when `version` changes, and with `poll` while the page is in sight. */
export function useResource<T>(
  url: string | undefined,
  { version, poll }: { version?: unknown; poll?: boolean } = {},
): Resource<T> {
  const [state, setState] = useState<State<T>>({});
  const refresh = useRef<(() => void) | undefined>(undefined);
  useEffect(() => {
    if (url === undefined) return;
    let request: AbortController | undefined;
    let [timer, lateTimer, failures, isOutdated] = [0, 0, 0, false];
    const note = (more: State<T>) => setState((last) => ({ ...(last.url === url && last), url, ...more }));

    function stop() {
      request?.abort();
      request = undefined;
      clearTimeout(timer);
      clearTimeout(lateTimer);
    }
    const load = async () => {
      stop();
      request = new AbortController();
      const { signal } = request;
      isOutdated = false;
      lateTimer = window.setTimeout(() => note({ isLate: true }), LATE_MS);
      const outcome = await call<T>(url, timeLimit(failures), { signal }).then(
        (data): State<T> => ({ data, at: serverTime(), fault: undefined, isLate: false }),
        (error): State<T> => ({ fault: faultOf(error) }),
      );
      if (signal.aborted) return;
      stop();
      note(outcome);
      failures = outcome.fault ? failures + 1 : 0;
      if (isOutdated && !outcome.fault) load();
      else if ((poll || outcome.fault) && !document.hidden) timer = window.setTimeout(load, REFRESH_MS);
    };
    /** A request from before the phone slept is dead, and what it was to replace may be hours old. */
    function wake() {
      if (document.hidden || !(poll || request || failures > 0)) return;
      note({ isLate: true });
      load();
    }
    // A request under way is left to finish: on a slow link, a busy run would cancel every one.
    refresh.current = () => {
      if (request) isOutdated = true;
      else load();
    };

    const leaving = new AbortController();
    document.addEventListener('visibilitychange', wake, { signal: leaving.signal });
    addEventListener('online', wake, { signal: leaving.signal });
    load();
    return () => {
      refresh.current = undefined;
      leaving.abort();
      stop();
    };
  }, [url, poll]);

  // Nothing keeps the data fresh while its view is away, so the view must not come back to it.
  useEffect(() => () => setState({}), [url]);

  const fetched = useRef(version);
  useEffect(() => {
    if (fetched.current !== version) refresh.current?.();
    fetched.current = version;
  }, [version]);

  if (state.url !== url) return {};
  const { data, at, fault, isLate } = state;
  return { data, fault, oldSince: fault || isLate ? at : undefined };
}
