/** A file's text in two forms of the same length, so that a position in one holds in the other. */
export interface Source {
  /** Without comments. */
  text: string;
  /** Without comments, and with each string's content replaced by `_`. */
  code: string;
  /** From each bracket to its partner. */
  partners: Map<number, number>;
}

export interface Span {
  start: number;
  end: number;
}

export const contains = ({ start, end }: Span, at: number): boolean => start <= at && at < end;

export function readSource(raw: string, syntax: { comment: RegExp; string: RegExp }): Source {
  const pattern = new RegExp(`(?<comment>${syntax.comment.source})|${syntax.string.source}`, 'gm');
  const blank = (found: string) => found.replace(/[^\n]/g, ' ');
  let [text, code, at] = ['', '', 0];
  for (const { 0: found, index, groups } of raw.matchAll(pattern)) {
    const between = raw.slice(at, index);
    text += between + (groups?.comment ? blank(found) : found);
    code += between + (groups?.comment ? blank(found) : `"${'_'.repeat(found.length - 2)}"`);
    at = index + found.length;
  }
  [text, code] = [text + raw.slice(at), code + raw.slice(at)];

  const partners = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    const partner = '([{'.includes(bracket) ? void open.push(index) : open.pop();
    if (partner !== undefined) partners.set(partner, index).set(index, partner);
  }
  return { text, code, partners };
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

/** The bracket that is open at `at`, or -1. */
export function enclosingBracket({ code, partners }: Source, at: number): number {
  for (let back = at - 1; back >= 0; back--) {
    if ('([{'.includes(code.charAt(back))) return back;
    back = partners.get(back) ?? back;
  }
  return -1;
}

export const startOfLine = ({ code }: Source, at: number): number => (at > 0 ? code.lastIndexOf('\n', at - 1) + 1 : 0);

/** Where the lines that are indented under the one at `start` end. */
export function endOfIndented(source: Source, start: number): number {
  const indentAt = (at: number) => /^[ \t]*/.exec(source.code.slice(at, at + 200))?.[0].length ?? 0;
  const indent = indentAt(startOfLine(source, start));
  let end = endOfStatement(source, start, '');
  while (end < source.code.length) {
    const next = endOfStatement(source, end + 1, '');
    if (source.code.slice(end + 1, next).trim() !== '' && indentAt(end + 1) <= indent) break;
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

/** The words, literals and operators of a span: the same whatever a formatter did to layout, quotes and commas. */
export function tokensOf({ text, code }: Source, { start, end }: Span): string[] {
  const found = code.slice(start, end).matchAll(/"_*"|\d[\w]*(?:\.\d\w*)?|[\p{L}\w$]+|=>|[=!<>]=+|&&|\|\||[^\s,;\\]/gu);
  return [...found].map(({ 0: token, index }) => {
    if (!token.startsWith('"')) return /^\d/.test(token) ? token.toLowerCase().replaceAll('_', '') : token;
    const content = text.slice(start + index + 1, start + index + token.length - 1);
    return `"${content.replace(/\\?['"]/g, '').replace(/\s*\n\s*/g, ' ')}"`;
  });
}
