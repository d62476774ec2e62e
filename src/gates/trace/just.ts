import { addToRecipe, type Definition, ENVIRONMENT, logicalLines, squeeze, variable } from './definitions.ts';

export const JUSTFILES = ['justfile', 'Justfile', '.justfile'];
/** These change what every recipe does. */
export const JUST_SETTINGS = ['set shell', 'set working-directory', ...ENVIRONMENT];
export const IMPORT = '<import>';

export const isJustfile = (path: string): boolean => /justfile$|\.just$/i.test(path);

export function parseJustfile(text: string): Definition[] {
  const definitions: Definition[] = [];
  let rule: Definition | undefined;
  let attributes: { text: string; start: number }[] = [];
  for (const line of logicalLines(text)) {
    const code = squeeze(line.text.replace(/(^|\s)#.*/, ''));
    const last = definitions.at(-1);
    if (rule && /^\s/.test(line.text)) addToRecipe(rule, line);
    else if (last && /^\$/.test(last.names[0] ?? '') && /^(\s+\S|[})])/.test(line.text)) {
      // An expression goes on over several lines.
      Object.assign(last, { value: `${last.value} ${code}`, meaning: `${last.meaning} ${code}`, end: line.end });
    } else if (code.startsWith('[')) attributes.push({ text: code, start: line.start });
    else if (code !== '') {
      const base = { recipe: [], meaning: code, start: attributes[0]?.start ?? line.start, end: line.end };
      const [, kind = '', name, value = ''] = /^(?:(export|alias|set) )?([\w-]+) ?:= ?(.*)$/.exec(code) ?? [];
      const [, imported] = /^import\?? ['"](.*)['"]$/.exec(code) ?? [];
      const [, module, place = ''] = /^mod\?? ([\w-]+)(?: ['"](.*)['"])?$/.exec(code) ?? [];
      const [, recipe, parameters = '', needs = ''] =
        /^@?([\w-]+)((?: (?:'[^']*'|"[^"]*"|[^:'"])*)?):(.*)$/.exec(code) ?? [];
      rule = undefined;
      if (name) {
        const known = { alias: name, set: `set ${name}` }[kind] ?? variable(name);
        definitions.push({ ...base, names: [known], value });
      } else if (imported) definitions.push({ ...base, names: [IMPORT], value: imported });
      else if (module) definitions.push({ ...base, names: [`mod ${module}`], value: place });
      else if (recipe) {
        const telling = attributes.map((each) => each.text).filter((each) => !/^\[(doc|group|private)\b/.test(each));
        rule = { ...base, names: [recipe], value: needs, isRule: true, meaning: [...telling, code].join('\n') };
        definitions.push(Object.assign(rule, { parameters }));
      }
      attributes = [];
    }
  }
  return definitions;
}
