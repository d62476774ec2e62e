/** A file's text in forms of the same length, so that a position in one holds in the others. */
export interface Source {
  raw: string;
  /** Without comments. */
  text: string;
  /** Without comments, and with each string's content replaced by `_`. */
  code: string;
  /** From each bracket to its partner. */
  partners: Map<number, number>;
  /** For each position, the bracket that is open there, or -1. */
  parents: Int32Array;
}

export interface Span {
  start: number;
  end: number;
}

export interface Named extends Span {
  name: string;
}

export const contains = ({ start, end }: Span, at: number): boolean => start <= at && at < end;

/** Finds the last of `spans` that contains a position, without a search. */
export function locatorOf<T extends Span>({ code }: Source, spans: T[]): (at: number) => T | undefined {
  const numbers = new Int32Array(code.length);
  for (const [index, { start, end }] of spans.entries()) numbers.fill(index + 1, start, end);
  return (at) => (numbers[at] ? spans[numbers[at] - 1] : undefined);
}

const blank = (found: string) => found.replace(/[^\n]/g, ' ');

export const matches = (text: string, pattern?: RegExp): RegExpExecArray[] =>
  pattern ? [...text.matchAll(new RegExp(pattern, 'dgm'))] : [];

export function readSource(raw: string, syntax: { comment: RegExp; string: RegExp }): Source {
  const pattern = new RegExp(`(?<comment>${syntax.comment.source})|(?<!\\\\)(?:${syntax.string.source})`, 'gm');
  let [text, code, at] = ['', '', 0];
  for (const { 0: found, index, groups } of raw.matchAll(pattern)) {
    const between = raw.slice(at, index);
    text += between + (groups?.comment ? blank(found) : found);
    code += between + (groups?.comment ? blank(found) : `"${'_'.repeat(found.length - 2)}"`);
    at = index + found.length;
  }
  [text, code] = [text + raw.slice(at), code + raw.slice(at)];

  const partners = new Map<number, number>();
  const parents = new Int32Array(code.length);
  const open: number[] = [];
  for (let index = 0; index < code.length; index++) {
    parents[index] = open.at(-1) ?? -1;
    const char = code.charAt(index);
    const partner = ')]}'.includes(char) ? open.pop() : undefined;
    if (partner !== undefined) partners.set(partner, index).set(index, partner);
    else if ('([{'.includes(char)) open.push(index);
  }
  return { raw, text, code, partners, parents };
}

/** Past the bracket that closes the one at `at`. */
export const pastGroup = (source: Source, at: number): number => (source.partners.get(at) ?? source.code.length) + 1;

const CONTINUES = /\s*\??\.\w/y;

/** Where the statement that starts at `start` ends, over as many lines as its brackets and chained calls take. */
export function endOfStatement(source: Source, start: number, stops = ';,'): number {
  const { code } = source;
  let at = start;
  while (at < code.length) {
    const char = code.charAt(at);
    CONTINUES.lastIndex = at;
    if ('([{'.includes(char)) at = pastGroup(source, at);
    else if (')]}'.includes(char) || stops.includes(char)) break;
    else if (char === '\n' && !/[\\.]\r?$/.test(code.slice(at - 2, at)) && !CONTINUES.test(code)) break;
    else at++;
  }
  return Math.min(at, code.length);
}

export const enclosingBracket = ({ parents }: Source, at: number): number => parents[at] ?? -1;

export const startOfLine = ({ code }: Source, at: number): number => (at > 0 ? code.lastIndexOf('\n', at - 1) + 1 : 0);

const MAX_HEAD = 1000;

/** The code ahead of `at` in its statement, or else the line before: `if (ready)` for the brace that follows it. */
export function headBefore({ code, partners }: Source, at: number): Span {
  const limit = Math.max(0, at - MAX_HEAD);
  const end = limit + code.slice(limit, at).trimEnd().length;
  const isBoundary = (here: number) =>
    code[here] === '\n'
      ? !/(&&|\|\|)$/.test(code.slice(limit, here).trimEnd().slice(-2))
      : '{}(['.includes(code.charAt(here));
  let start = end;
  while (start > limit && !isBoundary(start - 1)) start = Math.min(start - 1, partners.get(start - 1) ?? start);
  return { start: Math.max(start, limit), end };
}

export const codeOf = ({ code }: Source, { start, end }: Span): string => code.slice(start, end).trim();

export const indentAt = ({ code }: Source, line: number): number => code.slice(line, line + 200).search(/[^ \t]|$/);

/** Where the lines that are indented under the one at `start` end. */
export function endOfIndented(source: Source, start: number): number {
  const indent = indentAt(source, startOfLine(source, start));
  let end = endOfStatement(source, start, '');
  while (end < source.code.length) {
    const next = endOfStatement(source, end + 1, '');
    if (source.code.slice(end + 1, next).trim() !== '' && indentAt(source, end + 1) <= indent) break;
    end = next;
  }
  return end;
}

/** The items of the bracket at `at`, split at its own commas. */
export function itemsOf(source: Source, at: number): Span[] {
  const close = pastGroup(source, at) - 1;
  const items: Span[] = [];
  let start = at + 1;
  for (let here = start; here <= close; here++) {
    if (here === close || source.code[here] === ',') {
      if (source.code.slice(start, here).trim()) items.push({ start, end: here });
      start = here + 1;
    } else if ('([{'.includes(source.code.charAt(here))) here = pastGroup(source, here) - 1;
  }
  return items;
}

/** What only satisfies a type checker: `user!.name`, `user?.name`, `load()?` and `user as User`. */
const TYPE_NOISE = /(?<=[\w)\]])(?:!(?!=)|\?(?=[),;]))|\?(?=\.)|\bas +\w+(?:\[\])?/g;
const TOKEN = /"_*"|\d\w*(?:\.\d\w*|\.(?![\w.]))?|[\p{L}\w$]+|=>|[=!<>]=+|&&|\|\||[^\s,;\\]/gu;

const plainNumber = (text: string) => text.toLowerCase().replace(/_|\.0*$|(?<=\.\d+)0+$/g, '');

/** The words, literals and operators of a span: the same whatever a formatter did to layout, quotes and commas. */
export function tokensOf({ text, code }: Source, { start, end }: Span): string[] {
  // One character more, since it tells whether a last `?` is noise.
  const found = code
    .slice(start, end + 1)
    .replace(TYPE_NOISE, blank)
    .slice(0, end - start)
    .matchAll(TOKEN);
  return [...found].map(({ 0: token, index }) => {
    if (!token.startsWith('"')) return /^\d/.test(token) ? plainNumber(token) : token;
    const content = text.slice(start + index + 1, start + index + token.length - 1);
    const unescaped = content.replace(/\\[xuU]\w+/g, (code) => code.toLowerCase());
    return `"${unescaped.replace(/\\?['"]/g, '').replace(/\s*\n\s*/g, ' ')}"`;
  });
}
