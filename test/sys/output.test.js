import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Excerpt } from '../../src/sys/output.ts';

const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n', 'é', '€', '😀'), maxLength: 80, size: 'max' });
const chunkSize = fc.integer({ min: 1, max: 50 });
const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 500 });

function feed(sink, content, size) {
  const bytes = Buffer.from(content);
  for (let at = 0; at < bytes.length; at += size) sink.push(bytes.subarray(at, at + size));
}

test('an excerpt is the whole text, or a true start and end within the limit', () => {
  check(text, chunkSize, fc.integer({ min: 8, max: 200 }), (content, size, maxBytes) => {
    const excerpt = new Excerpt(maxBytes);
    feed(excerpt, content, size);
    if (Buffer.byteLength(content) <= maxBytes) return void expect(excerpt.text()).toBe(content);
    const [head, tail] = excerpt.text().split(/\n\[… \d+ bytes left out …\]\n/);
    expect([content.startsWith(head), content.endsWith(tail)]).toEqual([true, true]);
    expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(maxBytes);
    expect(Buffer.byteLength(head + tail)).toBeGreaterThanOrEqual(maxBytes - 6);
  });
});
