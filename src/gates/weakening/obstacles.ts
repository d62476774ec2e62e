import type { Language } from './languages.ts';
import {
  codeOf,
  contains,
  enclosingBracket,
  endOfIndented,
  endOfStatement,
  headBefore,
  indentAt,
  locatorOf,
  matches,
  type Named,
  pastGroup,
  type Source,
  type Span,
  startOfLine,
} from './source.ts';

/** A bracketed or indented block. */
interface Block extends Span {
  /** The code that opens it, such as `if (ready)`. */
  head: string;
}

const CONDITION = /(^|[;\s])(if|else|elif|unless)\b/;
const BARE_CONDITION = /(^|[;\s])(if ?\(\)|else|(el)?if .*:)$|(&&|\|\||\?)$/s;
const LOOP = /(^|[;\s])(for|while|loop|do)\b/;
const OTHER_CONTROL = /^$|(^|[;\s])(try|catch|except|finally|switch|match|case|select|with)\b/;
const NEVER_ENTERED = /\b(if|while)[\s(]*(false|False|0|!true|None|null)\b\s*([):]|&&|and\b|$)|\b(of|in) \[\]/;
const SWALLOWS = /\b(suppress|catch_unwind)\b|[rR]aises\(\s*AssertionError/;
const RETHROWS = /\b(throw|raise|fail|reject)\b|\bdone(\(\w|\))/;
const FUNCTION = /^(?:async +)?(?:function|def) +(?!test)(\w+)|^(?:const|let) +(\w+) *=.*=>$/s;
const NEARBY = 400;
const MAX_NESTING = 30;

function withEmptyBrackets(code: string): string {
  let depth = 0;
  return code.replace(/[()]|[^()]+/g, (part) => {
    if (part === ')') depth--;
    return (part === '(' ? depth++ : depth) === 0 ? part : '';
  });
}

function bracketAround(source: Source, at: number): Block | undefined {
  const start = enclosingBracket(source, at);
  return start < 0
    ? undefined
    : { start, end: pastGroup(source, start), head: codeOf(source, headBefore(source, start)) };
}

/** Each line that opens an indented block, in their order. */
const indentedBlocks = (source: Source): Block[] =>
  matches(source.code, /^[ \t]*(?:async|def|class|if|elif|else|unless|for|while|with|try|except|finally)\b/)
    .filter(({ index }) => enclosingBracket(source, index) < 0)
    .map(({ index }) => ({
      start: index,
      end: endOfIndented(source, index),
      head: source.code.slice(index, endOfStatement(source, index, '')).trim(),
    }));

/** The `catch` or `except` that follows a block. */
function handlerOf(source: Source, { start, end, head }: Block): string | undefined {
  const next = /^\s*(\.?catch|except)\b[^{\n]*/.exec(source.code.slice(end, end + NEARBY));
  if (!next) return undefined;
  const at = end + next[0].search(/\S/);
  if (next[1] !== 'except') return source.code.slice(at, endOfStatement(source, at));
  const isOwn = head === 'try:' && indentAt(source, start) === indentAt(source, startOfLine(source, at));
  return isOwn ? source.code.slice(at, endOfIndented(source, at)) : undefined;
}

/** A row may be left out by what follows its table. */
export function tableObstacles(source: Source, row: Span): string[] {
  const end = pastGroup(source, enclosingBracket(source, row.start));
  return /^(\s*\.(slice|filter)\b|\[[^\]]*:)/.test(source.code.slice(end, end + 40)) ? ['cut short'] : [];
}

/**
 * Tells what may keep the code at a span from running, or from failing. Each answer completes "2 tests ...".
 * It looks no further out than the body of `owner`.
 */
export function obstaclesIn(source: Source, language: Language): (span: Span, owner?: Named) => string[] {
  const { code } = source;
  const indented = language.body === 'indent' ? locatorOf(source, indentedBlocks(source)) : undefined;
  const uses = new Map<string, number>();
  for (const [word] of matches(code, /\w+/)) uses.set(word, (uses.get(word) ?? 0) + 1);

  /** The innermost first. */
  function blocksAround(at: number): Block[] {
    const around = (inner: number) => (indented ? indented(inner - 1) : bracketAround(source, inner));
    const blocks: Block[] = [];
    for (let block = around(at); block && blocks.length < MAX_NESTING; block = around(block.start)) blocks.push(block);
    return blocks;
  }

  const passedOver = matches(code, /\b(?:return|continue)\b/).flatMap(({ 0: word, index }): Span[] => {
    const blocks = blocksAround(index);
    const hasFailed = language.failure?.test(code.slice(Math.max(blocks[0]?.start ?? 0, index - NEARBY), index));
    if (hasFailed && CONDITION.test(blocks[0]?.head ?? '')) return [];
    const left = blocks.find(({ head }) =>
      word === 'continue' ? LOOP.test(head) : ![CONDITION, LOOP, OTHER_CONTROL].some((kind) => kind.test(head)),
    );
    return [{ start: endOfStatement(source, index, ';'), end: left?.end ?? code.length }];
  });

  const isUncalled = (head: string, owner?: Named) => {
    const [, declared, assigned] = FUNCTION.exec(head) ?? [];
    const name = declared ?? assigned ?? '';
    // A helper may be called from other files.
    return name !== owner?.name && uses.get(name) === 1;
  };
  const ignoresFailures = (block: Block) => {
    const handler = handlerOf(source, block);
    return SWALLOWS.test(block.head) || (handler !== undefined && !RETHROWS.test(handler));
  };

  return ({ start, end }, owner) => {
    const from = owner?.name ? owner.start : -1;
    // An indented block starts with its line, but is not around that line's own code.
    const here = indented ? startOfLine(source, start) : start;
    const blocks = blocksAround(start).filter((block) => from < block.start && block.start < here);
    const prefix = codeOf(source, indented ? { start: here, end: start } : headBefore(source, start));
    // What opens a call's arguments is no condition, whatever stands earlier on its line.
    const heads = blocks.filter((block) => code[block.start] !== '(').map(({ head }) => head);
    const conditions = heads.filter((head) => CONDITION.test(head));
    if (BARE_CONDITION.test(withEmptyBrackets(prefix)) && !code.startsWith('if', start)) conditions.push(prefix);
    const isCaught = /\.catch\(\s*\(\w*\)\s*=>\s*\{\s*\}\s*\)\s*$/.test(code.slice(Math.max(start, end - 80), end));
    return [
      ...conditions.map(() => 'put behind a condition'),
      ...[prefix, ...heads].filter((head) => NEVER_ENTERED.test(head)).map(() => 'cut short'),
      ...passedOver.filter((span) => span.start > from && contains(span, start)).map(() => 'cut short'),
      ...(isCaught || blocks.some(ignoresFailures) ? ['made to ignore failures'] : []),
      ...(blocks.some(({ head }) => head.endsWith('setTimeout')) ? ['put off with a timer'] : []),
      ...(heads.some((head) => isUncalled(head, owner)) ? ['moved to a function that nothing calls'] : []),
    ];
  };
}
