import { createContext } from 'preact';
import { useContext, useEffect, useMemo, useState } from 'preact/hooks';

/** Longer than a double tap takes. */
const SETTLE_MS = 600;

let skew = 0;

/** A phone's clock may be off, and every time on the page is the server's. */
export function setServerTime(now: number): void {
  skew = now - Date.now();
}

export const serverTime = (): number => Date.now() + skew;

/** When Ralph was last heard from, while it is out of reach. Clocks that went on would look like a live run. */
export const StoppedAt = createContext<number | undefined>(undefined);

/** The server's time, second by second. */
export function useNow(): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((count) => count + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return useContext(StoppedAt) ?? serverTime();
}

/** False for a moment after a control appears or `meaning` changes: a tap then was meant for what was there before. */
export function useSettled(meaning?: string): boolean {
  const current = useMemo(() => ({ meaning }), [meaning]);
  const [settled, setSettled] = useState<object>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled(current), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [current]);
  return settled === current;
}
