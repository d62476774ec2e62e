import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { startTimer } from '../../src/sys/clock.ts';

const HOUR = 3_600_000;
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('a timer can run for longer than 24 days', () => {
  const fired = vi.fn();
  startTimer(2000 * HOUR, fired);
  vi.advanceTimersByTime(1999 * HOUR);
  expect(fired).not.toHaveBeenCalled();
  vi.advanceTimersByTime(HOUR);
  expect(fired).toHaveBeenCalledOnce();
});

test('restart counts from now, and does not revive a cancelled timer', () => {
  const fired = vi.fn();
  const timer = startTimer(100, fired);
  vi.advanceTimersByTime(90);
  timer.restart();
  vi.advanceTimersByTime(90);
  expect(fired).not.toHaveBeenCalled();
  vi.advanceTimersByTime(10);
  timer.cancel();
  timer.restart();
  vi.advanceTimersByTime(1000);
  expect(fired).toHaveBeenCalledOnce();
});
