import { expandGlob, wildcard } from '../workspaces.ts';
import { parseArguments } from './arguments.ts';
import { addToRecipe, type Definition, ENVIRONMENT, logicalLines, squeeze, variable } from './definitions.ts';
import { locate, moveTo, type Program, ROOT, type Scope, type Tracer, UNKNOWN } from './scope.ts';

export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
/** These change what every recipe does. */
export const MAKE_SETTINGS = [
  '.IGNORE',
  '.ONESHELL',
  ...['SHELL', '.SHELLFLAGS', 'MAKEFLAGS'].map(variable),
  ...ENVIRONMENT,
];
/** The part that stands for whichever target a bare `make` builds. */
export const DEFAULT_GOAL = variable('.DEFAULT_GOAL');
const INCLUDE = '<include>';

const ASSIGNMENT = /^(?:(?:export|override)\s+)*([^\s:=?+!]+)\s*(?:[?+!]|:{1,3})?=\s*(.*)$/;
const RULE = /^((?:\$\([^)]*\)|[^:=$]|\$(?!\())+)::?(.*)$/;

export function parseMakefile(text: string): Definition[] {
  const definitions: Definition[] = [];
  const conditions: string[] = [];
  let rule: Definition | undefined;
  let block: Definition | undefined;
  for (const line of logicalLines(text)) {
    const code = squeeze(line.text.replace(/(?<!\\)#.*/, ''));
    const define = (names: string[], value: string, meaning = code) => {
      const { start, end } = line;
      definitions.push({ names, value, recipe: [], meaning: [...conditions, meaning].join('\n'), start, end });
      return definitions.at(-1);
    };
    if (block) {
      block.end = line.end;
      if (code === 'endef') block = undefined;
      else Object.assign(block, { value: `${block.value}\n${code}`, meaning: `${block.meaning}\n${code}` });
    } else if (rule && line.text.startsWith('\t')) {
      if (conditions.length > 0) rule.meaning += `\n${conditions.join(' ')}`;
      addToRecipe(rule, line);
    } else if (/^ifn?(eq|def)\b/.test(code)) conditions.push(code);
    else if (/^else\b/.test(code)) conditions.push(`${conditions.pop()} ${code}`);
    else if (code === 'endif') {
      const opening = conditions.pop() ?? '';
      // A condition inside a recipe belongs to its rule.
      if (rule && !rule.meaning.startsWith(opening.split(' else')[0] ?? '') && conditions.length === 0)
        rule.end = line.end;
    } else if (code !== '') {
      rule = undefined;
      const [, name, value = ''] = ASSIGNMENT.exec(code) ?? [];
      const [, targets, rest = ''] = RULE.exec(code) ?? [];
      const [, blockName] = /^(?:(?:export|override) )*define ([^\s=]+)/.exec(code) ?? [];
      if (blockName) block = define([variable(blockName)], '');
      else if (name) define([variable(name)], value, code.replace(/ ?([?+!:]*=) ?/, '$1'));
      else if (/^[-s]?include /.test(code)) define([INCLUDE], code.replace(/^\S+ /, ''));
      else if (targets) {
        const [needs = '', ...commands] = rest.split(';');
        rule = define(targets.trim().split(' '), needs.trim(), needs.trim());
        if (rule) addToRecipe(Object.assign(rule, { isRule: true }), { ...line, text: commands.join(';') });
      }
    }
  }
  return definitions;
}

export const firstTarget = (definitions: Definition[]): string | undefined =>
  definitions.flatMap(({ names, isRule }) => (isRule ? names : [])).find((name) => !/^\.|%/.test(name));

export const includesOf = (definitions: Definition[]): string[] =>
  definitions.filter(({ names }) => names[0] === INCLUDE).flatMap(({ value }) => value.split(' '));

const REFERENCE = /\$\$|\$[({]([\w.-]+)[)}]/g;
const MAX_EXPANSION = 20_000;

/** A makefile with those that it includes. */
class Makefiles {
  readonly paths: string[] = [];
  readonly definitions: Definition[] = [];
  readonly reached = new Set<string>();
  private readonly scope: Scope;
  private readonly tracer: Tracer;

  constructor(scope: Scope, tracer: Tracer) {
    this.scope = scope;
    this.tracer = tracer;
  }

  load(file: string): void {
    const path = locate(this.scope, file);
    const text = path && !this.paths.includes(path) && !/(\.d|\.env)$/.test(path) ? this.tracer.read(path) : undefined;
    if (!path || text === undefined) return;
    const definitions = parseMakefile(text);
    this.paths.push(path);
    this.definitions.push(...definitions);
    for (const included of includesOf(definitions).flatMap((word) => this.expand(word).split(' '))) {
      for (const each of expandGlob(this.tracer, locate(this.scope, included) ?? '')) this.load(`${ROOT}/${each}`);
    }
  }

  named(name: string): Definition[] {
    return this.definitions.filter(({ names }) => names.includes(name));
  }

  expand(text: string, values = new Map<string, string>()): string {
    const expanded = text.replace(REFERENCE, (reference, name?: string) => {
      if (!name) return reference;
      if (name === 'CURDIR') return this.scope.cwd;
      if (name === 'MAKE') return 'make';
      if (name === 'SHELL') return 'sh';
      if (!values.has(name)) {
        // Empty while it is worked out, since it may refer to itself.
        values.set(name, '');
        values.set(
          name,
          this.expand(
            this.named(variable(name))
              .map(({ value }) => value)
              .join(' '),
            values,
          ),
        );
      }
      return values.get(name) ?? '';
    });
    return expanded.slice(0, MAX_EXPANSION);
  }

  reachVariables(text: string): void {
    for (const [, name = ''] of text.replaceAll('$$', '').matchAll(/\$[({](?:call )?([\w.-]+)[)}:,]/g)) {
      if (/^(MAKE|CURDIR|\d)$/.test(name) || this.reached.has(variable(name))) continue;
      this.reached.add(variable(name));
      for (const { meaning } of this.named(variable(name))) this.reachVariables(meaning);
    }
  }

  reach(target: string): void {
    const matches = (name: string) =>
      this.expand(name)
        .split(' ')
        .some((word) => wildcard(word.replace('%', '*')).test(target));
    for (const rule of this.definitions) {
      const name = rule.isRule ? rule.names.find(matches) : undefined;
      if (!name || !this.tracer.firstVisit('rule', this.scope.cwd, name, rule.meaning)) continue;
      this.reached.add(name);
      this.reachVariables(`${name} ${rule.meaning}`);
      for (const needed of this.expand(rule.value).split(' ')) this.reach(needed);
      for (const line of this.expand(rule.recipe.join('\n').replace(/\$\(call ([\w.-]+),/g, '$($1) (')).split('\n')) {
        const first = this.expand(rule.value).split(' ')[0] ?? UNKNOWN;
        const command = line.replace(/^[@+\s-]+/, '').replace(/\$[$@<]|\$\(shell /g, (text) => {
          return { $$: '$', '$@': target, '$<': first }[text] ?? '$(';
        });
        this.tracer.script(command, { ...this.scope });
      }
    }
  }
}

export const make: Program = (args, outer, tracer) => {
  const spaced = args.flatMap((arg) => (/^-[Cf]./.test(arg) ? [arg.slice(0, 2), arg.slice(2)] : arg));
  const options = parseArguments(spaced, '-C --directory -f --file --makefile -I');
  const scope = options.values('-C', '--directory').reduce(moveTo, outer);
  const makefiles = new Makefiles(scope, tracer);
  for (const file of options.values('-f', '--file', '--makefile')) makefiles.load(file);
  for (const file of MAKEFILES) if (makefiles.paths.length === 0) makefiles.load(file);

  const goals = options.operands.filter((word) => !/=|^\d+$/.test(word));
  if (goals.length === 0) {
    makefiles.reached.add(DEFAULT_GOAL);
    const goal = makefiles.named(DEFAULT_GOAL).at(-1)?.value ?? firstTarget(makefiles.definitions) ?? '';
    goals.push(...makefiles.expand(goal).split(' '));
  }
  for (const goal of goals) makefiles.reach(goal);
  if ([...makefiles.reached].every((part) => part === DEFAULT_GOAL)) return;
  for (const path of makefiles.paths) tracer.protect(path, [...makefiles.reached]);
};
