// Text in terminal columns. string-width is exact for more emoji, but takes longer to load than all of `ralph status`.
import { eastAsianWidth } from 'get-east-asian-width';

const EMOJI_STYLE = 0xfe0f;
const INVISIBLE = /[\p{Mn}\p{Me}\u200b-\u200f\u2060]/u;

/** Where terminals disagree, as on joined emoji, this takes the wider view. */
function columnsOf(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x300 || code === EMOJI_STYLE) return 1;
  return INVISIBLE.test(character) ? 0 : eastAsianWidth(code);
}

export const widthOf = (text: string): number => [...text].reduce((sum, character) => sum + columnsOf(character), 0);

/** The longest start of `text` that fits. */
export function startOf(text: string, width: number): string {
  let [length, used] = [0, 0];
  for (const character of text) {
    used += columnsOf(character);
    if (used > width) break;
    length += character.length;
  }
  return text.slice(0, length);
}

/** Breaks one line at spaces, and inside a word only where that alone is too long. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (let rest = text.trimEnd(); ; ) {
    const fitting = startOf(rest, width) || ([...rest.slice(0, 2)][0] ?? '');
    if (fitting.length === rest.length) return [...lines, rest];
    const words = rest.slice(0, Math.max(0, rest.lastIndexOf(' ', fitting.length))).trimEnd();
    lines.push(words || fitting);
    rest = rest.slice((words || fitting).length).trimStart();
  }
}

/** Breaks a shell command with backslashes, so that it still works when it is pasted. `indent` is in spaces. */
export function wrapCommand(command: string, width: number, indent: number): string[] {
  const margin = ' '.repeat(indent);
  if (widthOf(margin + command) <= width) return [margin + command];
  const lines: string[] = [];
  let line = margin;
  for (const word of command.match(/(?:'[^']*'|"[^"]*"|\\.|\S)+/g) ?? []) {
    const joined = line === margin ? line + word : `${line} ${word}`;
    if (widthOf(joined) + 2 <= width) {
      line = joined;
      continue;
    }
    if (line !== margin) lines.push(`${line} \\`);
    const pieces = widthOf(margin + word) + 2 <= width ? [margin + word] : breakWord(word, width);
    line = pieces.pop() ?? '';
    lines.push(...pieces);
  }
  return [...lines, line];
}

/** A backslash means nothing inside single quotes, so they are closed before it and opened again after it. */
function breakWord(word: string, width: number): string[] {
  const pieces: string[] = [];
  let [piece, quote] = ['', ''];
  for (const character of word) {
    const isEscaped = quote !== "'" && piece.endsWith('\\');
    if (widthOf(piece + character) + 3 > width && piece !== '' && !isEscaped) {
      const single = quote === "'" ? quote : '';
      pieces.push(`${piece}${single}\\`);
      piece = single;
    }
    if (!isEscaped && (quote ? character === quote : `'"`.includes(character))) quote = quote ? '' : character;
    piece += character;
  }
  return [...pieces, piece];
}
