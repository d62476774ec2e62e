import { StringDecoder } from 'node:string_decoder';
import { clipMiddle } from '../core/text.ts';

const MAX_LINE = 1024 * 1024;
const KEPT_HEAD = 16 * 1024;
const KEPT_TAIL = 48 * 1024;

/**
 * Splits a stream of JSON lines in bounded memory. A huge line loses the middle of its long strings, and so stays
 * valid: dropping it or cutting off its end could lose the very event that holds the agent's claim.
 */
export function eventLines(onLine: (line: string) => void, maxLine = MAX_LINE) {
  const decoder = new StringDecoder('utf8');
  let line = '';

  function append(text: string): void {
    line += text;
    if (line.length <= maxLine) return;
    if (line.startsWith('{')) line = shortenStrings(line);
    if (line.length > maxLine * 0.75) line = `…${clipMiddle(line, KEPT_HEAD + KEPT_TAIL)}`;
  }

  function deliver(): void {
    const whole = line;
    line = '';
    onLine(whole.endsWith('\r') ? whole.slice(0, -1) : whole);
  }

  return {
    push(chunk: Buffer) {
      const [first = '', ...others] = decoder.write(chunk).split('\n');
      append(first);
      for (const text of others) {
        deliver();
        append(text);
      }
    },
    /** Delivers a last line that has no newline. */
    end() {
      if (line !== '') deliver();
    },
  };
}

/** `json` may break off anywhere, also inside a string. */
function shortenStrings(json: string): string {
  const parts: string[] = [];
  let inString = false;
  for (let start = 0; start < json.length; inString = !inString) {
    const end = nextQuote(json, start) + 1;
    const part = json.slice(start, end);
    parts.push(inString && part.length > KEPT_HEAD + KEPT_TAIL ? withoutMiddle(part) : part);
    start = end;
  }
  return parts.join('');
}

function nextQuote(json: string, from: number): number {
  let at = json.indexOf('"', from);
  while (at !== -1 && isEscaped(json, at)) at = json.indexOf('"', at + 1);
  return at === -1 ? json.length : at;
}

function isEscaped(json: string, at: number): boolean {
  let backslashes = 0;
  while (json[at - backslashes - 1] === '\\') backslashes++;
  return backslashes % 2 === 1;
}

const withoutMiddle = (literal: string): string =>
  `${literal.slice(0, cutNear(literal, KEPT_HEAD))} […] ${literal.slice(cutNear(literal, literal.length - KEPT_TAIL))}`;

/** A place at or just before `at` that is not inside an escape, the longest of which is `\u0000`. */
function cutNear(literal: string, at: number): number {
  for (let i = at; i > at - 6; i--) {
    if (literal[i] === '\\') return isEscaped(literal, i) ? i - 1 : i;
  }
  return at;
}
