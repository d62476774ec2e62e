import { addToRecipe, type Definition, ENVIRONMENT, logicalLines, squeeze, variable } from './definitions.ts';
import { INCLUDE } from './make.ts';
import { UNKNOWN } from './values.ts';

export const JUSTFILES = ['justfile', 'Justfile', '.justfile'];
/** These change what every recipe does. */
export const JUST_SETTINGS = ['set shell', 'set working-directory', ...ENVIRONMENT];

export const isJustfile = (path: string): boolean => /justfile$|\.just$/i.test(path);

export function parseJustfile(text: string): Definition[] {
  const definitions: Definition[] = [];
  let attributes: string[] = [];
  for (const line of logicalLines(text)) {
    const code = squeeze(line.replace(/(^|\s)#.*/, ''));
    const last = definitions.at(-1);
    if (last?.isRule && /^\s/.test(line)) addToRecipe(last, line);
    else if (last?.assigns && /^(\s+\S|[})])/.test(line)) {
      // An expression goes on over several lines.
      Object.assign(last, { value: `${last.value} ${code}`, meaning: `${last.meaning} ${code}` });
    } else if (code.startsWith('[')) attributes.push(code);
    else if (code !== '') {
      const [, kind = '', name, value = ''] = /^(?:(export|alias|set) )?([\w-]+) ?:= ?(.*)$/.exec(code) ?? [];
      const [, imported] = /^import\?? ['"](.*)['"]$/.exec(code) ?? [];
      const [, module, place = ''] = /^mod\?? ([\w-]+)(?: ['"](.*)['"])?$/.exec(code) ?? [];
      const [, recipe, parameters = '', needs = ''] =
        /^@?([\w-]+)((?: (?:'[^']*'|"[^"]*"|[^:'"])*)?):(.*)$/.exec(code) ?? [];
      const define = (key: string, more: Partial<Definition>) =>
        definitions.push({ names: [key], value, recipe: [], meaning: code, ...more });
      if (name && kind === 'alias') define(name, { isAlias: true });
      else if (name) define(kind === 'set' ? `set ${name}` : variable(name), { assigns: name });
      else if (imported) define(INCLUDE, { value: imported });
      else if (module) {
        const files = place ? `${place} ${place}/justfile` : `${module}.just ${module}/mod.just ${module}/justfile`;
        define(module, { isAlias: true, recipe: [`for f in ${files}; do just -f $f ${UNKNOWN}; done`] });
      } else if (recipe) {
        const telling = attributes.filter((each) => !/^\[(doc|group|private)\b/.test(each));
        define(recipe, { value: needs, isRule: true, parameters, meaning: [...telling, code].join('\n') });
      }
      attributes = [];
    }
  }
  return definitions;
}
