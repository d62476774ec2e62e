import type { Edit, Tree, TreeCursor } from 'web-tree-sitter';
import { newParser } from './grammars.ts';
import type { Language } from './languages.ts';

/** A node as plain data, so that nobody has to free it. `start` and `end` are offsets in the text. */
export interface Syntax {
  type: string;
  /** False for keywords, operators and punctuation. */
  isNamed: boolean;
  /** What it is to its parent, such as `body`. */
  field: string | null;
  start: number;
  end: number;
  children: readonly Syntax[];
}

/** Longer texts are not parsed: they would take seconds, and hundreds of megabytes. */
export const MAX_PARSED_LENGTH = 2_000_000;
/** Deeper trees count as unparsed, so that callers may recurse. */
const MAX_DEPTH = 500;
const MAX_PARSE_MS = 15_000;
const MAX_REUSED_LENGTH = 2000;
const NONE: readonly Syntax[] = [];

function shifted({ type, isNamed, start, end, children }: Syntax, by: number, field: string | null): Syntax {
  const moved = children === NONE ? NONE : children.map((child) => shifted(child, by, child.field));
  return { type, isNamed, field, start: start + by, end: end + by, children: moved };
}

/** Reading a node from the parser costs as much as parsing it, so `seen` serves small nodes whose text came before. */
function copy(tree: Tree, text: string, seen: Map<string, Syntax>): Syntax | undefined {
  const { types } = tree.language;
  const named = Array.from(types, (_, id) => tree.language.nodeTypeIsNamed(id));
  const leaves = Array.from(types, (type) =>
    /^((property_|field_)?identifier|number|integer|string_fragment)$/.test(type),
  );
  let isTooDeep = false;
  function read(cursor: TreeCursor, depth: number, isInLarge: boolean): Syntax {
    const { nodeTypeId: id, startIndex: start } = cursor;
    const [type, isNamed] = [types[id] ?? '', named[id] ?? false];
    if (!isNamed && type.length === 1) return { type, isNamed, field: null, start, end: start + 1, children: NONE };
    const { endIndex: end, currentFieldName: field } = cursor;
    const isLarge = end - start > MAX_REUSED_LENGTH;
    const key = isInLarge && !isLarge ? `${id} ${text.slice(start, end)}` : '';
    const known = key && seen.get(key);
    if (known) return shifted(known, start - known.start, field);
    const node: Syntax = { type, isNamed, field, start, end, children: NONE };
    isTooDeep ||= depth > MAX_DEPTH;
    if (isTooDeep || leaves[id] || !cursor.gotoFirstChild()) return node;
    const children = [read(cursor, depth + 1, isLarge)];
    while (cursor.gotoNextSibling()) children.push(read(cursor, depth + 1, isLarge));
    cursor.gotoParent();
    node.children = children.slice();
    if (key) seen.set(key, node);
    return node;
  }
  const cursor = tree.walk();
  const root = read(cursor, 0, false);
  cursor.delete();
  return isTooDeep ? undefined : root;
}

/** One edit that spans all the differences. */
function editBetween(old: string, text: string): Edit {
  const shortest = Math.min(old.length, text.length);
  let [start, tail] = [0, 0];
  while (start < shortest && old[start] === text[start]) start++;
  while (start + tail < shortest && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const pointAt = (source: string, end: number) => {
    const lines = source.slice(0, end).split('\n');
    return { row: lines.length - 1, column: lines.at(-1)?.length ?? 0 };
  };
  const [oldEndIndex, newEndIndex] = [old.length - tail, text.length - tail];
  const ends = { oldEndPosition: pointAt(old, oldEndIndex), newEndPosition: pointAt(text, newEndIndex) };
  return { startIndex: start, oldEndIndex, newEndIndex, startPosition: pointAt(old, start), ...ends } as Edit;
}

/**
 * A tree for each version of one file, or undefined for one that has a syntax error, or is too long or too deep.
 * A later version costs little more than what changed.
 */
export async function parse(language: Language, ...versions: string[]): Promise<(Syntax | undefined)[]> {
  const parser = await newParser(language);
  const seen = new Map<string, Syntax>();
  let last: { tree: Tree; text: string } | undefined;
  // Recovery from errors can take quadratic time.
  const deadline = Date.now() + MAX_PARSE_MS;
  try {
    return versions.map((text) => {
      if (text.length > MAX_PARSED_LENGTH) return undefined;
      last?.tree.edit(editBetween(last.text, text));
      parser.reset();
      const tree = parser.parse(text, last?.tree, { progressCallback: () => Date.now() > deadline });
      last?.tree.delete();
      last = tree?.rootNode.hasError === false ? { tree, text } : undefined;
      if (!last) tree?.delete();
      return last && copy(last.tree, text, seen);
    });
  } finally {
    last?.tree.delete();
    parser.delete();
  }
}
