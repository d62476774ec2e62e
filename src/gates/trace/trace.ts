import { posix } from 'node:path';
import type { GateFile } from '../../core/gate.ts';
import { isInstalled } from '../../core/generated.ts';
import type { Tree } from '../workspaces.ts';
import { runCommand } from './command.ts';
import { isJustfile } from './just.ts';
import { MAKEFILES } from './make.ts';
import { scriptsIn } from './packages.ts';
import { ROOT, type Scope, type Tracer } from './scope.ts';
import { languageOf, protectNamed, roleOf } from './scripts.ts';
import { Shell } from './shell.ts';
import { isPattern, matcher, UNKNOWN, Variables } from './values.ts';

/** Roughly, in characters of commands. */
const MAX_WORK = 8_000_000;
const MAX_DEPTH = 100;
/** These end a walk through links that lead in a circle. */
const MAX_FOLDER_DEPTH = 12;
const MAX_PATHS = 200_000;

/** Remembers answers. A word of a command may name a folder where a file was expected, or nothing at all. */
function cached<T>(look: (path: string) => T, otherwise: T): (path: string) => T {
  const answers = new Map<string, T>();
  return (path) => {
    try {
      if (!answers.has(path)) answers.set(path, path ? look(path) : otherwise);
    } catch {
      answers.set(path, otherwise);
    }
    return answers.get(path) ?? otherwise;
  };
}

/** The paths that a pattern has to be tried on. */
function pathsBelow(tree: Tree, path: string): string[] {
  const segments = path.replace(/\*\*+/g, UNKNOWN).split('/');
  const fixed = segments.findIndex(isPattern);
  if (fixed < 0) return [path];
  const found: string[] = [];
  let level = [posix.join(...segments.slice(0, fixed))];
  const depth = segments.some((each) => each.includes(UNKNOWN)) ? MAX_FOLDER_DEPTH : segments.length - fixed;
  for (let round = 0; round < depth && found.length < MAX_PATHS; round++) {
    level = level.flatMap((dir) => tree.list(dir).map((name) => posix.join(dir, posix.basename(name))));
    level = level.filter((each) => !isInstalled(`${each}/`) && !each.endsWith('.git'));
    for (const each of level) found.push(each);
  }
  return found;
}

/** For a gate that is too large or too deep to follow: all that any gate could reach. */
function protectEverything(scope: Scope, tracer: Tracer): void {
  for (const path of tracer.match(UNKNOWN)) {
    const name = posix.basename(path);
    const language = languageOf(path, tracer);
    if (/^(package|composer|deno)\.jsonc?$/.test(name)) tracer.protect(path, Object.keys(scriptsIn(path, tracer)));
    else if (MAKEFILES.includes(name) || name.endsWith('.mk') || isJustfile(name)) tracer.protect(path);
    else if (language && roleOf(path, { args: [], language, guessed: true }, scope, tracer) === 'tool')
      tracer.protect(path);
  }
}

/** The files that the commands execute, and the package scripts, targets and recipes that they reach. Nothing is run. */
export function trace(commands: readonly string[], tree: Tree): { files: GateFile[]; tests: string[] } {
  const found = new Map<string, Set<string> | undefined>();
  const [visited, running] = [new Set<string>(), new Set<string>()];
  let [work, depth] = [0, 0];
  const nested = <T>(run: () => T): T => {
    if (++depth > MAX_DEPTH) throw new RangeError('Too deep');
    const result = run();
    depth--;
    return result;
  };
  const tracer: Tracer = {
    read: cached((path) => tree.read(path), undefined),
    list: cached((dir) => tree.list(dir), []),
    match: cached((path) => {
      const [paths, pattern] = [pathsBelow(tracer, path), matcher(path.replace(/\*\*+/g, UNKNOWN))];
      work += paths.length;
      return isPattern(path) ? paths.filter((each) => pattern.test(each)) : paths;
    }, []),
    tests: new Set(),
    executed: new Set(),
    unclear: new Map(),
    protect(path, parts) {
      const known = found.has(path) ? found.get(path) : new Set<string>();
      for (const part of parts ?? []) known?.add(part);
      found.set(path, parts && known);
    },
    spend(amount) {
      work += amount;
      if (work > MAX_WORK) throw new RangeError('Too much work');
    },
    firstVisit({ cwd, variables }, ...key) {
      const inherited = [...variables.describe()].filter(([name]) => !/^(OLDPWD|PWD|BASH_SOURCE)$/.test(name));
      const text = JSON.stringify([cwd, key, inherited]);
      tracer.spend(text.length / 10);
      return visited.size < visited.add(text).size;
    },
    unlessRunning(key, run) {
      if (running.size === running.add(key).size) return undefined;
      const result = nested(run);
      running.delete(key);
      return result;
    },
    script: (text, scope, sameShell) => nested(() => new Shell(tracer).script(text, scope, sameShell)),
    command: (words, scope) => nested(() => runCommand(words, scope, tracer)),
  };
  for (const command of commands) {
    const scope = { cwd: ROOT, variables: new Variables().set('HOME', ['/home']).set('@', ['']) };
    [work, depth] = [0, 0];
    for (const each of [visited, running, tracer.executed, tracer.unclear]) each.clear();
    try {
      tracer.script(command, scope);
      for (const [text, scopes] of tracer.unclear) for (const each of scopes.values()) protectNamed(text, each, tracer);
      tracer.spend(0);
    } catch (error) {
      // The stack may overflow too, which is the same error.
      if (!(error instanceof RangeError)) throw error;
      protectEverything(scope, tracer);
    }
  }
  const files = [...found].map(([path, parts]) => (parts ? { path, parts: [...parts] } : { path }));
  return { files, tests: [...tracer.tests] };
}
