// Turns a syntax tree of any language into nested statements of tokens, without comments, layout and types.
import type { Syntax } from '../syntax/parse.ts';
import * as types from './node-types.ts';
import { codeOf, isName, stringToken } from './tokens.ts';

/** A range of a file's tokens. */
export interface Span {
  from: number;
  to: number;
}

export interface Statement extends Span {
  node: Syntax;
  parent?: Statement;
  children: Statement[];
  /** Its tokens, with `{}` in the place of its children. */
  own: string[];
  code: string;
  /** A function stands between it and its parent. */
  isInFunction: boolean;
  /** The name of the function that it defines. */
  name?: string;
  /** The elements of its outermost lists and maps. */
  rows: Span[];
  /** Those without a value are the parameters of its functions. */
  variables: { names: string[]; value?: Span }[];
}

/** Attributes that are each one case of a test. */
const CASE_ATTRIBUTE = /^(InlineData|TestCase|DataRow|case|test_case|should_panic)$/;

export function readStatements(tree: Syntax, text: string): { root: Statement; tokens: string[] } {
  const tokens: string[] = [];
  const textOf = (node: Syntax) => text.slice(node.start, node.end);
  const push = (into: Statement, token: string) => tokens.push(token) && into.own.push(token);

  function open(node: Syntax, parent?: Statement, isInFunction = false): Statement {
    const from = tokens.length;
    if (parent && parent.own.at(-1) !== '{}') parent.own.push('{}');
    return { node, parent, isInFunction, from, to: from, children: [], own: [], code: '', rows: [], variables: [] };
  }

  function readBlock(nodes: readonly Syntax[], outer: Statement, isInFunction: boolean): void {
    let parent = outer;
    for (const node of nodes) {
      // Go reads some of its comments.
      const directive = node.type === 'comment' && /^\/\/(?:go:| ?\+| (?=O))(build|Output:)/.exec(textOf(node))?.[1];
      if (types.BLOCKS.has(node.type)) readBlock(node.children, parent, isInFunction);
      else if (directive || (node.isNamed && !types.IGNORED.has(node.type))) {
        // The grammars put Rust's attributes and Ruby's here-documents beside the statement that they belong to.
        const last = parent.children.at(-1);
        const isJoined = last && (last.node.type === 'attribute_item' || node.type === 'heredoc_body');
        const statement = isJoined ? Object.assign(last, { node }) : open(node, parent, isInFunction);
        if (!isJoined) parent.children.push(statement);
        if (directive) for (const token of ['//', directive, stringToken(textOf(node))]) push(statement, token);
        else read(node, statement, 0, false);
        statement.to = parent.to = tokens.length;
        statement.code = codeOf(statement.own);
        // To the grammar of bash, the first and last lines of a Bats test are commands.
        if (statement.own[0] === '@test') parent = statement;
        else if (statement.code === '}') parent = outer;
      }
    }
  }

  function readString(node: Syntax, into: Statement): void {
    const parts = node.children.filter(({ type }) => types.INTERPOLATIONS.has(type));
    const [opening = '', closing = ''] = /^[\w@]{0,2}#*("{3}|'{3}|["'`/])/.exec(textOf(node)) ?? [];
    let at = node.start + opening.length;
    for (const part of parts) {
      push(into, stringToken(text.slice(at, part.start).replace(/\s+/g, ' ')));
      for (const child of part.children) read(child, into, 9, true);
      at = part.end;
    }
    const rest = text.slice(at, node.end - closing.length);
    push(into, node.field === 'key' && /^\w+$/.test(rest) ? rest : stringToken(parts.length > 0 ? rest.trim() : rest));
  }

  function readParts(node: Syntax, into: Statement, depth: number, isInList: boolean): void {
    const { type, field, children } = node;
    const isFunction = types.FUNCTIONS.has(type) || field === 'block';
    // A macro's brackets hold bare tokens, so that only its commas tell the rows apart.
    const isMacroList = type === 'token_tree' && children[0]?.type === '[';
    const isFactory = type === 'argument_list' && /^(of|asList)$/.test(tokens.at(-1) ?? '');
    const isList = !isInList && (types.LISTS.has(type) || isMacroList || isFactory);
    const [isBare, isAssignment] = [types.BARE.has(type), depth < 4 && types.ASSIGNMENTS.has(type)];
    const from = tokens.length;
    let [row, value, names] = [from + 1, 0, [] as string[]];
    for (const child of types.CASTS.has(type) ? children.slice(0, 1) : children) {
      const at = tokens.length;
      const isBody = child.field ? types.BODY_FIELDS.has(child.field) && !types.INLINE.has(type) : isBare;
      const isNested = child.isNamed && (isBody || types.BLOCKS.has(child.type) || types.CLAUSES.has(child.type));
      const isMacroMark = child.type === '!' && /^(macro|token)_/.test(type) && isName(tokens.at(-1) ?? '');
      if (isNested && child.field !== 'block') readBlock([child], into, isFunction);
      else if (!isMacroMark) read(child, into, depth + 1, isInList || isList);
      if (isFunction && child.field === 'name' && depth < 2) into.name = textOf(child);
      if (isFunction && child.field?.startsWith('param'))
        into.variables.push({ names: tokens.slice(at).filter(isName) });
      if (isList && (isMacroList ? /^[,\]]$/.test(child.type) : child.isNamed)) {
        const span = isMacroList ? { from: row, to: at } : { from: at, to: tokens.length };
        if (span.to > span.from) into.rows.push(span);
        row = at + 1;
      }
      if (!isAssignment || value > 0) continue;
      if (/^(name|left|pattern)$/.test(child.field ?? ''))
        names = tokens.slice(at + (/^(self|this)$/.test(`${tokens[at]}`) ? 2 : 0));
      if (child.type === '=' || child.type === ':=') value = tokens.length;
    }
    const to = tokens.length;
    if (type === 'attribute' && CASE_ATTRIBUTE.test(tokens[from] ?? '') && tokens[from + 1] === '(')
      into.rows.push({ from, to });
    const isVariable = value > 0 && names[1] !== '.' && names[1] !== '[';
    if (isVariable) into.variables.unshift({ names: names.filter(isName), value: { from: value, to } });
  }

  function read(node: Syntax, into: Statement, depth: number, isInList: boolean): void {
    const { type, isNamed, children } = node;
    if (types.IGNORED.has(type) || (type === 'type_arguments' && !/Type|^to[A-Z]/.test(tokens.at(-1) ?? ''))) return;
    if (isNamed && types.STRINGS.has(type)) readString(node, into);
    else if (children.length > 0) readParts(node, into, depth, isInList);
    else if (type === 'jsx_text') for (const word of textOf(node).match(/\S+/g) ?? []) push(into, stringToken(word));
    else if (type === 'number' && Number(textOf(node)) < 1e15) push(into, String(Number(textOf(node))));
    else if (type === 'word' && /^(right|value)$/.test(node.field ?? '')) push(into, stringToken(textOf(node)));
    else if (node.end > node.start) push(into, type === '?.' || type === 'optional_chain' ? '.' : textOf(node));
  }

  const root = open(tree);
  readBlock(tree.children, root, false);
  return { root, tokens };
}
