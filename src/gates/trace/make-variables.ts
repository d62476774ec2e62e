import { posix } from 'node:path';
import { type Definition, splitOutside, variable } from './definitions.ts';
import { locate, moveTo, ROOT, type Scope, type Tracer } from './scope.ts';
import { concatenate, matcher, UNKNOWN, unique, type Value, wordsOf } from './values.ts';

/** Variables of one rule, `call` or `foreach`. */
export type Locals = ReadonlyMap<string, Value>;

/** What `%` stands for where the word fits the pattern. */
export function stemOf(pattern: string, word: string): string | undefined {
  const [start = '', end] = pattern.split('%');
  if (end === undefined) return pattern === word ? '' : undefined;
  return word.startsWith(start) && word.endsWith(end) ? word.slice(start.length, word.length - end.length) : undefined;
}

function substitute(word: string, from: string, to: string): string {
  const stem = stemOf(from, word);
  return stem === undefined ? word : to.replace('%', () => stem);
}

/** Functions that work on each word of their last argument. */
const WORD_FUNCTIONS = new Map<string, (word: string, first: string, second: string) => string>([
  ['addprefix', (word, prefix) => prefix + word],
  ['addsuffix', (word, suffix) => word + suffix],
  ['patsubst', substitute],
  ['subst', (word, from, to) => (/\s/.test(from) ? UNKNOWN : word.split(from).join(to))],
  ['dir', (word) => `${posix.dirname(word)}/`],
  ['notdir', (word) => posix.basename(word)],
  ['basename', (word) => word.replace(/\.[^./]*$/, '')],
  ['filter-out', (word, all) => (wordsOf(all).some((each) => stemOf(each, word) !== undefined) ? '' : word)],
]);

/** Expands make's references to every value that they may have, and notes the variables that it meets. */
export class MakeVariables {
  readonly reached = new Set<string>();
  readonly definitions = new Map<string, Definition[]>();
  /** The texts that `$(eval ...)` was given. */
  readonly evaluated: string[] = [];
  private readonly scope: Scope;
  private readonly tracer: Tracer;

  constructor(scope: Scope, tracer: Tracer) {
    this.scope = scope;
    this.tracer = tracer;
  }

  /** No condition is judged, so every assignment counts. Undefined for a variable that nothing sets. */
  get(name: string, locals: Locals = new Map()): Value | undefined {
    if (locals.has(name)) return locals.get(name);
    if (!/^(\d|[@<^*?+|].?)$/.test(name)) this.reached.add(variable(name));
    let values = this.scope.variables.get(name);
    for (const { value, operator, condition = '' } of this.definitions.get(name) ?? []) {
      this.expand(condition, new Map([...locals, [name, ['']]]));
      let now = this.expand(value, new Map([...locals, [name, values ?? ['']]]));
      if (operator === '!=') now = now.flatMap((script) => this.tracer.script(script, this.scope));
      if (operator === '+=') values = concatenate([values ?? [''], now], ' ');
      else values = value.includes(variable(name)) ? now : unique([...(values ?? []), ...now]);
    }
    return values;
  }

  expand(text: string, locals: Locals = new Map()): Value {
    this.tracer.spend(30 + text.length + locals.size);
    const parts: Value[] = [];
    let at = 0;
    for (let start = text.indexOf('$'); start >= 0; start = text.indexOf('$', at)) {
      parts.push([text.slice(at, start)]);
      const char = text.charAt(start + 1);
      const close = { '(': ')', '{': '}' }[char];
      const [inner = ''] = close ? splitOutside(text.slice(start + 2), close, 1) : [char];
      at = start + (close ? inner.length + 3 : 2);
      const value = char === '$' ? ['$'] : this.reference(inner, locals);
      // An unset variable is empty, unless it is a part of a path: then the environment is likely to set it.
      const inPath = /[\w/.-]/.test(text.charAt(start - 1)) || /^(\/|\.\w)/.test(text.slice(at, at + 2));
      parts.push(value?.length ? value : [inPath ? UNKNOWN : '']);
    }
    const result = unique(concatenate([...parts, [text.slice(at)]]));
    this.tracer.spend(result.reduce((sum, each) => sum + each.length / 10, 0));
    return result;
  }

  private reference(inner: string, locals: Locals): Value | undefined {
    const [, name, rest = ''] = /^([a-z-]+)\s+(.*)$/s.exec(inner) ?? [];
    if (name) return this.call(name, splitOutside(rest, ','), locals);
    const [written = '', change] = splitOutside(inner, ':');
    if (change?.includes('=')) {
      const [from, to] = splitOutside(change, '=').map((side) => (change.includes('%') ? side : `%${side}`));
      return this.call('patsubst', [from ?? '', to ?? '', variable(written)], locals);
    }
    const names = this.expand(written, locals).flatMap((each) =>
      each.includes(UNKNOWN) ? [...this.definitions.keys()].filter((known) => matcher(each).test(known)) : each,
    );
    return names.flatMap((each) => this.get(each, locals) ?? []);
  }

  private call(name: string, args: string[], locals: Locals): Value {
    const [first = '', second = ''] = args;
    const expand = (text: string) => this.expand(text, locals);
    if (name === 'foreach') {
      const bound = (word: string) => new Map([...locals, [first.trim(), [word]]]);
      const items = unique(expand(second).flatMap(wordsOf));
      return [items.flatMap((word) => this.expand(args.slice(2).join(','), bound(word))).join(' ')];
    }
    if (/^(shell|eval)$/.test(name)) {
      const texts = expand(args.join(','));
      if (name === 'eval') this.evaluated.push(...texts);
      return name === 'eval'
        ? ['']
        : texts.flatMap((text) => this.tracer.script(text, this.scope)).map((text) => wordsOf(text).join(' '));
    }
    const values = args.map(expand);
    const last = values.at(-1) ?? [];
    const eachWord = (change: (word: string) => string) => last.map((list) => wordsOf(list).map(change).join(' '));
    const onWord = WORD_FUNCTIONS.get(name);
    if (onWord) {
      const others = concatenate(values.slice(0, -1), '\0').map((text) => text.split('\0'));
      return others.flatMap(([a = '', b = '']) => eachWord((word) => onWord(word, a.trim(), b.trim())));
    }
    if (name === 'call') {
      const bound = new Map([...locals, ...values.map((value, at) => [String(at), value] as const)]);
      return (values[0] ?? []).flatMap((each) => this.get(each.trim(), bound) ?? []);
    }
    if (name === 'wildcard') return eachWord((word) => this.files(word).join(' '));
    if (/^(abs|real)path$/.test(name)) return eachWord((word) => moveTo(this.scope, word).cwd);
    if (/^(if|or|and)$/.test(name))
      return [...values.slice(name === 'if' ? 1 : 0).flat(), ...(args.length < 3 ? [''] : [])];
    if (/^(first|last)?word$/.test(name)) return last.flatMap(wordsOf);
    if (/^(info|warning|error)$/.test(name)) return [''];
    return /^(strip|sort|filter|wordlist)$/.test(name) ? last : [UNKNOWN];
  }

  /** The paths that a word may stand for, as make would write them. */
  files(word: string): string[] {
    const path = locate(this.scope, word.replace(/\?|\[.*\]/g, '*'));
    return this.tracer.match(path ?? '').map((each) => posix.relative(this.scope.cwd, `${ROOT}/${each}`));
  }
}
