import { printParseErrorCode, visit } from 'jsonc-parser';
import { clip, printable } from '../../core/text.ts';
import { jsonWriter } from '../data/json-writer.ts';
import { outlineOf } from '../data/outline.ts';
import { field, type List, type Mapping, type Node } from '../data/tree.ts';
import type { Outline } from '../format.ts';
import type { Source } from '../source.ts';

const PROBLEMS: Record<string, string> = {
  InvalidSymbol: 'keys and text need straight double quotes',
  PropertyNameExpected: 'a key in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing before this',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'there is more text after the end of the plan',
  UnexpectedEndOfString: 'a closing quote is missing',
  UnexpectedEndOfComment: 'a comment is never closed',
  InvalidEscapeCharacter: 'a backslash in text must be doubled',
};

/** Comments, trailing commas and raw control characters are common in plans, and leave no doubt about the meaning. */
function parseTree(source: Source, json: string, from: number): Node {
  const to = from + json.length;
  const top: List = { kind: 'list', start: from, end: to, items: [] };
  const open: (List | Mapping)[] = [top];
  let count = 0;
  let key = { text: '', start: 0 };
  function attach(node: Node): void {
    source.checkValues(++count);
    const parent = open.at(-1) ?? top;
    if (parent.kind === 'list') parent.items.push(node);
    else parent.fields.push(field(key.text, key.start, node));
    if (node.kind === 'scalar') return;
    source.checkNesting(open.length, node.start);
    open.push(node);
  }
  function close(offset: number): void {
    (open.pop() ?? top).end = from + offset + 1;
  }
  visit(
    json,
    {
      onObjectBegin: (offset) => attach({ kind: 'map', start: from + offset, end: to, fields: [] }),
      onArrayBegin: (offset) => attach({ kind: 'list', start: from + offset, end: to, items: [] }),
      onObjectEnd: close,
      onArrayEnd: close,
      onObjectProperty(text, offset) {
        key = { text, start: from + offset };
      },
      onLiteralValue: (value, offset, length) =>
        attach({ kind: 'scalar', start: from + offset, end: from + offset + length, value }),
      onError(code, offset, length) {
        const name = printParseErrorCode(code);
        if (name === 'InvalidCharacter') return;
        const problem = PROBLEMS[name] ?? 'a number or an escape is malformed';
        const found =
          name === 'InvalidSymbol' ? `, but here is ${printable(clip(json.slice(offset, offset + length), 30))}` : '';
        throw source.fault(
          from + offset,
          `not valid JSON: ${problem}${found}`,
          'Fix that line, or restore the file from git.',
        );
      },
    },
    { allowTrailingComma: true },
  );
  return top.items[0] ?? top;
}

/** A plan in part of the text, such as a Markdown fence. */
export const readAt = (source: Source, json: string, offset: number): Outline =>
  outlineOf(source, parseTree(source, json, offset), jsonWriter(source));

export const read = (source: Source): Outline => readAt(source, source.text, 0);
