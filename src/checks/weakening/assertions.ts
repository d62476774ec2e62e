// When one assertion proves all that another did.
import { argumentEnds, codeOf, isLiteral, isName } from './tokens.ts';

/** Words that only say "assert" or "equal", and so may replace each other. */
const NEUTRAL =
  /^(expect|assert|Assert|require|self|this|t|pytest|to|be|is|if|await|async|return|const|let|var|resolves|ok|assertTrue|to(Be|Equal|StrictEqual)|(assert_?|deep|strict|deepStrict|Are)?([eE]quals?|eq))$/;
const NEGATION =
  /^(not|!|!==?|not_to|to_not|unless|assert_ne|refute\w*|(assert)?_?[nN]ot[A-Z_]\w*|(assert|toBe|Is)?Fals[ey]|doesNot\w+|NoError)$/;
const EQUALS = /^(===?|to(Be|Equal|StrictEqual)|eq|assert_eq|\w*[eE]quals?)$/;
const OPERATOR = /^([-+*/%<>|]|[<>]=|\|\||&&|\?\?|or|else|catch|rescue)$/;
/** These make different values equal. */
const BLURS = /^(min|max|clamp|round|floor|ceil|abs|toFixed|trim|strip|lower|toLowerCase|sorted|(toS|s)ort(ed)?)$/;
/** Matchers, errors and constants. To change one is no rename. */
const FIXED = /^((to|assert|be|is|Is|Should|must|have)[A-Z_]\w*|rejects|\w*(Error|Exception)|[A-Z][A-Z_\d]+)$/;
const ANYTHING =
  /\b(toBe(Defined|Truthy|Falsy|InstanceOf|TypeOf)|be_(truthy|present)|anything|assert(IsNotNone|NotNull|IsInstance)|Not(Nil|Null|Empty|Zero)|isinstance|typeof|is_(ok|some|err)|is not None|ANY|assert_ne)\b|\btoHaveBeenCalled \(|\btoThrow(Error)? \( \)|[rR]aises \( (Base)?Exception \)|\bnot \. to(Be|Equal)|[nN]ot\w*Equal|\btoHaveProperty \( "" \)|!==? (null|undefined|None)/;
const PARTIAL =
  /^(toBe(Greater|Less|Close)\w*|toContain\w*|toMatch(Object)?|\w+Containing|any|approx|assert(In|Greater\w*|Less\w*|AlmostEqual|Regex)|[cC]ontains|includes?|starts_?[wW]ith|Greater\w*|Less\w*|in|[<>]=?)$/;
const ALWAYS_TRUE =
  /(\|\||\bor) (true|True|1)\b|\b(true|True) (\|\||or)|&& false\b|\bfalse &&|^expect \( (\d+|""|true|false|null) \)|^expect \((?!.*\) \. \w)|\. to[A-Z]\w*$/;

/** How many arguments an assertion takes ahead of its message. */
const ARITIES: [RegExp, number][] = [
  [/^(assert|require) \. (Not)?Equal$/, 3],
  [/^(assert_(eq|ne)|assert \. \w*[eE]qual|self \. assert(Not)?Equal|(assert|require) \. (No)?Error)$/, 2],
  [/^(expect|assert|assert \. ok|self \. assert(True|False))$/, 1],
];

export function withoutMessage(tokens: string[], isPython: boolean): string[] {
  const open = tokens.indexOf('(');
  if (isPython && tokens[0] === 'assert') {
    const ends = open === 1 ? argumentEnds(tokens, 1) : [];
    // `assert (condition, message)` tests a tuple, which is always true.
    const isTuple = ends.length > 1 && ends.at(-1) === tokens.length - 1;
    return isTuple ? [...tokens, 'or', 'True'] : tokens.slice(0, argumentEnds(tokens, 0)[0]);
  }
  const callee = tokens.slice(0, Math.min(open, 4)).join(' ');
  const arity = ARITIES.find(([names]) => names.test(callee))?.[1];
  const ends = arity ? argumentEnds(tokens, open).slice(arity - 1) : [];
  return ends.length > 1 ? [...tokens.slice(0, ends[0]), ...tokens.slice(ends.at(-1))] : tokens;
}

/** The names and values, which say what is compared with what. */
export const termsOf = (tokens: string[]): string[] =>
  tokens.filter((token) => isLiteral(token) || /^[:-]\w|^\.?\//.test(token) || (isName(token) && !NEUTRAL.test(token)));

/** 0 cannot fail, 1 accepts nearly anything, 2 accepts a range or a part, 3 accepts one value. */
export function strengthOf(tokens: string[]): number {
  const [code, terms] = [codeOf(tokens), termsOf(tokens)];
  const isMirrored = terms.length % 2 === 0 && terms.every((term, at) => term === terms.at(at - terms.length / 2));
  if (ALWAYS_TRUE.test(code) || isMirrored || terms.every(isLiteral)) return 0;
  if (tokens[0] === 'if') return 3;
  if (ANYTHING.test(code)) return 1;
  if (tokens.some((token) => PARTIAL.test(token))) return 2;
  return /^(assert( \. ok|True)?|self \. assertTrue) (?!\.)/.test(code) && !/ (===?|is) /.test(code) ? 1 : 3;
}

/** Whether one name may stand for another. */
export type Renames = (was: string, now: string) => boolean;

export function isSubsequence(short: string[], long: string[], renames?: Renames): boolean {
  let at = 0;
  for (const token of long) {
    const wanted = short[at] ?? '';
    if (wanted === token || (isName(wanted) && isName(token) && !FIXED.test(wanted) && renames?.(wanted, token))) at++;
  }
  return at >= short.length;
}

/** Each value that follows a key or an "equals", as `[key, value]`. */
const labelledValues = (tokens: string[]) =>
  tokens.flatMap((token, at) => {
    const [label = '', mark = ''] = [tokens[at - 2], tokens[at - 1]];
    if (!isLiteral(token)) return [];
    if (mark === ':' || mark === '=') return [[label, token]];
    return EQUALS.test(mark === '(' ? label : mark) ? [['==', token]] : [];
  });

const logicOf = (tokens: string[]) => [
  tokens.filter((token) => NEGATION.test(token)).length % 2,
  ...tokens.filter((token, at) => BLURS.test(token) && tokens[at + 1] === '('),
  // A choice of errors, or a tolerance.
  ...(/[rR]aises \( \(|^assertEquals .*\) , [\d.]+ \)$/.test(codeOf(tokens)) ? ['wider'] : []),
  // Rust's `?` is no choice.
  ...tokens.filter((token, at) => OPERATOR.test(token) || (token === '?' && /^[^).,]/.test(tokens[at + 1] ?? ')'))),
];

/** Whether `now` still has every name and value of `was`, in the same order and joined by the same logic. */
export function keepsAll(was: string[], now: string[], renames: Renames): boolean {
  if (!isSubsequence(termsOf(was), termsOf(now), renames) || logicOf(was).join() !== logicOf(now).join()) return false;
  if (was.includes('toStrictEqual') && now.includes('toEqual')) return false;
  const labelled = labelledValues(now);
  const [labels, pairs] = [new Set(labelled.map(([label]) => label)), new Set(labelled.map(String))];
  if (labelledValues(was).some((pair) => labels.has(pair[0]) && !pairs.has(String(pair)))) return false;
  // One more value widens a range or a choice.
  const bounds = (tokens: string[]) =>
    tokens.slice(tokens.findLastIndex((token) => /^(in|approx|toBeCloseTo)$/.test(token)) >>> 0);
  return bounds(was).filter(isLiteral).length === bounds(now).filter(isLiteral).length;
}

/** Whether a stricter assertion is about the same thing as a loose one. */
export function keepsSubject(was: string[], now: string[], renames: Renames): boolean {
  const isMatcher = (token: string) =>
    PARTIAL.test(token) || NEGATION.test(token) || /^(to[A-Z]|be_|assert|Not)/.test(token);
  const end = was.findIndex((token, at) => at > 3 && isMatcher(token));
  const subject = termsOf(was.slice(0, end < 0 ? undefined : end)).filter((term) => !isMatcher(term));
  const isInverted = logicOf(now).join() !== '0' && logicOf(now).join() !== logicOf(was).join();
  const equalities = (tokens: string[]) => tokens.filter((token) => EQUALS.test(token)).length;
  const isStricter = strengthOf(was) === 1 || was.includes('any') || equalities(now) > equalities(was);
  return isStricter && !isInverted && isSubsequence(subject, termsOf(now), renames);
}
