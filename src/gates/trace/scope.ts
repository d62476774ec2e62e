import { posix } from 'node:path';
import type { Tree } from '../workspaces.ts';
import { commandsOf, endOfExpansion, startsExpansion } from './shell.ts';

const PARENT = '/<parent>';
/** Stands for the project's root in absolute paths, such as the value of `$PWD`. In a monorepo, gates reach above it. */
export const ROOT = `${PARENT.repeat(4)}/<root>`;
/** Stands for a value that only running the script would tell. */
export const UNKNOWN = '<?>';

/** What a shell knows at one point of a script. */
export interface Scope {
  /** Absolute, in terms of ROOT. */
  cwd: string;
  variables: Map<string, string>;
}

/** What the tracer offers to the code that knows one program. */
export interface Tracer extends Tree {
  protect(path: string, parts?: string[]): void;
  /** Notes a file that a test runner is told to run. */
  noteTest(path: string): void;
  /** True the first time that it is given a key: scripts may call each other in a circle. */
  firstVisit(...key: string[]): boolean;
  script(text: string, scope: Scope): void;
  command(words: string[], scope: Scope): void;
}

export type Program = (args: string[], scope: Scope, tracer: Tracer) => void;

export const scopeAt = (dir: string): Scope => ({ cwd: posix.join(ROOT, dir), variables: new Map() });

export const moveTo = (scope: Scope, dir = '.'): Scope => ({ ...scope, cwd: posix.resolve(scope.cwd, dir) });

/** The path from the project's root. Undefined for a place that is not given in relation to it, such as `/usr/bin`. */
export function locate(scope: Scope, word: string): string | undefined {
  const absolute = posix.resolve(scope.cwd, word);
  return absolute.startsWith(PARENT) && !absolute.includes(UNKNOWN) ? posix.relative(ROOT, absolute) || '.' : undefined;
}

/** The first of `names` in the working folder or above it, as tools look for their manifest. */
export function findUp(tree: Tree, scope: Scope, names: string[]): string | undefined {
  for (let here = scope; locate(here, '.'); here = moveTo(here, '..')) {
    const found = names.map((name) => locate(here, name)).find((path) => path && tree.read(path) !== undefined);
    if (found) return found;
  }
  return undefined;
}

/** What the commands that scripts use to find their own folder would print. */
function outputOf(script: string, scope: Scope): string {
  let { cwd } = scope;
  let output = UNKNOWN;
  for (const { words } of commandsOf(script)) {
    const [program] = words.filter((word) => !word.includes('='));
    const last = expand(words.at(-1) ?? '', scope);
    if (program === 'cd') cwd = posix.resolve(cwd, last);
    else if (program === 'pwd') output = cwd;
    else if (program === 'dirname') output = posix.dirname(last);
    else if (program === 'realpath' || program === 'readlink') output = posix.resolve(cwd, last);
    else if (last === '--show-toplevel') output = ROOT;
  }
  return output;
}

function parameterValue(parameter: string, scope: Scope): string {
  const [, name = '', modifier = ''] = /^(\w+|[@*])(?:\[0\])?(.*)$/s.exec(parameter) ?? [];
  const value = name === 'PWD' ? scope.cwd : scope.variables.get(name === 'BASH_SOURCE' ? '0' : name);
  if (/^:?[-=]/.test(modifier)) return value ?? expand(modifier.replace(/^:?./, ''), scope);
  if (value === undefined) return UNKNOWN;
  if (modifier === '%/*') return posix.dirname(value);
  return modifier ? UNKNOWN : value;
}

const MAX_WORD = 10_000;
const MAX_EXPANSIONS = 40;

/** Fills in the variables of a word. `onCommand` is told of each command that the word runs. */
export function expand(word: string, scope: Scope, onCommand?: (script: string) => void): string {
  if (word.split(/\$[({]/).length > MAX_EXPANSIONS) return UNKNOWN;
  let result = '';
  for (let at = 0; at < word.length && result.length < MAX_WORD; ) {
    const name = word[at] === '$' ? /^(?:[a-z_]\w*|[\d@*])/i.exec(word.slice(at + 1))?.[0] : undefined;
    if (name) {
      result += parameterValue(name, scope);
      at += name.length + 1;
    } else if (startsExpansion(word, at)) {
      const end = endOfExpansion(word, at);
      const inner = word.slice(at + (word[at] === '`' ? 1 : 2), end - 1);
      const isParameter = word.startsWith('${', at);
      if (!isParameter) onCommand?.(inner);
      result += isParameter ? parameterValue(inner, scope) : outputOf(inner, scope);
      at = end;
    } else result += word[at++];
  }
  return result;
}
