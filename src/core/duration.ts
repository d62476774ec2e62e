export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: 24 * HOUR };

/** `90s`, `15m`, `1.5h` or `1h30m`, in milliseconds. Undefined for anything else, a bare number included. */
export function parseDuration(text: string): number | undefined {
  const compact = text.toLowerCase().replaceAll(' ', '');
  if (!/^(\d+(\.\d+)?(ms|s|m|h|d))+$/.test(compact)) return undefined;
  const parts = [...compact.matchAll(/([\d.]+)(ms|s|m|h|d)/g)];
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * (UNITS[unit ?? ''] ?? 0), 0);
  return ms >= 1 ? Math.round(ms) : undefined;
}

export function formatDuration(ms: number): string {
  if (ms < 9950) return `${(Math.max(0, ms) / SECOND).toFixed(1).replace(/\.0$/, '')}s`;
  const seconds = Math.round(ms / SECOND);
  if (seconds < 60) return `${seconds}s`;
  const pair = (whole: number, unit: string, rest: number, small: string) =>
    rest === 0 ? `${whole}${unit}` : `${whole}${unit} ${rest}${small}`;
  if (seconds < 3600) return pair(Math.floor(seconds / 60), 'm', seconds % 60, 's');
  const minutes = Math.round(seconds / 60);
  return pair(Math.floor(minutes / 60), 'h', minutes % 60, 'm');
}

/** The next moment at which the local clock shows `07:00`. Undefined where the text is no such time. */
export function nextTimeOfDay(text: string, now: number): number | undefined {
  const match = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text.trim());
  if (!match) return undefined;
  const onDay = (offset: number) => {
    const date = new Date(now);
    date.setDate(date.getDate() + offset);
    return date.setHours(Number(match[1]), Number(match[2]), 0, 0);
  };
  return onDay(0) > now ? onDay(0) : onDay(1);
}

const two = (value: number) => String(value).padStart(2, '0');

export function formatDate(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** Local `07:00`, with the date where it is more than a day from `now`. */
export function formatTime(time: number, now = time): string {
  const date = new Date(time);
  const clock = `${two(date.getHours())}:${two(date.getMinutes())}`;
  return Math.abs(time - now) < 23 * HOUR ? clock : `${formatDate(time)} ${clock}`;
}

/** Local `07:00:05`. */
export const formatClock = (time: number): string => `${formatTime(time)}:${two(new Date(time).getSeconds())}`;

/** Whole seconds, for a figure that ticks. */
export const formatElapsed = (ms: number): string => formatDuration(Math.floor(ms / SECOND) * SECOND);
