import { Composer, type CST, isAlias, isMap, isScalar, isSeq, Lexer, Parser } from 'yaml';
import { PLAN_LIMITS } from '../../core/limits.ts';
import { outlineOf } from '../data/outline.ts';
import { type Field, field, itemsOf, type Node } from '../data/tree.ts';
import { yamlWriter } from '../data/yaml-writer.ts';
import type { Outline } from '../format.ts';
import type { Source } from '../source.ts';
import { fold } from '../words.ts';

const FIX = 'Fix that line; text that holds a colon or starts with a symbol needs quotes.';

function remedyAt(source: Source, offset: number): string {
  const line = source.before(source.lineEnd(offset));
  if (line.includes('\u00a0')) return 'Replace the no-break space on that line with an ordinary one.';
  return /^ *\t/.test(line) ? 'Indent with spaces.' : FIX;
}

/** Checks the limits while parsing, before the library recurses into what it has read. */
function* tokensOf(source: Source): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  // A lone carriage return ends a line too. The replacement keeps every offset.
  for (const lexeme of new Lexer().lex(source.text.replace(/\r(?!\n)/g, '\n'))) {
    yield* parser.next(lexeme);
    const top = parser.stack.at(-1);
    source.checkNesting(parser.stack.length - 2, parser.offset);
    if (top?.type === 'block-seq') source.checkCount(top.items.length - 1);
    if (top?.type === 'flow-collection') source.checkCount(top.items.length - 2);
    source.checkValues(++count);
  }
  yield* parser.end();
}

function parseTree(source: Source): { root: Node; flow: Set<Node> } {
  const documents = [...new Composer({ uniqueKeys: false }).compose(tokensOf(source), true, source.text.length)];
  const [document, another] = documents.filter(
    ({ contents }, at) => !isScalar(contents) || contents.value !== null || at === documents.length - 1,
  );
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error)
    throw source.fault(error.pos[0], `not valid YAML: ${error.message.slice(0, 200)}`, remedyAt(source, error.pos[0]));
  if (another && !isScalar(another.contents)) {
    throw source.fault(
      another.range[0],
      'a second YAML document starts here',
      'Keep the plan in one document, without "---" between its parts.',
    );
  }

  const flow = new Set<Node>();
  const anchors = new Map<string, { node: Node; size: number; height: number }>();
  let size = 0;
  let deepest = 0;
  function convert(yaml: unknown, depth: number, fallback: number): Node {
    if (isAlias(yaml)) {
      const [start = 0, end = 0] = yaml.range ?? [];
      const anchor = anchors.get(yaml.source);
      if (!anchor) throw source.fault(start, `the alias *${yaml.source} names no anchor above it`, FIX);
      size += anchor.size;
      deepest = Math.max(deepest, depth + anchor.height);
      source.checkNesting(deepest, start);
      if (size > PLAN_LIMITS.values)
        throw source.fault(start, 'its aliases expand to too many values', 'Write them out, or use fewer.');
      const node = { ...anchor.node, start, end };
      flow.add(node);
      return node;
    }
    if (!isScalar(yaml) && !isMap(yaml) && !isSeq(yaml))
      return { kind: 'scalar', start: fallback, end: fallback, value: null };
    const outer = { size, deepest };
    deepest = depth;
    const [start = 0, rangeEnd = 0] = yaml.range ?? [];
    let node: Node;
    if (isScalar(yaml)) {
      const text = source.text.slice(start, rangeEnd).trimEnd();
      // The id 1.10 is not 1.1, and 007 is not 7.
      const keeps =
        typeof yaml.value === 'boolean' ||
        yaml.value === null ||
        (typeof yaml.value === 'number' && String(yaml.value) === text);
      const value = keeps ? (yaml.value as number | boolean | null) : (yaml.source ?? text);
      node = { kind: 'scalar', start, end: start + text.length, value };
      size += 1 + (text.length >> 4);
    } else if (isSeq(yaml)) {
      const items = yaml.items.map((item) => convert(item, depth + 1, start));
      node = { kind: 'list', start, end: yaml.flow ? rangeEnd : (items.at(-1)?.end ?? start), items };
    } else {
      const fields = yaml.items.map(({ key, value }) => {
        const name = convert(key, depth + 1, start);
        return field(name.kind === 'scalar' ? String(name.value) : '', name.start, convert(value, depth + 1, name.end));
      });
      node = {
        kind: 'map',
        start,
        end: yaml.flow ? rangeEnd : (fields.at(-1)?.value.end ?? start),
        fields: merged(fields),
      };
    }
    size++;
    if (!isScalar(yaml) && yaml.flow) flow.add(node);
    if (yaml.anchor) anchors.set(yaml.anchor, { node, size: size - outer.size, height: deepest - depth });
    deepest = Math.max(deepest, outer.deepest);
    return node;
  }
  return { root: withEmptyList(convert(document?.contents, 0, 0)), flow };
}

/** Applies `<<: *defaults`. */
function merged(fields: Field[]): Field[] {
  const own = fields.filter(({ key }) => key !== '<<');
  if (own.length === fields.length) return fields;
  const names = new Set(own.map(({ name }) => name));
  const inherited = fields
    .flatMap(({ key, value }) => (key === '<<' ? itemsOf(value) : []))
    .flatMap((parent) => (parent.kind === 'map' ? parent.fields : []))
    .filter(({ name }) => !names.has(name) && names.add(name));
  return [...inherited.map((other) => ({ ...other, inherited: true })), ...own];
}

/** `tasks:` with nothing after it is an empty list. */
function withEmptyList(root: Node): Node {
  for (const entry of root.kind === 'map' ? root.fields : []) {
    const { value } = entry;
    if (value.kind === 'scalar' && value.value === null && /^(?:tasks|(?:user)?stories)$/.test(fold(entry.key))) {
      entry.value = { kind: 'list', start: value.start, end: value.end, items: [] };
    }
  }
  return root;
}

export function read(source: Source): Outline {
  const { root, flow } = parseTree(source);
  return outlineOf(source, root, yamlWriter(source, flow));
}
