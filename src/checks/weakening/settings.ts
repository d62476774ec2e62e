import { parseObject } from '../../gates/json.ts';
import { languageOf } from '../syntax/languages.ts';
import { parse, type Syntax } from '../syntax/parse.ts';

/** One key of a config file. */
export interface Setting {
  path: string;
  /** The keys around it and then its own, with spaces between. */
  keys: string;
  key: string;
  items: string[];
  /** Code works a part of it out, or it holds objects. */
  isPartial?: boolean;
}

const settingAt = (path: string, keys: string[]) => ({ path, keys: keys.join(' '), key: keys.at(-1) ?? '' });

function fromData(path: string, value: unknown, keys: string[] = []): Setting[] {
  const parts = [value].flat().filter((part) => part !== null && part !== undefined);
  const objects = parts.filter((part) => typeof part === 'object');
  const items = parts.filter((part) => typeof part !== 'object').map(String);
  const inner = objects.flatMap(Object.entries).flatMap(([key, each]) => fromData(path, each, [...keys, key]));
  return [{ ...settingAt(path, keys), items, isPartial: objects.length > 0 }, ...inner];
}

/** INI has no one grammar. This is what Python's and npm's readers share: sections, keys, and indented lines that go on. */
function fromIni(path: string, text: string): Setting[] {
  let section: string[] = [];
  return text
    .replace(/^[ \t]*[#;].*/gm, '')
    .split(/\n(?=\S)/)
    .flatMap((entry) => {
      if (entry.startsWith('[')) section = [entry.trim().slice(1, -1)];
      const [, key, value = ''] = /^\s*"?([\w.-]+)"?\s*[=:]?(.*)/s.exec(entry) ?? [];
      return key ? { ...settingAt(path, [...section, key]), items: value.split(/[\s,]+/).filter(Boolean) } : [];
    });
}

function fromCode(path: string, text: string, root: Syntax): Setting[] {
  const textOf = (node?: Syntax) => (node ? text.slice(node.start, node.end) : '');
  const child = (node: Syntax, ...fields: string[]) => node.children.find(({ field }) => fields.includes(field ?? ''));
  const variables = new Map<string, Pick<Setting, 'items' | 'isPartial'>>();
  const settings: Setting[] = [];
  function read(node: Syntax): Pick<Setting, 'items' | 'isPartial'> {
    if (/string$|^regex$/.test(node.type)) return { items: [textOf(node).replace(/^.|.[a-z]*$/g, '')] };
    if (/^(number|true|false)$/.test(node.type)) return { items: [textOf(node)] };
    if (node.type.endsWith('identifier')) return variables.get(textOf(node)) ?? { items: [], isPartial: true };
    if (/^object$|function/.test(node.type)) return { items: [], isPartial: true };
    const parts = node.children.map(read);
    const items = parts.flatMap((part) => part.items).slice(0, 1000);
    return { items, isPartial: parts.some((part) => part.isPartial) };
  }
  function visit(node: Syntax, outer: string[]): void {
    const isShorthand = node.type === 'shorthand_property_identifier';
    const target = textOf(isShorthand ? node : child(node, 'key', 'left', 'name', 'function')).slice(0, 200);
    const value = isShorthand ? node : child(node, 'value', 'right', 'arguments');
    const isSet =
      isShorthand || /^pair$|assignment|declarator/.test(node.type) || /\.(push|append|extend)$/.test(target);
    const own = target.replace(/['"]|^(module\.exports|config)\b|\.(push|append|extend)$/g, '').split('.');
    const keys = isSet && node.type !== 'variable_declarator' ? [...outer, ...own.filter(Boolean)] : outer;
    if (isSet && value && node.type !== 'pair' && !isShorthand) variables.set(target, read(value));
    if (value && keys !== outer) settings.push({ ...settingAt(path, keys), ...read(value) });
    for (const each of node.children) visit(each, keys);
  }
  visit(root, []);
  return settings;
}

/** Undefined where the file does not parse. */
export async function settingsOf(path: string, text: string): Promise<Setting[] | undefined> {
  const language = languageOf(path);
  if (language) return (await parse(language, [text])).map((root) => root && fromCode(path, text, root))[0];
  if (path.endsWith('.rspec')) return fromData(path, { addopts: text.replace(/^#.*/gm, '') });
  const isToml = /\.toml$|\.cargo\/config$/.test(path);
  if (!isToml && !/\.(ya?ml|jsonc?|mocharc|nycrc|c8rc)$/.test(path)) return fromIni(path, text);
  try {
    if (isToml) return fromData(path, (await import('smol-toml')).parse(text));
    const data: unknown = path.endsWith('ml') ? (await import('yaml')).parse(text) : parseObject(text);
    return data === undefined ? undefined : fromData(path, data);
  } catch {
    return undefined;
  }
}
