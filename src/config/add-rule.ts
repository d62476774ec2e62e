import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, isSeq, parseDocument, stringify } from 'yaml';
import { RalphError, usageError } from '../core/errors.ts';
import { checkSize, checkText } from '../core/limits.ts';
import { oneLine } from '../core/text.ts';
import { writeAtomic } from '../sys/files.ts';
import { readInput } from '../sys/input.ts';
import { decodeText, type Splice, spliceText } from '../sys/text.ts';
import { foldKey } from './fields.ts';
import { isVaibhav } from './layers.ts';
import { parseConfig } from './parse.ts';

/** Text as a YAML scalar on one line. */
export const yamlText = (text: string): string =>
  /[\n\r\t]|^[“‘]/.test(text) ? JSON.stringify(text) : stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();

/** Appends a rule to a config file, which need not exist, and changes no other byte. */
export function addRule(
  root: string,
  { file, text }: { file: string; text: string },
): { rule: string; added: boolean } {
  const rule = oneLine(text);
  if (!rule) throw usageError('The rule is empty.', 'For example: ralph add-rule "use pnpm"');
  checkText('text', 'The rule', rule);
  const read = (bytes: Uint8Array) => parseConfig(bytes, { file, lenient: isVaibhav(file) }).values;
  const old = readInput('config', path.resolve(root, file), file);
  const before = old ?? Buffer.alloc(0);
  const { rules = [], ...others } = read(before);
  if (rules.includes(rule)) return { rule, added: false };

  const source = decodeText(before);
  const eol = source.includes('\r\n') ? '\r\n' : '\n';
  const splices = insertion(source, rule).map((splice) => ({
    ...splice,
    text: splice.text.replaceAll('\n', eol),
  }));
  const after = spliceText(before, splices);
  checkSize('config', `With that rule, ${file}`, after.length);
  if (!holds(() => isDeepStrictEqual(read(after), { ...others, rules: [...rules, rule] }))) {
    throw new RalphError('config', `${file} is laid out in a way that Ralph cannot add to safely.`, {
      next: 'Add the rule by hand, under `rules:`.',
    });
  }
  writeAtomic(path.resolve(root, file), after, { over: old ?? null });
  return { rule, added: true };
}

function holds(check: () => boolean): boolean {
  try {
    return check();
  } catch {
    return false;
  }
}

function insertion(source: string, rule: string): Splice[] {
  const insert = (at: number, text: string): Splice => ({ start: at, end: at, text });
  const lineEnd = (from: number) => from + source.slice(from).search(/\r?\n|$/);
  const indentAt = (at: number) => ' '.repeat(at - source.lastIndexOf('\n', at - 1) - 1);
  const trimmed = (end: number) => source.slice(0, end).trimEnd().length;
  const endOf = (node: unknown) => trimmed((isNode(node) && node.range?.[1]) || 0);
  const quoted = JSON.stringify(rule);

  const top = parseDocument(source).contents;
  const map = isMap(top) ? top : undefined;
  const pair = map?.items.find(({ key }) => foldKey(String(key)) === 'rules');
  if (!pair) {
    if (map?.flow) return [insert(map.range[0] + 1, ` rules: [${quoted}]${map.items.length > 0 ? ',' : ''}`)];
    const indent = map ? indentAt(map.range[0]) : '';
    const gap = source === '' || source.endsWith('\n') ? '' : '\n';
    return [insert(source.length, `${gap}${indent}rules:\n${indent}  - ${yamlText(rule)}\n`)];
  }

  const { key, value } = pair;
  if (isSeq(value) && value.items.length > 0) {
    const end = endOf(value.items.at(-1));
    if (value.flow) return [insert(end, `, ${quoted}`)];
    return [insert(lineEnd(end), `\n${indentAt(value.range[0])}- ${yamlText(rule)}`)];
  }
  const [start = 0, end = 0] = value?.range ?? [];
  if (isScalar(value) && value.value) return [{ start, end: trimmed(end), text: JSON.stringify([value.source, rule]) }];
  if (map?.flow) return [{ start, end, text: `[${quoted}]` }];
  const item = `\n${indentAt(key.range[0])}  - ${yamlText(rule)}`;
  if (start === end) return [insert(lineEnd(key.range[1]), item)];
  return [{ start: trimmed(start), end, text: '' }, insert(lineEnd(end), item)];
}
