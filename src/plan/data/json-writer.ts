import type { Splice } from '../../sys/text.ts';
import type { Source } from '../source.ts';
import type { List, Mapping, Value, Writer } from './tree.ts';

/** Writes JSON, which is also how YAML writes between brackets. */
export function jsonWriter(source: Source): Writer {
  const { text, eol } = source;
  const startsLine = (offset: number) => source.before(offset).trim() === '';
  const unit = () => /^([ \t]+)["{]/m.exec(text)?.[1] ?? '  ';
  const inline = (value: Value): string =>
    Array.isArray(value) ? `[${value.map(inline).join(', ')}]` : JSON.stringify(value);
  const spread = (value: Value, indent: string) => JSON.stringify(value, null, unit()).replaceAll('\n', eol + indent);
  const isSpread = ({ start, end }: { start: number; end: number }) => source.lineEnd(start) < end;
  const gapBefore = (offset: number) => (startsLine(offset) ? eol + source.indentAt(offset) : ' ');

  /** Adds a member after the last one. A trailing comma, and a comment at the end of its line, stay where they are. */
  function after(last: { start: number; end: number }, member: string): Splice[] {
    const gap = gapBefore(last.start);
    const lineEnd = source.lineEnd(last.end);
    const rest = /^[ \t]*(,?)[ \t]*(?:\/\/.*)?$/.exec(text.slice(last.end, lineEnd));
    if (!rest || gap === ' ') return [{ start: last.end, end: last.end, text: `,${gap}${member}` }];
    const added = { start: lineEnd, end: lineEnd, text: gap + member + rest[1] };
    return rest[1] ? [added] : [{ start: last.end, end: last.end, text: ',' }, added];
  }

  const into = ({ start }: List | Mapping, member: string) => [{ start: start + 1, end: start + 1, text: member }];
  const like = (model: { start: number; end: number }, value: Value) =>
    isSpread(model) ? spread(value, source.indentAt(model.start)) : inline(value);

  return {
    set: (node, value) => [{ start: node.start, end: node.end, text: like(node, value) }],
    insert(map, key, value) {
      const last = map.fields.findLast((field) => !field.inherited);
      const member = `${JSON.stringify(key)}: ${inline(value)}`;
      return last ? after({ start: last.start, end: last.value.end }, member) : into(map, member);
    },
    append(list, value) {
      const last = list.items.at(-1);
      if (last) return after(last, like(last, value));
      const outer = source.indentAt(list.start);
      const inner = outer + unit();
      return into(list, eol + inner + spread(value, inner) + (isSpread(list) ? '' : eol + outer));
    },
    replace: (_list, item, values) => [
      {
        start: item.start,
        end: item.end,
        text: values.map((value) => like(item, value)).join(`,${gapBefore(item.start)}`),
      },
    ],
  };
}
