import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { sleepUntil, startTimer } from '../../src/sys/clock.ts';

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

test('a wait ends when the wall clock has jumped past it, as after a laptop’s sleep', async () => {
  const woke = vi.fn();
  sleepUntil(Date.now() + 5 * HOUR).then(woke);
  await vi.advanceTimersByTimeAsync(5000);
  expect(woke).not.toHaveBeenCalled();
  vi.setSystemTime(Date.now() + 6 * HOUR);
  await vi.advanceTimersByTimeAsync(1000);
  expect(woke).toHaveBeenCalled();
});

test('an abort ends a wait, begun or not, and leaves no timer', async () => {
  const controller = new AbortController();
  const wait = sleepUntil(Date.now() + HOUR, controller.signal);
  controller.abort();
  await Promise.all([wait, sleepUntil(Date.now() + HOUR, controller.signal)]);
  expect(vi.getTimerCount()).toBe(0);
});
