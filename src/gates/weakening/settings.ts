import { enclosingBracket, endOfIndented, endOfStatement, readSource, type Source } from './source.ts';

/** One key of a config file, whether that is JavaScript, JSON, YAML, TOML, INI or Python. */
export interface Setting {
  key: string;
  /** The table and the keys around it, with spaces between. */
  context: string;
  value: string;
  /** The strings of the value, or else its words. */
  items: string[];
}

const STRING = /"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`/;
const KEY = /(?<=^|[\s{,])(?:"_*"|[\w.-]+)(?=[ \t]*(?::|\+?=(?![=>])|\.(?:append|extend)\())/gm;

const MAX_VALUE = 10_000;

const unquote = (text: string) => text.replace(/^['"`]+|['"`]+$/g, '');

function keysAround(source: Source, at: number, depth = 12): string[] {
  const open = enclosingBracket(source, at);
  if (open < 0 || depth === 0) return [];
  const key = /([\w.-]+)['"]?\s*[:=]\s*$/.exec(source.text.slice(Math.max(0, open - 80), open))?.[1];
  return [...keysAround(source, open, depth - 1), key ?? ''];
}

export function settingsOf(path: string, text: string): Setting[] {
  const hasBraces = /\.([cm]?[jt]s|jsonc?)$/.test(path) || /^\s*\{/.test(text);
  const source = readSource(text, {
    comment: hasBraces ? /\/\/.*|\/\*[\s\S]*?\*\// : /(?<!\S)#.*|^;.*/,
    string: STRING,
  });
  const tables = hasBraces ? [] : [...source.text.matchAll(/^\[+([^\]\n]+)\]+[ \t\r]*$/gm)];
  return [...source.code.matchAll(KEY)].map(({ 0: found, index }) => {
    const after = index + found.length;
    const start = after + (/^[ \t]*(?::|\+?=|\.\w+)/.exec(source.code.slice(after, after + 200))?.[0].length ?? 0);
    const gap = hasBraces ? (/^\s*/.exec(source.code.slice(start, start + 200))?.[0].length ?? 0) : 0;
    const end = hasBraces ? endOfStatement(source, start + gap) : endOfIndented(source, index);
    const value = source.text.slice(start, Math.min(end, start + MAX_VALUE)).trim();
    const isQuoted = /^([[("'`]|- ['"])/.test(value) || hasBraces;
    const strings = isQuoted ? value.match(new RegExp(STRING, 'g'))?.map(unquote) : undefined;
    const table = tables.findLast((each) => each.index < index)?.[1] ?? '';
    return {
      key: unquote(source.text.slice(index, after)),
      context: [table, ...keysAround(source, index)].join(' ').trim(),
      value,
      items:
        strings ?? value.split(/[\s,[\]]+/).filter((word) => word !== '' && word !== '-' && !word.startsWith('...')),
    };
  });
}
