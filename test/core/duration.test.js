import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, formatTime, HOUR, nextTimeOfDay, parseDuration } from '../../src/core/duration.ts';

test('durations need a unit, and more than nothing', () => {
  expect(['90s', '15m', '1.5h', '1h 30m', '2D'].map(parseDuration)).toEqual([9e4, 9e5, 54e5, 54e5, 48 * HOUR]);
  for (const text of ['', '10', '0s', '-5m', '1e3s', 'h', '5 minutes']) expect(parseDuration(text)).toBeUndefined();
});

test('a duration that is shown reads back as nearly the same', () => {
  const property = fc.property(fc.integer({ min: 1000, max: 100 * HOUR }), (ms) => {
    expect(Math.abs(parseDuration(formatDuration(ms)) - ms)).toBeLessThanOrEqual(ms * 0.06);
  });
  fc.assert(property, { seed: 1 });
});

test('a time of day is the next one to come', () => {
  const property = fc.property(fc.integer({ min: 17e11, max: 19e11 }), (now) => {
    const then = nextTimeOfDay('7:00', now);
    expect([formatTime(then), then > now, then - now <= 25 * HOUR]).toEqual(['07:00', true, true]);
  });
  fc.assert(property, { seed: 1 });
  for (const text of ['24:00', '7', '07:60']) expect(nextTimeOfDay(text, 0)).toBeUndefined();
});
