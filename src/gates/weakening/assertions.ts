import { itemsOf, type Source, type Span, tokensOf } from './source.ts';
import { fillIn, type Lookup } from './variables.ts';

export interface Assertion {
  /** A `condition` leads to a failure, as in Go. A `case` is a row of a table of cases. */
  kind: 'assertion' | 'condition' | 'case';
  /** Equal for assertions that differ only in layout or in their message. */
  key: string;
  /** Equal also where one of them keeps a part in a variable. */
  spelledOut: string;
  tokens: string[];
  /** 0 cannot fail, 1 accepts nearly anything, 2 accepts a range or a part, 3 accepts one value. */
  strength: 0 | 1 | 2 | 3;
  /** What may keep it from running or failing, each as it completes "2 tests ...". */
  obstacles: string[];
  /** The functions and variables that its values come from, and whether the test file itself defines each. */
  origins: Map<string, boolean>;
}

const LITERAL = /^(["\d]|(true|false|null|undefined|nil|None|True|False|NaN)$)/;
const NEGATION =
  /^(not|!|!=+|assert_ne|refute\w*|(assert)?_?[nN]ot[A-Z_]\w*|(assert|toBe|Is)?Fals[ey]|doesNot\w+|NoError)$/;
const OPERATOR = /^([-+*/%?<>]|[<>]=|\|\||or|if)$/;
/** Words that say how to compare, not what. */
const VOCABULARY =
  /^(expect|assert\w*|Assert|require|self|t|pytest|to|be|to[A-Z]\w*|(deep|strict|deepStrict|Are)?[eE]quals?|eq|ok|is|not|in|and|or|if|await|resolves|rejects|True|False)$/;

const ANYTHING =
  /\b(toBe(Defined|Truthy|Falsy|InstanceOf|TypeOf)|anything|assert(IsNotNone|NotNull|IsInstance)|Not(Nil|Null|Empty|Zero)|isinstance|typeof|is_(ok|some|err)|is not None|ANY)\b|\btoHaveBeenCalled \(|\btoThrow(Error)? \( \)|[rR]aises \( (Base)?Exception \)|\bnot \. to(Be|Equal)|\bassert_ne\b|[nN]ot\w*Equal|\btoHaveProperty \( "[^"]*" \)|!==? (null|undefined|None)/;
const PARTIAL =
  /\b(toBe(Greater|Less|Close)\w*|toContain\w*|toMatch|toMatchObject|\w+Containing|any|approx|assert(In|Greater\w*|Less\w*|AlmostEqual|Regex)|Contains|contains|includes|startsWith|startswith|match|Greater\w*|Less\w*)\b| (in|[<>]=?) /;
const TRUTHINESS = /^(assert( \. ok|True)?|self \. assertTrue) /;

const isLiteral = (token: string) => LITERAL.test(token);
const isName = (token: string) => /^[\p{L}_$]/u.test(token) && !isLiteral(token) && !VOCABULARY.test(token);
const withoutBrackets = (tokens: string[]) => tokens.filter((token) => token !== '(' && token !== ')');

/** A string that holds a `$` may well be computed. */
const shapeOf = (tokens: string[]) =>
  tokens.map((token) => token.replace(/^"[^$]*$/, '""').replace(/^".*\$.*/s, '$')).join(' ');

/** Free of brackets, and of the quotes that a key may do without. */
const keyOf = (tokens: string[]) =>
  withoutBrackets(tokens)
    .join(' ')
    .replace(/"(\w+)" :/g, '$1 :');

function cannotFail(tokens: string[], operands: string[][]): boolean {
  const code = shapeOf(tokens);
  if (/(\|\||\bor) (true|True|1)\b|\b(true|True) (\|\||or)|(&&|\band) (false|False)\b|\bfalse &&/.test(code))
    return true;
  // `expect(x)` with no matcher.
  if (tokens[0] === 'expect' && operands.length === 1 && !/\) \. \w|\bto\b/.test(code)) return true;
  if (/^expect \( (\d+|""|true|false|null) \)/.test(code) || !code.split(' ').some(isName)) return true;
  const sides = withoutBrackets(tokens.filter((token) => !/^(assert|if)$/.test(token)))
    .join(' ')
    .split(/ [=!]==? /);
  const [left, right] = sides.length === 2 ? sides : operands.map((operand) => operand.join(' '));
  return left !== undefined && left === right;
}

function strengthOf(tokens: string[], operands: string[][], kind: Assertion['kind']): Assertion['strength'] {
  if (kind === 'case' || (kind === 'condition' && tokens[0] !== 'if')) return 3;
  if (cannotFail(tokens, operands)) return 0;
  if (kind === 'condition') return 3;
  const code = shapeOf(tokens);
  if (ANYTHING.test(code)) return 1;
  if (PARTIAL.test(code)) return 2;
  return TRUTHINESS.test(code) && !/ (===?|is) |^assert \. (?!ok)/.test(code) ? 1 : 3;
}

/** How many arguments an assertion takes before its message. */
function arityOf(callee: string): number {
  if (/^(expect|assert|assert\.ok|assert!|self\.assert(True|False))$/.test(callee)) return 1;
  if (/^(assert_(eq|ne)!|assert\.\w*[eE]qual|self\.assert(Not)?Equal)$/.test(callee))
    return /\.[A-Z]/.test(callee) ? 3 : 2;
  return callee === 'require.Equal' ? 3 : Number.POSITIVE_INFINITY;
}

/** A variable of such a name is part of the assertion. Other variables are set-up, which may change freely. */
const EXPECTATION = /^(want|expected)/i;

export function readAssertion(
  source: Source,
  { kind, obstacles, ...span }: Span & Pick<Assertion, 'kind' | 'obstacles'>,
  { lookUp, ownFunctions }: { lookUp: Lookup; ownFunctions: ReadonlySet<string> },
): Assertion {
  const code = source.code.slice(span.start, span.end);
  const callee = kind === 'assertion' ? /^[\w.!]+(?=\()/.exec(code)?.[0] : undefined;
  let tokens = tokensOf(source, span);
  let operands: string[][] = [];
  if (callee) {
    const open = span.start + callee.length;
    const close = source.partners.get(open) ?? span.end;
    operands = itemsOf(source, open)
      .slice(0, arityOf(callee))
      .map((item) => tokensOf(source, item));
    const tail = tokensOf(source, { start: close, end: span.end });
    tokens = [...tokensOf(source, { start: span.start, end: open + 1 }), ...operands.flat(), ...tail];
    if (operands[0]?.join() === 't') operands.shift();
    if (callee === 'expect' && tail[3] === '(') operands.push(tail.slice(4, -1));
  }
  const strength = strengthOf(tokens, operands, kind);
  const filled = fillIn(tokens, lookUp);
  const roots = filled.filter((token, at) => isName(token) && filled[at - 1] !== '.' && filled[at + 1] !== ':');
  const origins = new Map(roots.map((name) => [name, ownFunctions.has(name)]));
  tokens = fillIn(tokens, (name) => (EXPECTATION.test(name) ? lookUp(name) : undefined));
  return { kind, tokens, key: keyOf(tokens), spelledOut: keyOf(filled), strength, obstacles, origins };
}

function isSubsequence(short: string[], long: string[]): boolean {
  let at = 0;
  for (const token of long) if (token === short[at]) at++;
  return at >= short.length;
}

/** Literals, and constants such as `Status.OK`. */
const valuesOf = ({ tokens }: Assertion) =>
  tokens.filter(
    (token, at) =>
      isLiteral(token) ||
      (/^[A-Z]/.test(token) &&
        isName(token) &&
        /^[.:]$/.test(tokens[at - 1] ?? '') &&
        tokens[at + 1] !== '(' &&
        !/[a-z]/.test(tokens[at - 1] === '.' ? token : '')),
  );
const logicOf = ({ tokens, kind }: Assertion) =>
  [
    tokens.filter((token) => NEGATION.test(token)).length % 2,
    ...tokens.filter((token) => OPERATOR.test(token) || (kind === 'condition' && token === '&&')),
  ].join(' ');

/** Whether `now` no longer reaches the code under test, though it reads the same. */
export function isFaked(was: Assertion, now: Assertion): boolean {
  const imported = [...was.origins].flatMap(([name, isOwn]) => (isOwn ? [] : name));
  return imported.some((name) => now.origins.size === 0 || now.origins.get(name));
}

export const isSame = (was: Assertion, now: Assertion): boolean =>
  now.strength >= was.strength && (was.key === now.key || was.spelledOut === now.spelledOut);

/**
 * Whether `now` proves all that `was` did: after a rename, with one more argument or field, or with a stricter matcher.
 * `names` are those that the test still uses: to drop one of them from an assertion is no rename.
 */
export function isAsGood(was: Assertion, now: Assertion, names: ReadonlySet<string>): boolean {
  if (now.strength < was.strength || (was.kind === 'case') !== (now.kind === 'case')) return false;
  const dropped = was.tokens.filter((token) => isName(token) && !now.tokens.includes(token));
  if (now.strength > was.strength) {
    const subject = was.tokens.filter(isName)[0];
    return subject !== undefined && now.tokens.includes(subject) && isSubsequence(subjectValues(was), valuesOf(now));
  }
  if (dropped.some((name) => names.has(name)) || logicOf(was) !== logicOf(now)) return false;
  if (now.tokens.filter(isName).length < was.tokens.filter(isName).length - 1) return false;
  return isSubsequence(valuesOf(was), valuesOf(now));
}

/** The values that go into the call under test, as against the bound that its result is compared with. */
const subjectValues = (assertion: Assertion) =>
  valuesOf({ ...assertion, tokens: assertion.tokens.slice(0, Math.max(0, assertion.tokens.indexOf(')'))) });

/** How much of what two assertions look at is the same, from 0 to 1. */
export const likeness = (a: Assertion, b: Assertion): number => overlap(subjectsOf(a), subjectsOf(b));

const subjectsOf = ({ tokens }: Assertion) => new Set(tokens.filter((token) => isName(token) || isLiteral(token)));

export function overlap(left: ReadonlySet<string>, right: ReadonlySet<string>): number {
  let shared = 0;
  for (const token of left) if (right.has(token)) shared++;
  return shared === 0 ? 0 : shared / (left.size + right.size - shared);
}
