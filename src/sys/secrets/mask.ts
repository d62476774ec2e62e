// Replaces secrets with their names. Mask before clipping: half of a value is not recognised.
import { findSecrets } from './known.ts';

/** The fields of events and results that hold words. The others, such as ids and commands, are acted on. */
const WORDS =
  /^(?:text|note|reason|detail|message|finalMessages|summary|output|next|advice|caveats|question|refusal|code|path|files|allowable|byGates|saved|location)$/;
/** No secret is longer, so of a very long line only this much is held back. */
const LONGEST = 20_000;

/** Secrets that `earlier` has stay, so that the earlier part of a text is not changed. */
export function mask(text: string, earlier = ''): string {
  const kept = new Set(earlier && findSecrets(earlier).map(({ value }) => value));
  let [masked, position] = ['', 0];
  for (const { name, value, start } of findSecrets(text)) {
    if (kept.has(value)) continue;
    if (start >= position) masked += `${text.slice(position, start)}[secret: ${name}]`;
    position = Math.max(position, start + value.length);
  }
  return masked + text.slice(position);
}

/** A copy of plain data, with its words masked, or with `all` of its strings. */
export function maskData<T>(data: T, all = false): T {
  if (typeof data === 'string') return (all ? mask(data) : data) as T;
  if (Array.isArray(data)) return data.map((item) => maskData(item, all)) as T;
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, one]) => [key, maskData(one, all || WORDS.test(key))]),
  ) as T;
}

/** How much of a text that is still growing can be masked now: whole lines, and no half of a private key. */
export function completeLength(text: string): number {
  const key = text.lastIndexOf('-----BEGIN ');
  const isOpen =
    key >= 0 && text.length - key < LONGEST && /^[^\n]{0,40}PRIVATE(?![\s\S]*-----END.*\n)/.test(text.slice(key));
  const whole = text.slice(0, isOpen ? key : undefined);
  const lines = Math.max(whole.lastIndexOf('\n'), whole.lastIndexOf('\r')) + 1;
  if (text.length - lines <= 2 * LONGEST) return lines;
  const [from, cut] = [text.length - 2 * LONGEST, text.length - LONGEST];
  const split = findSecrets(text.slice(from)).find(({ start, value }) => from + start + value.length > cut);
  return Math.min(cut, from + (split?.start ?? Infinity));
}

/** Passes on a stream of bytes, masked. Call it without a chunk at the end. */
export function maskedStream(write: (chunk: Buffer) => void): (chunk?: Buffer) => void {
  let held = '';
  return (chunk) => {
    const text = held + (chunk?.toString('latin1') ?? '');
    const length = chunk ? completeLength(text) : text.length;
    held = text.slice(length);
    if (length > 0) write(Buffer.from(mask(text.slice(0, length)), 'latin1'));
  };
}
