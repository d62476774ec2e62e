import { posix } from 'node:path';
import { leadingOptions } from './arguments.ts';
import { addToRecipe, type Definition, ENVIRONMENT, logicalLines, squeeze, variable } from './definitions.ts';
import { DEFAULT_GOAL, firstTarget } from './make.ts';
import { findUp, locate, type Program, scopeAt, type Tracer, UNKNOWN } from './scope.ts';

export const JUSTFILES = ['justfile', 'Justfile', '.justfile'];
/** These change what every recipe does. */
export const JUST_SETTINGS = ['set shell', 'set working-directory', ...ENVIRONMENT];
const IMPORT = '<import>';

export function parseJustfile(text: string): Definition[] {
  const definitions: Definition[] = [];
  let rule: Definition | undefined;
  let attributes: { text: string; start: number }[] = [];
  for (const line of logicalLines(text)) {
    const code = squeeze(line.text.replace(/(^|\s)#.*/, ''));
    if (rule && /^\s/.test(line.text)) addToRecipe(rule, line);
    else if (code.startsWith('[')) attributes.push({ text: code, start: line.start });
    else if (code !== '') {
      const base = { recipe: [], meaning: code, start: attributes[0]?.start ?? line.start, end: line.end };
      const [, kind = '', name, value = ''] = /^(?:(export|alias|set) )?([\w-]+) ?:= ?(.*)$/.exec(code) ?? [];
      const [, imported] = /^import\?? ['"](.*)['"]$/.exec(code) ?? [];
      const [, recipe, parameters = '', needs = ''] =
        /^@?([\w-]+)((?: (?:'[^']*'|"[^"]*"|[^:'"])*)?):(.*)$/.exec(code) ?? [];
      rule = undefined;
      if (name) {
        const known = { alias: name, set: `set ${name}` }[kind] ?? variable(name);
        definitions.push({ ...base, names: [known], value });
      } else if (imported) definitions.push({ ...base, names: [IMPORT], value: imported });
      else if (recipe) {
        const telling = attributes.map((each) => each.text).filter((each) => !/^\[(doc|group|private)\b/.test(each));
        rule = { ...base, names: [recipe], value: needs, isRule: true, meaning: [...telling, code].join('\n') };
        rule.needsArguments = /^ [+$]*[\w-]+( |$)/.test(parameters);
        definitions.push(rule);
      }
      attributes = [];
    }
  }
  return definitions;
}

function load(path: string, tracer: Tracer, files = new Map<string, Definition[]>()): Map<string, Definition[]> {
  const text = files.has(path) || path.startsWith('..') ? undefined : tracer.read(path);
  if (text === undefined) return files;
  const definitions = parseJustfile(text);
  files.set(path, definitions);
  for (const { names, value } of definitions) {
    if (names[0] === IMPORT) load(posix.join(posix.dirname(path), value), tracer, files);
  }
  return files;
}

export const just: Program = (args, scope, tracer) => {
  const options = leadingOptions(args, '-f --justfile -d --working-directory');
  const [file] = options.values('-f', '--justfile');
  const path = file ? locate(scope, file) : findUp(tracer, scope, JUSTFILES);
  if (!path || !tracer.firstVisit('just', path, ...args)) return;
  const files = load(path, tracer);
  const definitions = [...files.values()].flat();
  const named = (name: string) => definitions.filter(({ names }) => names.includes(name));
  const fill = (_: string, name: string) => named(variable(name.trim()))[0]?.value.replace(/['"]/g, '') ?? UNKNOWN;
  const reached = new Set<string>();

  const reach = (name: string): void => {
    if (reached.has(name) || named(name).length === 0) return;
    reached.add(name);
    for (const { value, recipe } of named(name)) {
      const body = recipe.map((line) => line.replace(/^[@-]+/, '')).join('\n');
      const used = [value, ...(body.match(/\{\{.*?\}\}|\$\{?\w+/g) ?? [])].join(' ').match(/[\w-]+/g) ?? [];
      for (const word of used) reach(variable(word));
      if (!name.startsWith('$')) for (const word of value.match(/[\w-]+/g) ?? []) reach(word);
      // Each line has a shell of its own, unless the recipe is a script.
      for (const script of body.startsWith('#!') ? [body] : body.split('\n')) {
        tracer.script(script.replace(/\{\{(.*?)\}\}/g, fill), scopeAt(posix.dirname(path)));
      }
    }
  };
  for (const goal of options.rest.length > 0 ? options.rest : [firstTarget(definitions) ?? '']) reach(goal);
  if (reached.size === 0) return;
  if (options.rest.length === 0) reached.add(DEFAULT_GOAL);
  for (const each of files.keys()) tracer.protect(each, [...reached]);
};
