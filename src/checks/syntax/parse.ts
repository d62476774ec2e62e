import type { Edit, Tree } from 'web-tree-sitter';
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

/** Deeper trees count as unparsed, so that callers may recurse. */
const MAX_DEPTH = 500;
const MAX_PARSE_MS = 5000;
/** How much is kept around an edit, and of the start of each node that leads to it. */
const MARGIN = 2000;

/** Of long nodes, it leaves out the children that are far from the offsets `from` and `to`. */
function copy(tree: Tree, from: number, to: number): Syntax | undefined {
  const cursor = tree.walk();
  let isTooDeep = false;
  function read(depth: number): Syntax {
    const { nodeType: type, nodeIsNamed: isNamed, currentFieldName: field, startIndex: start, endIndex: end } = cursor;
    const children: Syntax[] = [];
    const isNear = () => cursor.startIndex < to + MARGIN && cursor.endIndex > from - MARGIN;
    isTooDeep ||= depth > MAX_DEPTH;
    if (!isTooDeep && cursor.gotoFirstChild()) {
      do {
        if (end - start < MARGIN || cursor.startIndex < start + MARGIN || isNear()) children.push(read(depth + 1));
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    return { type, isNamed, field, start, end, children };
  }
  const root = read(0);
  cursor.delete();
  return isTooDeep ? undefined : root;
}

/** One edit that spans all the differences. */
export function editBetween(old: string, text: string): Edit {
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
 * A tree for each of one or two versions of a file, or undefined for one that has a syntax error or is too deep.
 * With the `edit` between them, the trees hold only what is near it, and the second costs little.
 */
export async function parse(language: Language, versions: string[], edit?: Edit): Promise<(Syntax | undefined)[]> {
  const parser = await newParser(language);
  // Recovery from errors can take quadratic time.
  const deadline = Date.now() + MAX_PARSE_MS;
  const trees: (Tree | null)[] = [];
  try {
    return versions.map((text, at) => {
      if (edit) trees[0]?.edit(edit);
      parser.reset();
      const tree = parser.parse(text, edit && trees[0], { progressCallback: () => Date.now() > deadline });
      trees.push(tree);
      const end = (at === 0 ? edit?.oldEndIndex : edit?.newEndIndex) ?? text.length;
      return tree?.rootNode.hasError === false ? copy(tree, edit?.startIndex ?? 0, end) : undefined;
    });
  } finally {
    for (const tree of trees) tree?.delete();
    parser.delete();
  }
}
