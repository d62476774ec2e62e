// The "Open Questions" section of a PRD. An answer is a line beneath its question, starting with "Answer:".
import { oneLine } from '../core/text.ts';
import type { Splice } from '../sys/text.ts';
import { isInside, type Line, linesUnder, scan } from './markdown/lines.ts';
import { Source } from './source.ts';

const HEADING = /^[^\p{L}]*(?:open|unresolved|outstanding) questions?\b/iu;
const NONE = /^\W*(?:none|n\/a|nothing|no(?: open)? questions)\b[^?]*$/i;
const ANSWER = /(?:^|(?<=\? ))[\s>*_-]*(?:answer|decision|decided|resolved)[*_]*:[*_]*\s*(?=\S)/i;

export interface PrdQuestion {
  question: string;
  answer?: string;
  /** The edit that puts an answer beneath it. */
  answerWith(text: string): Splice;
}

/** A list has a question an item. Without a list, each line that asks something is one. */
function questionsUnder(lines: Line[]): Line[][] {
  const isList = lines.some(({ kind }) => kind === 'item');
  const groups: Line[][] = [];
  for (const line of lines) {
    const head = groups.at(-1)?.[0];
    const isAnswer = line.content.search(ANSWER) === 0;
    const starts = isList ? line.kind === 'item' && !line.parent : line.kind === 'text' && line.content.includes('?');
    if (starts && !isAnswer) groups.push([line]);
    else if (head && (isAnswer || isInside(line, head) || (line.kind === 'text' && !line.afterBlank)))
      groups.at(-1)?.push(line);
  }
  return groups;
}

/** Without those that are ticked or struck out. */
export function questionsIn(file: string, text: string): PrdQuestion[] {
  const source = new Source(file, text);
  const lines = scan(source);
  const sections = lines.filter(({ level, content }) => level > 0 && HEADING.test(content));
  return sections
    .flatMap((heading) => questionsUnder(linesUnder(heading, lines)))
    .flatMap((group) => {
      const [head, end] = [group[0], group.at(-1)?.end ?? 0];
      if (!head || head.box?.ticked || head.content.startsWith('~~') || NONE.test(head.content)) return [];
      const rows = group.map(({ content }) => content);
      const at = rows.findIndex((row) => ANSWER.test(row));
      const [before = '', ...after] = rows[at]?.split(ANSWER) ?? [];
      const margin = ' '.repeat((head.box ? head.box.start - 1 : head.contentStart) - head.start);
      const lead = `${source.eol}${head.kind === 'item' ? `${margin}- ` : ''}Answer: `;
      return {
        question: oneLine((at === -1 ? rows : [...rows.slice(0, at), before]).join(' ')),
        answer: at === -1 ? undefined : oneLine([...after, ...rows.slice(at + 1)].join(' ')),
        answerWith: (words: string) => ({ start: end, end, text: lead + oneLine(words) }),
      };
    });
}
