// The body of a commit message, as labelled fields of any text. Only a label starts a line, so no text can pass for one.
import { oneLine } from './text.ts';

export type Field = [label: string, text: string];

const WIDTH = 72;
/** These start a line that goes on from the last one: after a space, and within a word that fits no line. */
const [NEXT_WORD, SAME_WORD] = ['  ', '   '];
const QUOTE = '>';

/** What forges, CI services and Ralph itself act on, wherever a message has it: each in two halves. */
const COMMANDS: [RegExp, RegExp][] = [
  [/[#@]/, /\w/],
  [/!|GH-|\/(?:issues|pulls?|merge_requests|work_items)\//, /\d/],
  [/\[/, /(?:skip|ci|no|actions)\\*[ _-]/],
  [/Ralph/, /-[\w\\-]+:/],
  [/\w/, /-by:/],
  [/skip/, /-checks:/],
  [/BREAKING/, /[ -]CHANGES?:/],
  [/\*NO/, /_CI/],
];
const between = (text: string) =>
  new RegExp(
    COMMANDS.map(([start, end]) => String.raw`(?<=${start.source})${text}(?=\\*${end.source})`).join('|'),
    'gi',
  );
const [TO_ESCAPE, ESCAPED] = [between(''), between(String.raw`\\`)];

/** With a backslash in whatever would close an issue, mention someone, name an author or skip CI. */
export const escapeCommands = (text: string): string => text.replace(TO_ESCAPE, '\\');

/** Breaks a line between words, and starts each further line with `indent`. */
export function wrapPlain(line: string, width: number, indent: string): string {
  const [first = '', second, ...words] = line.split(' ');
  const lines = [second === undefined ? first : `${first} ${second}`];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (longer.length <= width) lines[lines.length - 1] = longer;
    else lines.push(indent + word);
  }
  return lines.join('\n');
}

function wrap(start: string, text: string, width: number): string[] {
  const lines = [start];
  const longest = new RegExp(`[^]{1,${width - SAME_WORD.length}}`, 'gu');
  for (const word of escapeCommands(oneLine(text)).split(' ')) {
    for (const [at, part] of (word.match(longest) ?? []).entries()) {
      const line = `${lines.at(-1)} ${part}`;
      if (at === 0 && line.length <= width) lines[lines.length - 1] = line;
      else lines.push((at === 0 ? NEXT_WORD : SAME_WORD) + part);
    }
  }
  return lines;
}

/** A text of several lines is quoted below its label. */
export function writeField([label, text]: Field, width = WIDTH): string {
  const lines = text.trim().split(/\n/);
  const quoted = () => [`${label}:`, ...lines.flatMap((line) => wrap(QUOTE, line, width))];
  return (lines.length > 1 ? quoted() : wrap(`${label}:`, text, width)).join('\n');
}

/** Trailers are fields too. Other lines, such as a subject or what a person has added, are passed over. */
export function readFields(lines: readonly string[]): Field[] {
  const fields: Field[] = [];
  let open: Field | undefined;
  for (const line of lines) {
    if (open && line.startsWith(SAME_WORD)) open[1] += line.trim();
    else if (open && line.startsWith(NEXT_WORD)) open[1] += `${/(?:^|\n)$/.test(open[1]) ? '' : ' '}${line.trim()}`;
    else if (open && line.startsWith(QUOTE)) open[1] += `\n${line.slice(QUOTE.length).trim()}`;
    else {
      const [, label, text = ''] = /^([A-Z][\w' -]*(?:\([\w, -]*\))?):(?: (.*))?$/.exec(line) ?? [];
      open = label === undefined ? undefined : [label, text];
      if (open) fields.push(open);
    }
  }
  return fields.map(([label, text]) => [label, label.startsWith('Ralph-') ? text : text.trim().replace(ESCAPED, '')]);
}
