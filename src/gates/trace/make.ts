import {
  addToRecipe,
  type Definition,
  ENVIRONMENT,
  logicalLines,
  splitOutside,
  squeeze,
  variable,
} from './definitions.ts';

export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
/** These change what every recipe does. */
const SETTINGS = ['SHELL', '.SHELLFLAGS', 'MAKEFLAGS', '.RECIPEPREFIX'].map(variable);
export const MAKE_SETTINGS = ['.IGNORE', '.ONESHELL', ...SETTINGS, ...ENVIRONMENT];
/** The part that stands for whichever target a bare `make` builds. */
export const DEFAULT_GOAL = variable('.DEFAULT_GOAL');
export const INCLUDE = '<include>';
/** Lines that make rules, such as `$(eval $(call template,lint))`. */
export const EVAL = '<eval>';

const ASSIGNMENT = /^(?:(?:export|override|private) )*([^\s:=?+!]+) ?((?:[?+!]|:{1,3})?=) ?(.*)$/;

export function parseMakefile(text: string): Definition[] {
  const definitions: Definition[] = [];
  const conditions: string[] = [];
  const condition = () => conditions.join(' ').replace(/ifn?def (\S+)/g, '$$($1)');
  let rule: Definition | undefined;
  let block: Definition | undefined;
  let prefix = '\t';
  for (const line of logicalLines(text)) {
    const code = squeeze(line.replace(/(?<!\\)#.*/, ''));
    const define = (names: string[], value: string, own = code, more: Partial<Definition> = {}) => {
      const meaning = [...conditions, own].join('\n');
      definitions.push({ names, value, recipe: [], meaning, condition: condition(), ...more });
      return definitions.at(-1);
    };
    if (block && code === 'endef') block = undefined;
    else if (block) {
      block.value += block.value ? `\n${line}` : line;
      block.meaning += `\n${code}`;
    } else if (rule && line.startsWith(prefix)) {
      if (conditions.length > 0) rule.meaning += `\n${conditions.join(' ')}`;
      rule.condition += condition();
      addToRecipe(rule, `\t${line.slice(1)}`);
    } else if (/^ifn?(eq|def)\b/.test(code)) conditions.push(code);
    else if (/^else\b/.test(code)) conditions.push(`${conditions.pop()} ${code}`);
    else if (code === 'endif') conditions.pop();
    else if (code !== '') {
      rule = undefined;
      const [, assigns, operator, value = ''] = ASSIGNMENT.exec(code) ?? [];
      const [targets = '', ...rest] = splitOutside(code, ':');
      const [, blockName] = /^(?:(?:export|override) )*define ([^\s=]+)/.exec(code) ?? [];
      if (assigns === '.RECIPEPREFIX') prefix = value.trim()[0] ?? '\t';
      if (blockName) block = define([variable(blockName)], '', code, { assigns: blockName });
      else if (assigns) define([variable(assigns)], value, code.replace(/ ?([?+!:]*=) ?/, '$1'), { assigns, operator });
      else if (code.startsWith('vpath '))
        define([variable('VPATH')], code.split(' ').slice(2).join(' '), code, { assigns: 'VPATH', operator: '+=' });
      else if (/^[-s]?include /.test(code)) define([INCLUDE], code.replace(/^\S+ /, ''));
      else if (rest.length > 0) {
        const [needs = '', ...commands] = splitOutside(rest.join(':').replace(/^:/, ''), ';').map(squeeze);
        // A variable for one target.
        const [, assigns, operator, value = needs] = ASSIGNMENT.exec(needs) ?? [];
        rule = define(splitOutside(targets.trim(), ' '), value, needs, { isRule: true, assigns, operator });
        // In a recipe, `#` is for the shell to read.
        if (rule && commands.length > 0) addToRecipe(rule, line.slice(line.indexOf(';') + 1));
      } else if (/\$[({](eval|call) /.test(code)) define([EVAL], code);
    }
  }
  return definitions;
}

export const firstTarget = (definitions: Definition[]): string | undefined =>
  definitions.flatMap(({ names, isRule }) => (isRule ? names : [])).find((name) => !/^\.|%/.test(name));

export const includesOf = (definitions: Definition[]): string[] =>
  definitions.filter(({ names }) => names[0] === INCLUDE).flatMap(({ value }) => value.split(' '));
