import { type Assertion, readAssertion } from './assertions.ts';
import type { Language } from './languages.ts';
import { obstaclesIn, tableObstacles } from './obstacles.ts';
import {
  contains,
  enclosingBracket,
  endOfIndented,
  endOfStatement,
  headBefore,
  itemsOf,
  locatorOf,
  matches,
  type Named,
  pastGroup,
  readSource,
  type Source,
  type Span,
  startOfLine,
  tokensOf,
} from './source.ts';
import { switchesOf } from './switches.ts';
import { functionsIn, variablesIn } from './variables.ts';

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

function blocksOf(source: Source, body: Language['body'], pattern?: RegExp): Named[] {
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
    const [from = 0, to = 0] = indices?.groups?.name ?? indices?.groups?.otherName ?? string ?? [];
    const name = text.slice(from, to).replace(/['"`\\]/g, '');
    return { name, start: body === 'call' ? index : startOfDecorators(source, index), end };
  });
}

/** The `if` that leads to a failure, or the failure itself where it stands alone. */
function conditionOf(source: Source, failure: Span, language: Language): Span {
  const ahead = [failure.start, ...(language.body === 'indent' ? [] : [enclosingBracket(source, failure.start)])];
  for (const { start, end } of ahead.map((at) => headBefore(source, Math.max(at, 0)))) {
    const offset = source.code.slice(start, end).search(/\b(?:el)?if\b/);
    if (offset >= 0) return { start: start + offset, end: source.code[end - 1] === ':' ? end - 1 : end };
  }
  return failure;
}

/** Angle brackets may hold commas and line breaks, which otherwise end a statement. */
function endOfTypeAssertion(source: Source, start: number): number {
  const count = (end: number, bracket: RegExp) => source.code.slice(start, end).split(bracket).length;
  let end = endOfStatement(source, start);
  while (end < Math.min(source.code.length, start + 5000) && count(end, /</) > count(end, /(?<!=)>/)) {
    end = endOfStatement(source, end + 1);
  }
  return end;
}

type Found = Span & Pick<Assertion, 'kind'>;

function findAssertions(source: Source, language: Language): Found[] {
  const found: Found[] = [];
  const add = (span: Span, kind: Assertion['kind']) => found.push({ ...span, kind });
  for (const { 0: head, index } of matches(source.code, language.assertion)) {
    const stops = /^(assert|refute)_\w+$/.test(head) ? ';' : language.body === 'indent' ? ';,:' : ';,';
    const end =
      head === 'expectTypeOf'
        ? endOfTypeAssertion(source, index)
        : endOfStatement(source, index, head === 'assert' ? ';,' : stops);
    // One that holds others, such as a property or a block, is judged by them.
    const outer = found.at(-1);
    if (outer && contains(outer, index) && !head.startsWith('.')) found.pop();
    if (!(outer && contains(outer, index) && head.startsWith('.'))) add({ start: index, end }, 'assertion');
  }
  const failures = matches(source.code, language.failure).map(({ 0: head, index }) =>
    conditionOf(source, { start: index, end: index + head.search(/[ (]|$/) }, language),
  );
  // Where a file has real assertions, a `throw` in it is far more likely to be part of a stub.
  const failuresCount = found.length === 0 || !language.failure?.test('throw');
  if (failuresCount) for (const span of failures) add(span, 'condition');
  for (const { 0: head, index } of matches(source.code, language.table)) {
    for (const span of itemsOf(source, index + head.length - 1)) add(span, 'case');
  }
  return found;
}

/** Python's `assert (condition, message)` is always true. */
function assertsTuple(source: Source, { start, end }: Span): boolean {
  const open = start + (/^assert *\(/.exec(source.code.slice(start, end))?.[0].length ?? 0) - 1;
  return open > start && !source.code.slice(pastGroup(source, open), end).trim() && itemsOf(source, open).length > 1;
}

/** `test.skip(condition)` looks like a test, but it is a switch. */
const DECLARES_TEST = /=>|\bfunction\b|\bfn\b|"\s*,\s*\w+\s*\)|\("_*"\)/;

/** What a file tests: each test with its assertions, and whatever keeps it from running. */
export function outline(path: string, raw: string, language: Language): Unit[] {
  const source = readSource(raw, language);
  const isPython = path.endsWith('.py');
  const obstaclesAt = obstaclesIn(source, language);
  const variablesAt = variablesIn(source);
  const ownFunctions = functionsIn(source);
  const suites = blocksOf(source, language.body, language.suite);
  const declared = blocksOf(source, language.body, language.test).filter(
    ({ start, end }) => language.body !== 'call' || DECLARES_TEST.test(source.code.slice(start, end)),
  );
  const testAt = locatorOf(source, declared);
  const functions = blocksOf(source, language.body, language.helper).filter(({ start }) => !testAt(start));

  const unitOf = (block: Named, kind: Unit['kind']): Unit & Named => {
    const suite = suites.filter((each) => contains(each, block.start)).map(({ name }) => name);
    const tokens = kind === 'rest' && declared.length > 0 ? [] : tokensOf(source, block);
    const switches = kind === 'test' ? obstaclesAt(block) : [];
    return { ...block, kind, path, suite: suite.join(' '), tokens, assertions: [], switches };
  };
  const rest = unitOf({ name: '', start: 0, end: raw.length }, 'rest');
  const helpers = functions.map((each) => unitOf(each, 'helper'));
  const tests = declared.map((each) => unitOf(each, 'test'));
  const units = [rest, ...helpers, ...tests];
  const ownerAt = locatorOf(source, units);

  for (const found of findAssertions(source, language)) {
    const owner = ownerAt(found.start) ?? rest;
    const obstacles = found.kind === 'case' ? tableObstacles(source, found) : obstaclesAt(found, owner);
    const known = { lookUp: variablesAt(owner.start, found.start), ownFunctions };
    const assertion = readAssertion(source, { ...found, obstacles }, known);
    owner.assertions.push(isPython && assertsTuple(source, found) ? { ...assertion, strength: 0 } : assertion);
  }

  // A script without declared tests is one test.
  const layout = { source, suites, helpers, tests: tests.length > 0 ? tests : [rest] };
  for (const { what, tests: held } of switchesOf(path, layout, language)) {
    for (const unit of held) unit.switches.push(what);
  }
  // Python runs only the last function of a name.
  const last = new Map(tests.map((test) => [`${test.suite} ${test.name}`, test]));
  for (const test of isPython ? tests : []) {
    if (last.get(`${test.suite} ${test.name}`) !== test) test.switches.push('hidden by another of the same name');
  }
  return units;
}
