// Markdown's block structure, in one pass. Tree parsers take minutes over a long checklist, and only blocks matter here.
import { PLAN_LIMITS } from '../../core/limits.ts';
import { rulesOut } from '../scope.ts';
import type { Source } from '../source.ts';

export interface Box {
  /** The span between the brackets. */
  start: number;
  end: number;
  ticked: boolean;
  /** Where it opens. */
  opening: number;
  /** `☐` or `☑`, which is its whole span. */
  isSymbol?: boolean;
  /** Kiro's `[ ]*`. */
  isOptional?: boolean;
}

export interface Line {
  kind: 'heading' | 'item' | 'text' | 'fence' | 'code' | 'rule' | 'front-matter';
  /** Its place among the lines. Blank lines and comments are left out. */
  index: number;
  start: number;
  end: number;
  raw: string;
  indent: number;
  /** What follows the hashes, the bullet and the box, and where that starts. */
  content: string;
  contentStart: number;
  afterBlank: boolean;
  /** Of a heading; otherwise 0. */
  level: number;
  box?: Box;
  /** The list item that it is nested in. */
  parent?: Line;
  /** The heading that it stands under. */
  section?: Line;
  /** The heading or label, such as `Out of scope`, that rules out the tasks here. */
  ruledOutBy?: Line;
  /** Of a fence: the span of its code. */
  code?: { start: number; end: number };
}

/** What pasting from a web page or a terminal leaves behind. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code
const INVISIBLE = /[\u200b\u200e\u2060\ufeff]|\x1b\[[\d;]{0,20}m/g;
const MARGIN = new RegExp(String.raw`^\s*(?:(?:${INVISIBLE.source})\s*){0,9}`);
// Phones and rich-text editors change spaces and bullets, and their exports put backslashes before punctuation.
const HEADING = /^(#{1,6})(?:\s+|$|(?<=##)(?=[\p{L}\d*[])|(?=US\W?\d))/u;
const BULLET = /^(?:\\?[-*+]|[•◦▪●‣·‐‑–—−]|\d{1,9}\\?[.)])(?:\s+|$|(?=\\?\[[ xX]?\\?\](?![(:[])))/;
const BOX =
  /^(\\?[[［【]|[(（](?=[ xX][)）] ))(\s{0,3}| ?[xX✓✔✅×х√☑]\ufe0f? ?|[-~/>!?*._+=v])\\?[\]］】)）](\*?)(?:\s+|$|(?=[\p{L}*`]))/u;
const SYMBOL_BOX = /^([☐☑☒]\ufe0f?)\s*/;
/** A box without a bullet. A line with several boxes, or one that says what its box means, is a legend. */
const BARE_BOX = /^(?:\\?\[[ xX]\\?\]|[☐☑☒]\ufe0f?)\s+(?!=|means |.*(?:\[.\]|[☐☑☒]))\S/;
/** `### 1. [ ] Title`, `### US-001: [x] Title` */
const BOX_AFTER_ID = /^((?:(?:Task|Step|Story) )?[A-Za-z-]{0,12}\d[\d.]{0,12}[:)]? \[)([ xX])\] /;
const FENCE = /^(?:(`{3,})[^`]*|(~{3,}).*)$/s;
const isRule = (text: string) => /^(?:-{3,}|\*{3,}|_{3,}|={3,})$/.test(text.replace(/[ \t]+/g, ''));

function lineAt(start: number, raw: string): Line {
  const lead = MARGIN.exec(raw)?.[0].length ?? 0;
  const content = raw.slice(lead).trimEnd().replaceAll('\u00a0', ' ');
  const indent = lead === 0 ? 0 : raw.slice(0, lead).replace(INVISIBLE, '').replaceAll('\t', '    ').length;
  const end = start + raw.length;
  return {
    kind: 'text',
    index: 0,
    start,
    end,
    raw,
    indent,
    content,
    contentStart: start + lead,
    afterBlank: false,
    level: 0,
  };
}

function consume(line: Line, pattern: RegExp): RegExpExecArray | null {
  const match = pattern.exec(line.content);
  if (match) {
    line.content = line.content.slice(match[0].length);
    line.contentStart += match[0].length;
  }
  return match;
}

function classify(line: Line): void {
  if (/^[-*_=]/.test(line.content) && isRule(line.content)) {
    line.kind = 'rule';
    return;
  }
  line.level = (line.indent < 4 && consume(line, HEADING)?.[1]?.length) || 0;
  if (line.level > 0) {
    line.kind = 'heading';
    line.content = line.content.replace(/[ \t]#+$/, '').trimEnd();
  } else if (consume(line, BULLET) || BARE_BOX.test(line.content)) line.kind = 'item';
  const box = line.kind === 'text' ? undefined : consumeBox(line);
  if (box) line.box = box;
  else if (line.kind !== 'heading' && FENCE.test(line.content)) line.kind = 'fence';
  const [, lead, late] = (line.level > 0 && !line.box && BOX_AFTER_ID.exec(line.content)) || [];
  const start = line.contentStart + (lead?.length ?? 0);
  if (late) line.box = { opening: start - 1, start, end: start + 1, ticked: late !== ' ' };
}

function consumeBox(line: Line): Box | undefined {
  const opening = line.contentStart;
  const [, bracket, mark = '', star] = consume(line, BOX) ?? [];
  if (bracket) {
    const start = opening + bracket.length;
    return { opening, start, end: start + mark.length, ticked: /[xX✓✔✅×х√☑]/.test(mark), isOptional: star === '*' };
  }
  const symbol = line.kind === 'item' && consume(line, SYMBOL_BOX)?.[1];
  if (!symbol) return undefined;
  return { opening, start: opening, end: opening + symbol.length, ticked: symbol[0] !== '☐', isSymbol: true };
}

/** A heading rules out its section, unless it is the file's title. A label such as `**Deferred:**` rules out its list. */
function noteRuledOut(lines: Line[]): void {
  const title = lines.find(({ level }) => level > 0);
  const ruling = new Set<Line>();
  let label: Line | undefined;
  for (const line of lines) {
    const { kind, section, content } = line;
    const isParagraph = kind === 'text' && !line.parent;
    if (kind === 'heading' || kind === 'rule' || (isParagraph && (line.afterBlank || content.endsWith(':'))))
      label = undefined;
    if (isParagraph && /^\*\*.*\*\*:?$|^[^:]*:$/.test(content) && rulesOut(content)) label = line;
    if (kind === 'heading' && !(line === title && line.level === 1) && rulesOut(content)) ruling.add(line);
    const by = label ?? (section && ruling.has(section) ? section : section?.ruledOutBy);
    if (by) line.ruledOutBy = by;
  }
}

/** Text over `===` or `---` is a heading, unless it is a field that only lacks a blank line before a rule. */
function underlines(rule: Line, above: Line | undefined): above is Line {
  const standsAlone = above?.kind === 'text' && !above.parent && (above.afterBlank || above.index === 0);
  return (
    standsAlone &&
    !rule.afterBlank &&
    /^[-=]+$/.test(rule.content) &&
    !/^[*_>]|^(?:passes|status):/i.test(above.content)
  );
}

const NEXT_FIELD = / [|·•/] (?=\*\*[^*]{1,30}(?::\*\*|\*\*:))/g;

/** `**Requires:** T1 | **Status:** done` is read as a line for each field. */
function fieldsIn(line: Line): Line[] {
  if (line.box || !line.content.startsWith('**') || (line.kind !== 'text' && line.kind !== 'item')) return [line];
  const { content, contentStart, raw, start } = line;
  const cuts = Array.from(content.matchAll(NEXT_FIELD), ({ index }) => index);
  if (cuts[0] === undefined) return [line];
  const rest = cuts.map((cut, at) => {
    const text = content.slice(cut + 3, cuts[at + 1]);
    const { kind, indent, parent, section } = line;
    return { ...lineAt(contentStart + cut + 3, text), kind, indent, parent, section, index: line.index + at + 1 };
  });
  const end = contentStart + cuts[0];
  return [Object.assign(line, { end, raw: raw.slice(0, end - start), content: content.slice(0, cuts[0]) }), ...rest];
}

export function scan(source: Source): Line[] {
  const { text } = source;
  const lines: Line[] = [];
  const items: Line[] = [];
  const frontMatterEnd = /^---[ \t]*[\r\n]+[\w-]+:[\s\S]{0,20000}?^---[ \t]*$/my.exec(text)?.[0].length ?? 0;
  let section: Line | undefined;
  let fence: Line | undefined;
  let commentEnd = 0;
  for (const { 0: raw, index: start } of text.matchAll(/[^\r\n]+/g)) {
    if (start < commentEnd || raw.trim() === '') continue;
    const previous = lines.at(-1);
    const line = lineAt(start, raw);
    line.index = lines.length;
    line.afterBlank = previous !== undefined && start - previous.end > (text.startsWith('\r\n', previous.end) ? 2 : 1);
    if (start < frontMatterEnd) line.kind = 'front-matter';
    else if (fence) {
      Object.assign(line, { kind: 'code', parent: fence.parent, section });
      if (closes(line, fence)) {
        fence.code = { start: fence.end, end: start };
        fence = undefined;
      }
    } else if (line.content.startsWith('<!--')) {
      commentEnd = text.indexOf('-->', start) + 3;
      if (commentEnd < 3) throw source.fault(start, 'this comment is never closed', 'End it with -->.');
      continue;
    } else {
      if (raw.startsWith('<<<<<<< ')) throw source.conflict(start);
      classify(line);
      if (line.kind === 'rule' && underlines(line, previous)) {
        Object.assign(previous, { kind: 'heading', level: line.content.startsWith('=') ? 1 : 2, end: line.end });
        section = enter(previous, section);
        continue;
      }
      while (items.length > 0 && (line.level > 0 || line.indent < (items.at(-1)?.indent ?? 0) + 2)) items.pop();
      Object.assign(line, { parent: items.at(-1), section });
      if (line.kind === 'heading') section = enter(line, section);
      if (line.kind === 'item') source.checkNesting(items.push(line), start);
      if (line.kind === 'fence') fence = line;
    }
    for (const part of fieldsIn(line)) lines.push(part);
    if (lines.length > PLAN_LIMITS.lines)
      throw source.fault(undefined, 'more than 500,000 lines', 'Split it into several plans.');
  }
  if (
    fence &&
    /^\s*(?:[-*+] \[.\]|#{2,6} )|"passes"/m.test(
      lines
        .slice(fence.index)
        .map((line) => line.content)
        .join('\n'),
    )
  ) {
    throw source.fault(fence.start, 'this code fence is never closed, which hides the tasks below', 'Close it.');
  }
  noteRuledOut(lines);
  return lines;
}

function closes({ content }: Line, fence: Line): boolean {
  const [, backticks, tildes] = FENCE.exec(fence.content.slice(0, 100)) ?? [];
  return /^(?:`+|~+)$/.test(content) && content.startsWith(backticks ?? tildes ?? '```');
}

function enter(heading: Line, current: Line | undefined): Line {
  heading.section = current;
  while (heading.section && heading.section.level >= heading.level) heading.section = heading.section.section;
  return heading;
}

/** The lines of a heading's section, without the rule that may close it. */
export function linesUnder(heading: Line, lines: Line[], stops?: ReadonlySet<Line>): Line[] {
  const isUnder = (line?: Line) => line && (line.level === 0 || line.level > heading.level) && !stops?.has(line);
  let to = heading.index + 1;
  while (isUnder(lines[to])) to++;
  while (lines[to - 1]?.kind === 'rule') to--;
  return lines.slice(heading.index + 1, to);
}

/** The headings over a line, nearest first. */
export const headingsOver = ({ section }: Line): Line[] => (section ? [section, ...headingsOver(section)] : []);

export const isUnderAny = ({ section }: Line, headings: ReadonlySet<Line>): boolean =>
  section !== undefined && (headings.has(section) || isUnderAny(section, headings));

export const isInside = ({ parent }: Line, item: Line): boolean =>
  parent !== undefined && (parent === item || isInside(parent, item));
