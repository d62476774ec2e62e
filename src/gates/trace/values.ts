/** Stands for text that only running the script would tell. To a shell it is a letter, so it survives `sh -c`. */
export const UNKNOWN = '\uE000';
/** Stands between the words of a list, which may themselves hold spaces. */
export const SEPARATOR = '\uE001';

/** Every text that a word or a variable may stand for. */
export type Value = readonly string[];

const MAX_ALTERNATIVES = 32;
const MAX_WORDS = 300;
const MAX_TEXTS = 12;
const MAX_CHARACTERS = 2_000_000;

export const unique = (value: Value): string[] => [...new Set(value)];
export const fields = (text: string): string[] => text.split(SEPARATOR).filter(Boolean);
export const wordsOf = (text: string): string[] => text.split(/[\s\uE001]+/).filter(Boolean);
export const isPattern = (text: string): boolean => /[*\uE000]/.test(text);

/** `*` stops at a slash, and UNKNOWN does not. More than three of them merge, as each multiplies the cost. */
export function matcher(pattern: string): RegExp {
  const few = pattern.split(/[*\uE000]/).length > 4 ? pattern.replace(/[*\uE000].*[*\uE000]/s, UNKNOWN) : pattern;
  const wild: Record<string, string> = { '*': '[^/]*', [UNKNOWN]: '.*', [`${UNKNOWN}/`]: '(?:.*/)?' };
  return new RegExp(`^${few.replace(/(?<![^/])\uE000\/|[^\w/]/g, (text) => wild[text] ?? `\\${text}`)}$`);
}

/** One text that covers all the alternatives: what they start and end with, around an unknown part. */
function generalize(value: Value): string {
  const [first = ''] = value;
  let [start, end] = [0, 0];
  while (start < first.length && value.every((each) => each[start] === first[start])) start++;
  while (value.every((each) => start + end < each.length && each.at(-end - 1) === first.at(-end - 1))) end++;
  return value.length === 1 ? first : first.slice(0, start) + UNKNOWN + first.slice(first.length - end);
}

/** Of too many alternatives, some stay, and a pattern covers the others. Single words go last, as they may be paths. */
export function limit(value: Value): Value {
  const all = unique(value);
  const others = all.filter((text) => /[\s\uE000\uE001]/.test(text));
  if (others.length <= MAX_TEXTS && all.length <= MAX_WORDS) return all;
  const dropped = new Set([...others.slice(MAX_TEXTS / 2), ...all.slice(MAX_WORDS / 2)]);
  return [...all.filter((text) => !dropped.has(text)), generalize([...dropped])];
}

/** Every combination of the parts. Of too many, each alternative is kept once, and a pattern covers the rest. */
export function concatenate(parts: Value[], between = ''): Value {
  return parts.slice(1).reduce((left, right) => {
    const most = Math.max(left.length, right.length);
    if (most * ((left[0]?.length ?? 0) + (right[0]?.length ?? 0)) > MAX_CHARACTERS) throw new RangeError('Too long');
    if (left.length * right.length <= Math.max(MAX_ALTERNATIVES, most)) {
      return left.flatMap((a) => right.map((b) => a + between + b));
    }
    const pair = (_: unknown, at: number) => left[at % left.length] + between + right[at % right.length];
    return unique([...Array.from({ length: most }, pair), generalize(left) + between + generalize(right)]);
  }, parts[0] ?? ['']);
}

/** The variables of a shell, over those of the shell that started it. */
export class Variables {
  /** All the values that each variable was given: a branch can be left after any assignment. */
  readonly history = new Map<string, Value>();
  private readonly own = new Map<string, Value>();
  private readonly outer: Pick<Variables, 'get' | 'describe'> | undefined;

  constructor(outer?: Pick<Variables, 'get' | 'describe'>) {
    this.outer = outer;
  }

  get(name: string): Value | undefined {
    return this.own.get(name) ?? this.outer?.get(name);
  }

  set(name: string, value: Value): this {
    this.own.set(name, limit(value));
    this.history.set(name, limit([...(this.history.get(name) ?? []), ...value]));
    return this;
  }

  /** What a program inherits, to tell one run of it from another. */
  describe(): Map<string, Value> {
    return new Map([...(this.outer?.describe() ?? []), ...[...this.own].filter(([name]) => /^[A-Z]/i.test(name))]);
  }
}
