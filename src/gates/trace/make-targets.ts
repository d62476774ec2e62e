import { posix } from 'node:path';
import { parseArguments } from './arguments.ts';
import { append, type Definition, splitOutside } from './definitions.ts';
import { DEFAULT_GOAL, EVAL, firstTarget, INCLUDE, includesOf, MAKEFILES, parseMakefile } from './make.ts';
import { MakeVariables, stemOf } from './make-variables.ts';
import { foldersOf, locate, moveTo, type Program, ROOT, type Scope, subshell, type Tracer } from './scope.ts';
import { traceRecipe } from './scripts.ts';
import { isPattern, matcher, UNKNOWN, unique, Variables, wordsOf } from './values.ts';

type Parser = (text: string, file: string) => Definition[];

/** A suffix rule, such as `.c.o`, also counts as the pattern `%.o`. */
const keysOf = (target: string) => unique([target, target.replace(/^\.\w+(\.\w+)$/, '%$1')]);

/** Follows the goals among `args` through these files. The other arguments set variables. */
export function traceRules(files: string[], args: string[], parse: Parser, folder: Scope, tracer: Tracer): void {
  if (!tracer.firstVisit(folder, 'rules', ...files, ...args)) return;
  const scope = subshell(folder);
  scope.variables.set('MAKE', ['make']).set('SHELL', ['sh']).set('CURDIR', [scope.cwd]).set('PWD', [scope.cwd]);
  const goals = args.filter((word) => !word.includes('='));
  for (const [name = '', ...value] of args.map((word) => word.split('=')))
    if (value.length > 0) scope.variables.set(name, [value.join('=')]);
  const variables = new MakeVariables(scope, tracer);
  const paths: string[] = [];
  const all: Definition[] = [];
  const words = (text: string, from = variables) => unique(from.expand(text).flatMap(wordsOf));

  const define = (text: string, file = ''): void => {
    tracer.spend(text.length);
    for (const definition of parse(text, file)) {
      const { names, assigns, value } = definition;
      all.push(definition);
      if (assigns) append(variables.definitions, assigns, definition);
      if (names[0] === INCLUDE) for (const file of words(value).flatMap((word) => variables.files(word))) load(file);
      if (names[0] !== EVAL) continue;
      variables.reached.add(EVAL);
      variables.expand(value);
      for (const each of variables.evaluated.splice(0)) define(each);
    }
  };
  const load = (file: string): void => {
    const path = locate(scope, file);
    const text = path && !paths.includes(path) && !/(\.d|\.env)$/.test(path) ? tracer.read(path) : undefined;
    if (!path || text === undefined) return;
    paths.push(path);
    scope.variables.set('MAKEFILE_LIST', [file]);
    define(text, file);
  };
  for (const file of files) load(file);
  for (const file of MAKEFILES) if (paths.length === 0) load(file);
  const absolute = paths.map((path) => `${ROOT}/${path}`);
  scope.variables.set('MAKEFILE_LIST', absolute);

  // The variables in a rule's name count only once the rule is reached.
  const before = [...variables.reached];
  const rules = new Map<string, { rule: Definition; name: string }[]>();
  for (const rule of all.filter(({ isRule }) => isRule)) {
    for (const name of rule.names)
      for (const target of words(name)) for (const key of keysOf(target)) append(rules, key, { rule, name });
  }
  variables.reached.clear();
  for (const part of before) variables.reached.add(part);
  const patterns = [...rules.keys()].filter((target) => target.includes('%') || isPattern(target));
  // A script may read a variable that make exports.
  const inherited = new Variables({
    get: (name) => (variables.definitions.has(name) ? variables.get(name) : scope.variables.get(name)),
    describe: () => scope.variables.describe(),
  });
  const seen = new Set<string>();
  const folders = variables.definitions.has('VPATH') ? words('$(VPATH)').flatMap((word) => word.split(':')) : [];

  const reach = (target: string): void => {
    if (seen.size === seen.add(target).size) return;
    tracer.spend(10 + patterns.length);
    const known = isPattern(target) ? [...rules.keys()].filter((each) => matcher(target).test(each)) : [];
    for (const each of known) reach(each);
    const fitting = patterns.filter((each) => matcher(each.replace('%', UNKNOWN)).test(target));
    const found = unique([target, ...fitting, ...(rules.has(target) ? [] : ['.DEFAULT'])]).flatMap((key) =>
      (rules.get(key) ?? []).map(({ rule, name }) => {
        // A static pattern rule has its pattern between two colons.
        const [needs = '', pattern] = splitOutside(rule.assigns ? '' : rule.value, ':').reverse();
        const stem = stemOf(pattern ? (words(pattern)[0] ?? '') : key, target) || target.replace(/\.\w+$/, '');
        const source = name.startsWith('.') && key !== name ? ` %${posix.parse(name).name}` : '';
        const expanded = words(rules.has('.SECONDEXPANSION') ? words(needs).join(' ') : needs + source);
        return { rule, name, key, stem, needed: expanded.map((word) => word.replace('%', () => stem)) };
      }),
    );
    const everyNeed = found.flatMap(({ needed }) => needed).join(' ');
    for (const { rule, name, key, stem, needed } of found) {
      // A pattern rule is used once in a chain: `%: %.in` fits its own prerequisite.
      tracer.unlessRunning(`${paths} ${goals} ${key}`, () => {
        variables.reached.add(name);
        variables.expand(`${name} ${rule.condition ?? ''}`);
        for (const each of needed) reach(each.replace(/^\.\//, ''));
        const automatic = { '@': target, '*': stem, '<': needed[0] ?? wordsOf(everyNeed)[0] ?? '' };
        const locals = new Map(Object.entries(automatic).map(([sign, text]) => [sign, [text]]));
        // Make may find a prerequisite in any folder of VPATH.
        const searched = (text: string) => [
          text,
          ...folders.map((dir) => text.replace(/\S+/g, (file) => `${dir}/${file}`)),
        ];
        locals.set('<', searched(automatic['<']));
        for (const sign of '^+?|') locals.set(sign, searched(everyNeed));
        const scripts = rules.has('.ONESHELL') ? [rule.recipe.join('\n')] : rule.recipe;
        for (const script of scripts)
          for (const text of variables.expand(script, locals))
            traceRecipe(text, script.includes('\n'), { ...scope, variables: inherited }, tracer);
      });
    }
  };
  const first = goals.length > 0 ? goals : (variables.get('.DEFAULT_GOAL') ?? words(firstTarget(all) ?? ''));
  for (const goal of first.flatMap(wordsOf)) reach(goal);
  // Make first brings the files that it includes up to date.
  for (const file of includesOf(all)) if (rules.has(file)) reach(file);
  for (const shell of variables.definitions.has('SHELL') ? words('$(SHELL)') : []) tracer.command([shell], scope);
  const parts = [...variables.reached].filter((part) => !/^\$\((MAKE|CURDIR|MAKEFILE_LIST)\)$/.test(part));
  if (parts.some((part) => part !== DEFAULT_GOAL)) for (const path of paths) tracer.protect(path, parts);
}

export const make: Program = (args, outer, tracer) => {
  const spaced = args.flatMap((arg) => (/^-[Cf]./.test(arg) ? [arg.slice(0, 2), arg.slice(2)] : arg));
  const withoutJobs = spaced.filter((arg, at) => !(spaced[at - 1] === '-j' && /^[\d\uE000]+$/.test(arg)));
  const options = parseArguments(withoutJobs, '-C --directory -f --file --makefile -I');
  for (const folder of foldersOf(options.values('-C', '--directory').reduce(moveTo, outer), tracer))
    traceRules(options.values('-f', '--file', '--makefile'), options.operands, parseMakefile, folder, tracer);
};
