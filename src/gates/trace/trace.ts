import { posix } from 'node:path';
import type { GateFile } from '../../core/gate.ts';
import { isInstalled } from '../../core/generated.ts';
import type { Tree } from '../workspaces.ts';
import { runCommand } from './command.ts';
import { append } from './definitions.ts';
import { isJustfile } from './just.ts';
import { MAKEFILES } from './make.ts';
import { scriptsIn } from './packages.ts';
import { ROOT, type Tracer } from './scope.ts';
import { languageOf, protectNamed, roleOf } from './scripts.ts';
import { Shell } from './shell.ts';
import { isPattern, matcher, UNKNOWN, unique, Variables } from './values.ts';

/** Roughly, in characters of commands. */
const MAX_WORK = 8_000_000;
const MAX_DEPTH = 100;
/** These end a walk through links that lead in a circle. */
const MAX_FOLDER_DEPTH = 40;
const MAX_PATHS = 200_000;

export interface Trace {
  files: GateFile[];
  /** What the gate runs as tests, which may be globs. */
  tests: string[];
  /** A pattern had too many paths to try, so `files` may lack some. */
  isPartial: boolean;
}

/** A word of a command may name a folder where a file was expected, or nothing at all. */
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
function pathsBelow(tree: Tree, pattern: string): { paths: string[]; isPartial: boolean } {
  const segments = pattern.split('/');
  const fixed = segments.findIndex(isPattern);
  const depth = pattern.includes(UNKNOWN) ? Infinity : segments.length - fixed;
  const paths: string[] = [];
  let level = [posix.join(...segments.slice(0, fixed))];
  for (let round = 0; round < depth && level.length > 0; round++) {
    if (round > MAX_FOLDER_DEPTH || paths.length > MAX_PATHS) return { paths, isPartial: true };
    level = level.flatMap((dir) => tree.list(dir).map((name) => posix.join(dir, posix.basename(name))));
    level = level.filter((each) => !isInstalled(`${each}/`) && !each.endsWith('.git'));
    for (const each of level) paths.push(each);
  }
  return { paths, isPartial: false };
}

/** For a gate that is too large or too deep to follow: those of the paths that any gate could reach. */
export const possibleGateFiles = (paths: string[], tree: Tree): GateFile[] =>
  paths.flatMap((path): GateFile | [] => {
    const [name, language] = [posix.basename(path), languageOf(path, tree)];
    if (/^(package|composer|deno)\.jsonc?$/.test(name)) return { path, parts: Object.keys(scriptsIn(path, tree)) };
    const isTool = language && roleOf(path, { args: [], language, guessed: true }, tree) === 'tool';
    return isTool || MAKEFILES.includes(name) || name.endsWith('.mk') || isJustfile(name) ? { path } : [];
  });

/** One entry a file. A file that is protected as a whole has no parts. */
export function mergeFiles(files: GateFile[]): GateFile[] {
  const byPath = new Map<string, GateFile[]>();
  for (const file of files) append(byPath, file.path, file);
  return [...byPath].map(([path, all]) =>
    all.every(({ parts }) => parts) ? { path, parts: unique(all.flatMap(({ parts = [] }) => parts)) } : { path },
  );
}

/** The files that the command executes, and the package scripts, targets and recipes that it reaches. Nothing is run. */
export function trace(command: string, tree: Tree): Trace {
  const found: GateFile[] = [];
  const [visited, running] = [new Set<string>(), new Set<string>()];
  let [work, depth, isPartial] = [0, 0, false];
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
      if (!isPattern(path)) return [path];
      const pattern = path.replace(/\*\*+/g, UNKNOWN);
      const [below, wanted] = [pathsBelow(tracer, pattern), matcher(pattern)];
      work += below.paths.length;
      isPartial ||= below.isPartial;
      return below.paths.filter((each) => wanted.test(each));
    }, []),
    tests: new Set(),
    executed: new Set(),
    unclear: new Map(),
    protect: (path, parts) => found.push({ path, parts }),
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
  try {
    const variables = new Variables().set('HOME', ['/home']).set('@', ['']).set('npm_execpath', ['npm']);
    tracer.script(command, { cwd: ROOT, variables });
    for (const [text, scopes] of tracer.unclear) for (const each of scopes.values()) protectNamed(text, each, tracer);
    tracer.spend(0);
  } catch (error) {
    // The stack may overflow too, which is the same error.
    if (!(error instanceof RangeError)) throw error;
    for (const file of possibleGateFiles(tracer.match(UNKNOWN), tracer)) found.push(file);
  }
  return { files: mergeFiles(found), tests: [...tracer.tests], isPartial };
}
