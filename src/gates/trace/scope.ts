import { posix } from 'node:path';
import type { SyntaxNode } from 'unbash';
import type { Tree } from '../workspaces.ts';
import { isPattern, UNKNOWN, type Value, Variables } from './values.ts';

const PARENT = '/__parent__';
/** Stands for the project's root in absolute paths, such as the value of `$PWD`. In a monorepo, gates reach above it. */
export const ROOT = `${PARENT.repeat(4)}/__root__`;

/** What a shell knows at one point of a script. */
export interface Scope {
  /** Absolute, in terms of ROOT. Within a script, the variable PWD holds all the folders that it may be. */
  cwd: string;
  variables: Variables;
  functions?: Map<string, Set<SyntaxNode>>;
  /** The text of the script. */
  source?: string;
  input?: Value;
  inLoop?: boolean;
  /** The output goes to a command that judges it: `./tool | grep ok`, `test "$(./tool)" = ok`. */
  checked?: boolean;
}

/** What the tracer offers to the code that knows one program. */
export interface Tracer extends Tree {
  protect(path: string, parts?: string[]): void;
  tests: Set<string>;
  /** Files that the gate is known to run, in any role. */
  executed: Set<string>;
  /** Texts that cannot be followed, with their scopes by folder. The scripts that they name are looked up last. */
  unclear: Map<string, Map<string, Scope>>;
  /** The existing files and folders that a path with wildcards or unknown parts may be. */
  match(path: string): string[];
  /** Counts work, and throws a RangeError once there was too much. */
  spend(amount: number): void;
  /** True the first time that it is given a key in a scope: scripts may call each other in a circle. */
  firstVisit(scope: Scope, ...key: string[]): boolean;
  /** Does nothing where the same key is being run further up. */
  unlessRunning<T>(key: string, run: () => T): T | undefined;
  /** Traces a script in a new shell, or in that of `scope`, and gives what it prints. */
  script(text: string, scope: Scope, sameShell?: boolean): Value;
  command(words: string[], scope: Scope): void;
}

export type Program = (args: string[], scope: Scope, tracer: Tracer) => void;

export const subshell = (scope: Scope): Scope => ({ ...scope, variables: new Variables(scope.variables) });

export function moveTo(scope: Scope, dir = '.'): Scope {
  // An unknown start may be an absolute path, and `..` after an unknown part leads anywhere.
  const from = dir.startsWith(UNKNOWN) ? ROOT : scope.cwd;
  return { ...scope, cwd: posix.resolve(from, dir.replace(/\uE000(\/\.\.)+/g, UNKNOWN)) };
}

/** The path from the project's root. Undefined for a place that is not given in relation to it, such as `/usr/bin`. */
export function locate(scope: Scope, word: string): string | undefined {
  const { cwd } = moveTo(scope, word);
  return cwd.startsWith(PARENT) ? posix.relative(ROOT, cwd) || '.' : undefined;
}

/** Has every script protected that the text names. */
export function noteUnclear(text: string, scope: Scope, { unclear }: Tracer): void {
  unclear.set(text, (unclear.get(text) ?? new Map()).set(scope.cwd, scope));
}

/** Runs a function or a script that may call itself with ever new arguments. The third time they are unknown. */
export function recursing(key: string, args: Value, tracer: Tracer, run: (args: Value) => Value): Value {
  const round = (count: number, given: Value) => tracer.unlessRunning(`${key} ${count}`, () => run(given));
  return round(1, args) ?? round(2, args) ?? round(3, [UNKNOWN]) ?? [];
}

export const inFolder = (scope: Scope, path: string): Scope => moveTo(scope, `${ROOT}/${path}`);

/** The scope in each folder that its working folder may be. */
export function foldersOf(scope: Scope, tracer: Tracer): Scope[] {
  const here = locate(scope, '.');
  if (!here || !isPattern(here)) return [scope];
  const folders = [...(here === UNKNOWN ? ['.'] : []), ...tracer.match(here)];
  return folders.filter((dir) => tracer.list(dir).length > 0).map((dir) => inFolder(scope, dir));
}

/** The first of `names` in the working folder or above it, as tools look for their manifest. */
export function findUp(tree: Tree, scope: Scope, names: string[]): string | undefined {
  for (let here = scope; locate(here, '.'); here = moveTo(here, '..')) {
    const found = names.map((name) => locate(here, name)).find((path) => path && tree.read(path) !== undefined);
    if (found) return found;
  }
  return undefined;
}
