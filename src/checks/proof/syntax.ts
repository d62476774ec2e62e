// Reading and editing a file by its syntax tree.
import type { Syntax } from '../syntax/parse.ts';

export interface Parsed {
  path: string;
  text: string;
  tree: Syntax;
}

export interface Splice {
  start: number;
  end: number;
  text: string;
  /** Orders insertions at one place: what closes comes before what opens, and the outer node is outermost. */
  rank: number;
}

export const textOf = ({ text }: Pick<Parsed, 'text'>, node: Syntax | undefined): string =>
  node ? text.slice(node.start, node.end) : '';
export const fieldOf = (node: Syntax | undefined, name: string): Syntax | undefined =>
  node?.children.find(({ field }) => field === name);
export const isComment = ({ type }: Syntax): boolean => type.endsWith('comment');
export const partsOf = (node: Syntax | undefined): Syntax[] =>
  node?.children.filter((child) => child.isNamed && !isComment(child)) ?? [];

export const insert = (at: number, text: string, rank = 0): Splice => ({ start: at, end: at, text, rank });
export const replace = ({ start, end }: Syntax, text: string): Splice => ({ start, end, text, rank: Infinity });

/** A higher `layer` goes around a lower one on the same node. The space is for `return(x)`. */
export function wrap({ start, end }: Syntax, before: string, after: string, layer = 0): Splice[] {
  const size = end - start + layer / 10;
  return [insert(start, ` ${before}`, 1 / (1 + size)), insert(end, after, -1 / (1 + size))];
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  const parts: string[] = [];
  let at = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.rank - b.rank)) {
    parts.push(text.slice(at, splice.start), splice.text);
    at = Math.max(at, splice.end);
  }
  return parts.join('') + text.slice(at);
}

/** Returns a function from an offset to its line, counted from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const lines = new Uint32Array(text.length + 1);
  for (let at = 0, line = 1; at <= text.length; line += text[at++] === '\n' ? 1 : 0) lines[at] = line;
  return (offset) => lines[offset] ?? 0;
}

const TYPES_ONLY =
  /^(?:type_annotation|interface_declaration|type_alias_declaration|type_parameters|ambient_declaration|function_signature|hash_bang_line)$/;

/** Python's, which is a comment in all but name. */
const isDocString = (node: Syntax): boolean =>
  node.type === 'expression_statement' &&
  node.children.length === 1 &&
  node.children[0]?.type === 'string' &&
  node.children[0].children[0]?.type === 'string_start';

function isWithoutEffect(source: Parsed, node: Syntax): boolean {
  if (isComment(node) || isDocString(node) || TYPES_ONLY.test(node.type)) return true;
  if (source.path.endsWith('.py'))
    return node.type === 'type' || textOf(source, fieldOf(node, 'left')) === '__version__';
  if (node.type.endsWith('attribute_item'))
    return /^(?:allow|warn|deny|forbid|expect|doc|inline|must_use)$/.test(textOf(source, partsOf(partsOf(node)[0])[0]));
  if (!/^(?:import|export)_statement$/.test(node.type)) return false;
  return node.children[1]?.type === 'type' || TYPES_ONLY.test(node.children[1]?.type ?? '');
}

/** What a node does, as a text that comments, types and a formatter leave as it is. */
export function meaningOf(source: Parsed, root: Syntax, isLeftOut: (node: Syntax) => boolean = () => false): string {
  const words: string[] = [];
  function visit(node: Syntax): void {
    if (isWithoutEffect(source, node) || (node !== root && isLeftOut(node))) return;
    if (/string(?:_literal)?$/.test(node.type) && node.isNamed) {
      words.push(textOf(source, node).replace(/['"]/g, '"'));
    } else if (node.children.length > 0) {
      // In Python, only the tree says where a block ends. Brackets that a formatter adds say nothing.
      const isGroup = /block$|^(?:binary|boolean|unary)_|^arguments?/.test(node.type);
      if (isGroup) words.push('<');
      node.children.forEach(visit);
      if (isGroup) words.push('>');
    } else if (!/^(?:[;,():]|->)$/.test(node.type)) {
      words.push(textOf(source, node).replace(/\s+/g, ' ').trim());
    }
  }
  visit(root);
  return words.filter(Boolean).join(' ');
}

const AROUND_A_VALUE =
  /^(?:(?:expression|return)_statement|(?:await|return|try|parenthesized)_expression|await|expression_list)$/;

/** The expression that a statement such as `return await (x);` comes down to. */
export function coreOf(node: Syntax): Syntax {
  const inner = AROUND_A_VALUE.test(node.type) ? partsOf(node).at(-1) : undefined;
  return inner ? coreOf(inner) : node;
}

/** What a statement or an expression calls, such as `console.log` or `panic!`. Empty where it is no call. */
export function calleeOf(source: Parsed, node: Syntax): string {
  const call = coreOf(node);
  if (call.type === 'macro_invocation') return `${textOf(source, fieldOf(call, 'macro'))}!`;
  const isCall = /^(?:call|(?:call|new)_expression)$/.test(call.type);
  return isCall ? textOf(source, fieldOf(call, 'function') ?? fieldOf(call, 'constructor')) : '';
}

/** The two sides of `a && b`, `a or b` and the like. */
export function logicalParts(node: Syntax): { left: Syntax; operator: string; right: Syntax } | undefined {
  const [left, operator, right] = ['left', 'operator', 'right'].map((name) => fieldOf(node, name));
  return left && right && operator && /^(?:&&|\|\||and|or)$/.test(operator.type)
    ? { left, operator: operator.type, right }
    : undefined;
}
