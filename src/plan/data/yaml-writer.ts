import { stringify } from 'yaml';
import type { Source } from '../source.ts';
import { jsonWriter } from './json-writer.ts';
import type { Node, Value, Writer } from './tree.ts';

/** Splices YAML by range, since the library would reformat the whole file. `flow` holds what stands between brackets. */
export function yamlWriter(source: Source, flow: ReadonlySet<Node>): Writer {
  const { text, eol } = source;
  const json = jsonWriter(source);
  const marginAt = (offset: number) => source.before(offset).replace(/\S/g, ' ');
  const block = (value: Value, margin: string) =>
    stringify(value, {
      lineWidth: 0,
      blockQuote: false,
      doubleQuotedAsJSON: true,
      aliasDuplicateObjects: false,
      defaultKeyType: 'PLAIN',
    })
      .trimEnd()
      .replaceAll('\n', eol + margin);
  const inline = (value: Value) =>
    typeof value === 'string' && /^\p{L}[\p{L}\d .-]*$/u.test(value) ? block(value, '') : JSON.stringify(value);
  const afterLine = (offset: number, added: string) => [
    { start: source.lineEnd(offset), end: source.lineEnd(offset), text: added },
  ];
  const dashOf = (list: Node) => `${marginAt(list.start)}- `;

  return {
    set(node, value) {
      const old = text.slice(node.start, node.end);
      let written = inline(value);
      if (typeof value === 'string' && /^["']/.test(old))
        written = old[0] === "'" && written === value ? `'${value}'` : JSON.stringify(value);
      // A block list may stand level with its key, but a value in brackets may not.
      if (node.kind === 'list' && !flow.has(node)) written = `  ${written}`;
      if (old === '')
        written = `${text[node.start - 1] === ' ' ? '' : ' '}${written}${text[node.end] === '#' ? ' ' : ''}`;
      return [{ start: node.start, end: node.end, text: written }];
    },
    insert(map, key, value) {
      if (flow.has(map)) return json.insert(map, key, value);
      return afterLine(map.end, `${eol}${marginAt(map.start)}${key}: ${inline(value)}`);
    },
    append(list, value) {
      if (list.items.length === 0 && /^[\w-]+: *$/.test(source.before(list.start))) {
        const colon = list.start - (/ *$/.exec(source.before(list.start))?.[0].length ?? 0);
        const end = source.lineEnd(list.end);
        return [{ start: colon, end, text: `${text.slice(list.end, end)}${eol}  - ${block(value, '    ')}` }];
      }
      if (flow.has(list)) return json.append(list, value);
      const dash = dashOf(list);
      return afterLine(list.end, eol + dash + block(value, ' '.repeat(dash.length)));
    },
    replace(list, item, values) {
      if (flow.has(list)) return json.replace(list, item, values);
      const [first = null, ...rest] = values;
      const dash = dashOf(list);
      const others = rest.map((value) => eol + dash + block(value, ' '.repeat(dash.length)));
      return [{ start: item.start, end: item.end, text: block(first, marginAt(item.start)) + others.join('') }];
    },
  };
}
