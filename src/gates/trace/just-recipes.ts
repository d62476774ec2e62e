import { posix } from 'node:path';
import { leadingOptions } from './arguments.ts';
import { type Definition, variable } from './definitions.ts';
import { IMPORT, JUSTFILES, parseJustfile } from './just.ts';
import { DEFAULT_GOAL, firstTarget } from './make.ts';
import { findUp, foldersOf, inFolder, locate, moveTo, type Program, type Scope, type Tracer } from './scope.ts';
import { traceRecipe } from './scripts.ts';
import { concatenate, matcher, SEPARATOR, UNKNOWN, unique, type Value, Variables } from './values.ts';

const TOKEN = /'[^']*'|"[^"]*"|`[^`]*`|[\w-]+(?:\(\)?)?|\S/g;

function load(path: string, tracer: Tracer, files = new Map<string, Definition[]>()): Map<string, Definition[]> {
  const text = files.has(path) || path.startsWith('..') ? undefined : tracer.read(path);
  if (text === undefined) return files;
  tracer.spend(text.length);
  files.set(path, parseJustfile(text));
  for (const { names, value } of files.get(path) ?? []) {
    if (names[0] === IMPORT) load(posix.join(posix.dirname(path), value), tracer, files);
  }
  return files;
}

function traceJust(path: string, words: string[], outer: Scope, tracer: Tracer): void {
  const files = load(path, tracer);
  const definitions = [...files.values()].flat();
  const home = inFolder(outer, posix.dirname(path));
  const reached = new Set<string>();
  const named = (name: string) => {
    tracer.spend(definitions.length / 10);
    const found = definitions.filter(({ names }) => names.includes(name));
    if (found.length > 0) reached.add(name);
    return found;
  };
  const lookUp = (name: string): Value | undefined => {
    const given = words.filter((word) => word.startsWith(`${name}=`)).map((word) => word.slice(name.length + 1));
    const set = tracer.unlessRunning(`${path} ${name}`, () =>
      named(variable(name)).flatMap(({ value }) => evaluate(value)),
    );
    return set?.length ? [...given, ...set] : outer.variables.get(name);
  };
  const globals = new Variables({ get: lookUp, describe: () => outer.variables.describe() });
  /** Terms joined by `+` or `/` make one value. Any other term, as in a branch or a call, is an alternative. */
  const evaluate = (expression: string, variables = globals): Value => {
    const chains: Value[][] = [];
    let [previous, inCondition] = ['', false];
    for (const token of expression.match(TOKEN) ?? []) {
      inCondition = token === 'if' || (inCondition && token !== '{');
      let term: Value | undefined;
      if (/^['"]/.test(token)) term = [token.slice(1, -1)];
      else if (token.startsWith('`')) term = tracer.script(token.slice(1, -1), home);
      else if (/_dir(ectory)?\(\)$/.test(token)) term = [home.cwd];
      else if (/^(?!env|quote).*\(/.test(token)) term = [UNKNOWN];
      else if (/^[\w-]+$/.test(token)) term = variables.get(token);
      if (inCondition) continue;
      if (term && /^[+/]$/.test(previous)) chains.at(-1)?.push([previous.replace('+', '')], term);
      else if (term) chains.push([term]);
      previous = token;
    }
    return chains.length > 0 ? unique(chains.flatMap((chain) => concatenate(chain))) : [UNKNOWN];
  };
  const folders = [
    home,
    ...named('set working-directory').flatMap(({ value }) => evaluate(value).map((dir) => moveTo(home, dir))),
  ];

  /** Any of `args` may be any of the recipe's parameters. */
  const reach = (name: string, args: Value): void => {
    if (!tracer.firstVisit(home, path, name, ...args)) return;
    for (const { value, recipe, parameters = '' } of named(name)) {
      const variables = new Variables(globals).set('@', [args.join(SEPARATOR)]);
      for (const [, key = '', preset] of parameters.matchAll(/([\w-]+)(?:=('[^']*'|"[^"]*"|\(.*\)|\S+))?/g)) {
        variables.set(key, [
          ...args,
          ...(args.length === 1 ? [] : [args.join(' ')]),
          ...(preset ? evaluate(preset) : []),
        ]);
      }
      for (const [plain, needed = plain, given] of value.matchAll(
        /\(([\w-]+)((?:'[^']*'|"[^"]*"|[^)'"])*)\)|[\w-]+/g,
      )) {
        reach(needed, given ? evaluate(given, variables) : args);
      }
      const isScript = /^#!/.test(recipe[0] ?? '');
      for (const line of isScript ? [recipe.join('\n')] : recipe) {
        const parts = line.split(/\{\{(.*?)\}\}/).map((text, at) => (at % 2 ? evaluate(text, variables) : [text]));
        for (const text of concatenate(parts)) {
          for (const folder of folders) traceRecipe(text, isScript, { ...folder, variables }, tracer);
        }
      }
    }
  };
  const goals = words.filter((word) => !/^[\w-]+=/.test(word)).flatMap((word) => word.split('::'));
  for (const [at, goal] of (goals.length > 0 ? goals : [firstTarget(definitions) ?? '']).entries()) {
    const rest = goals.slice(at + 1);
    for (const { names, isRule } of goal.includes(UNKNOWN) ? definitions : []) {
      if (isRule && matcher(goal).test(names[0] ?? '')) reach(names[0] ?? '', rest);
    }
    reach(goal, rest);
    for (const { value } of named(`mod ${goal}`)) {
      const places = value ? [value, `${value}/justfile`] : [`${goal}.just`, `${goal}/mod.just`, `${goal}/justfile`];
      for (const each of places) tracer.command(['just', '-f', each, ...rest], home);
    }
  }
  if (reached.size === 0) return;
  if (goals.length === 0) reached.add(DEFAULT_GOAL);
  for (const each of files.keys()) tracer.protect(each, [...reached]);
}

export const just: Program = (args, outer, tracer) => {
  const options = leadingOptions(args, '-f --justfile -d --working-directory');
  const [file] = options.values('-f', '--justfile');
  for (const scope of foldersOf(outer, tracer)) {
    const path = file ? locate(scope, file) : findUp(tracer, scope, JUSTFILES);
    if (path && tracer.firstVisit(scope, 'just', path, ...args)) traceJust(path, options.rest, scope, tracer);
  }
};
