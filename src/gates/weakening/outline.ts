import { type Assertion, readAssertion } from './assertions.ts';
import { DEAD_BRANCH, EARLY_RETURN, type Language } from './languages.ts';
import {
  contains,
  enclosingBracket,
  endOfIndented,
  endOfStatement,
  itemsOf,
  pastGroup,
  readSource,
  type Source,
  type Span,
  startOfLine,
  tokensOf,
} from './source.ts';

/** A test, a helper function, or whatever else a file holds. */
export interface Unit {
  kind: 'test' | 'helper' | 'rest';
  path: string;
  name: string;
  /** The names of the suites around it. */
  suite: string;
  tokens: string[];
  assertions: Assertion[];
  /** Each thing that holds it back, as it completes "2 tests ...". */
  switches: string[];
}

interface Block extends Span {
  name: string;
}

const matches = (text: string, pattern?: RegExp) => (pattern ? [...text.matchAll(new RegExp(pattern, 'dgm'))] : []);

/** Decorators, attributes and annotations belong to what follows them. */
function startOfDecorators(source: Source, start: number): number {
  let first = startOfLine(source, start);
  if (!/^\s*((pub|public|async)\s+|[@#[].*)?$/.test(source.code.slice(first, start))) return start;
  for (let at = first - 1; at > 0; at--) {
    at = Math.min(at, source.partners.get(at) ?? at);
    if (at > 0 && source.code[at - 1] !== '\n') continue;
    const line = source.code.slice(at, first).trim();
    if (line !== '' && !/^(@(?!test\b)|#\[|\[)/.test(line)) return first;
    if (line !== '') first = at;
  }
  return /^\s*(@|#\[|\[)/.test(source.code.slice(0, first)) && endOfStatement(source, 0, '') >= first - 2 ? 0 : first;
}

function blocksOf(source: Source, body: Language['body'], pattern?: RegExp): Block[] {
  const { code, text } = source;
  return matches(code, pattern).map(({ 0: head, index, indices }) => {
    let end: number;
    let title = index;
    if (body === 'indent') end = endOfIndented(source, index);
    else if (body === 'braces') {
      let at = index + head.length;
      while (at < code.length && !'{;'.includes(code.charAt(at)))
        at = code[at] === '(' ? pastGroup(source, at) : at + 1;
      end = code[at] === '{' ? pastGroup(source, at) : at;
    } else {
      end = endOfStatement(source, index);
      // The title is in the last call of `test.each(cases)('title', ...)`.
      title = source.partners.get(index + code.slice(index, end).trimEnd().length - 1) ?? index;
    }
    const string = /"_*"/d.exec(code.slice(title, end))?.indices?.[0]?.map((at) => at + title);
    const [from = 0, to = 0] = indices?.groups?.name ?? indices?.groups?.arrow ?? string ?? [];
    const name = text.slice(from, to).replace(/['"`\\]/g, '');
    return { name, start: body === 'call' ? index : startOfDecorators(source, index), end };
  });
}

/** The `if` that leads to a failure, or the failure itself where it stands alone. */
function conditionOf(source: Source, at: number, language: Language): Span {
  const line = startOfLine(source, at);
  const brace = enclosingBracket(source, at);
  let end = at;
  if (!/\bif\b/.test(source.code.slice(line, at))) {
    end = language.body === 'indent' ? source.code.slice(0, line).trimEnd().length : Math.max(brace, 0);
  }
  // A condition may run over several lines.
  const closing = source.code.slice(0, end).replace(/[\s:{]+$/, '').length - 1;
  const start = startOfLine(source, Math.min(closing, source.partners.get(closing) ?? closing));
  const found = /\b(?:el)?if\b/.exec(source.code.slice(start, end));
  return found
    ? { start: start + found.index, end: closing + 1 }
    : { start: at, end: at + (/^[\w.]+/.exec(source.code.slice(at))?.[0].length ?? 0) };
}

function assertionsOf(source: Source, language: Language): (Assertion & Span)[] {
  const found: (Assertion & Span)[] = [];
  const add = (span: Span, kind: Assertion['kind']) => found.push({ ...span, ...readAssertion(source, span, kind) });
  for (const { 0: head, index } of matches(source.code, language.assertion)) {
    const stops = /^(assert|refute)_\w+$/.test(head) ? ';' : language.body === 'indent' ? ';,:' : ';,';
    const end = endOfStatement(source, index, head === 'assert' ? ';,' : stops);
    // One that holds others, such as a property or a block, is judged by them.
    const outer = found.at(-1);
    if (outer && contains(outer, index) && !head.startsWith('.')) found.pop();
    if (!(outer && contains(outer, index) && head.startsWith('.'))) add({ start: index, end }, 'assertion');
  }
  const failures = matches(source.code, language.failure).map(({ index }) => conditionOf(source, index, language));
  // Where a file has real assertions, a `throw` in it is far more likely to be part of a stub.
  const failuresCount = found.length === 0 || !language.failure?.test('throw');
  if (failuresCount) for (const span of failures) add(span, 'condition');
  for (const { 0: head, index } of matches(source.code, language.table)) {
    for (const span of itemsOf(source, index + head.length - 1)) add(span, 'case');
  }
  return found;
}

/** Whether a `return` leaves the test itself, and not a callback inside it. */
function leavesTest(source: Source, at: number, test: Block, language: Language): boolean {
  if (language.body === 'indent') return !/\n\s*(async )?def (?!test)/.test(source.code.slice(test.start, at));
  const opensFunction = /(=>|\bfunc(tion)?\b.*|\|)\s*$/;
  let functions = 0;
  for (let open = enclosingBracket(source, at); open > test.start; open = enclosingBracket(source, open)) {
    const head = source.code.slice(startOfLine(source, open), open);
    if (source.code[open] === '{' && opensFunction.test(head) && !/\.Run\(|^func /.test(head)) functions++;
  }
  return functions <= (language.body === 'call' ? 1 : 0);
}

/** What a file tests: each test with its assertions, and whatever keeps it from running. */
export function outline(path: string, raw: string, language: Language): Unit[] {
  const source = readSource(raw, language);
  const whole = { name: '', start: 0, end: raw.length };
  const suites = blocksOf(source, language.body, language.suite);
  // `test.skip(condition)` looks like a test, but it is a switch.
  const declared = blocksOf(source, language.body, language.test);
  const tests = declared.filter(
    (test) =>
      language.body !== 'call' ||
      /=>|\bfunction\b|\bfn\b|"\s*,\s*\w+\s*\)|\("_*"\)/.test(source.code.slice(test.start, test.end)),
  );
  const helpers = blocksOf(source, language.body, language.helper).filter(
    ({ start }) => !tests.some((test) => contains(test, start)),
  );

  const unitOf = (block: Block, kind: Unit['kind']): Unit & Block => {
    const suite = suites.filter((each) => contains(each, block.start)).map(({ name }) => name);
    const tokens = kind === 'rest' && tests.length > 0 ? [] : tokensOf(source, block);
    return { ...block, kind, path, suite: suite.join(' '), tokens, assertions: [], switches: [] };
  };
  const rest = unitOf(whole, 'rest');
  const blocks = [...helpers.map((each) => unitOf(each, 'helper')), ...tests.map((each) => unitOf(each, 'test'))];
  const ownerAt = (at: number) => blocks.findLast((block) => contains(block, at)) ?? rest;
  // A script without declared tests is one test.
  const runnable = tests.length > 0 ? blocks.filter(({ kind }) => kind === 'test') : [rest];

  const assertions = assertionsOf(source, language);
  for (const assertion of assertions) ownerAt(assertion.start).assertions.push(assertion);

  for (const { what, pattern, reach } of language.switches) {
    for (const { 0: found, index } of matches(reach === 'comment' ? raw : source.code, pattern)) {
      const owner = ownerAt(index);
      const suite = suites.findLast((each) => contains(each, index)) ?? whole;
      let covered = runnable;
      if (reach === 'test' || reach === 'scope') {
        if (owner.kind === 'test' || runnable[0] === owner) covered = [owner];
        else if (reach === 'test') covered = [];
        else if (owner.kind === 'helper' && !/^(set_?up|TestMain)/i.test(owner.name)) {
          covered = runnable.filter(({ tokens }) => tokens.includes(owner.name));
        } else covered = runnable.filter(({ start }) => contains(suite, start));
      }
      for (const unit of covered) unit.switches.push(reach === 'comment' ? `${what} (${found.trim()})` : what);
    }
  }
  for (const pattern of [EARLY_RETURN, DEAD_BRANCH]) {
    for (const { index } of matches(source.code, pattern)) {
      const owner = ownerAt(index);
      const precedes = assertions.some(({ start }) => start >= index && ownerAt(start) === owner);
      if (pattern === DEAD_BRANCH && owner === rest) for (const unit of runnable) unit.switches.push('cut short');
      else if (precedes && (pattern === DEAD_BRANCH || leavesTest(source, index, owner, language)))
        owner.switches.push('cut short');
    }
  }
  // Python runs only the last function of a name.
  const isShadowed = (unit: Unit & Block) =>
    path.endsWith('.py') &&
    blocks.some((other) => other.start > unit.start && other.name === unit.name && other.suite === unit.suite);
  for (const unit of runnable.filter(isShadowed)) unit.switches.push('hidden by another of the same name');
  return [...blocks, rest];
}
