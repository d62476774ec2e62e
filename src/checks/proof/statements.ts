// The places in a file that can run: statements, and the expressions that only run sometimes.
import type { Syntax } from '../syntax/parse.ts';
import { type Family, familyOf, type Spot } from './probes.ts';
import { coreOf, fieldOf, isComment, type Parsed, partsOf, textOf } from './syntax.ts';
import { forwardsError, givesUp, isForSomeRuntimes, isLeftOutInRust, isNotForTests, logs } from './unbroken.ts';

export interface Edit {
  node: Syntax;
  /** What stood there. */
  was: string;
  /** The work has added to a list or wrapped a value. A refactoring may do that to no effect. */
  isAddition?: boolean;
  /** What has to go so that a list is as it was: `node`, and all that came with it. */
  added?: Syntax[];
}

export interface Statement extends Spot {
  source: Parsed;
  outer?: Statement;
  /** Its nodes, without those of the statements inside it. */
  own: Syntax[];
  /** It only logs or prints. */
  isQuiet: boolean;
  /** In Go and Rust, the type of the function's result, where this statement gives it. */
  resultType?: Syntax;
  /** Where the work has changed only one small thing in it. */
  edit?: Edit;
  /** The branch that it is the first of, where that may be for another runtime. */
  opens?: Syntax;
}

const STATEMENTS: Record<Family, RegExp> = {
  javascript:
    /^(?:(?:expression|return|throw|if|for|for_in|while|do|switch|break|continue)_statement|(?:lexical|variable)_declaration)$/,
  python: /^(?:expression|return|raise|if|for|while|with|delete|break|continue|match)_statement$/,
  go: /^(?:(?:expression|assignment|inc|dec|return|if|for|expression_switch|type_switch|send|go|defer|break|continue)_statement|short_var_declaration)$/,
  rust: /^(?:expression_statement|let_declaration)$/,
};
const DECLARED =
  /^(?:(?:const|var)_spec|(?:const|static)_item|(?:typed_)?default_parameter|assignment_pattern|required_parameter|(?:public_)?field_definition)$/;
const LISTS = /^(?:program|module|block|statement_block|statement_list|switch_case|switch_default|\w+_case)$/;
const FUNCTIONS = /^(?:function_(?:declaration|item)|method_declaration|func_literal|closure_expression)$/;

/** In Rust, the attributes of the node at `index` are the nodes before it. */
export function attributesAt(source: Parsed, siblings: readonly Syntax[], index: number): string[] {
  const found: string[] = [];
  for (
    let at = index - 1;
    siblings[at]?.type === 'attribute_item' || (siblings[at] && isComment(siblings[at] as Syntax));
    at--
  )
    if (siblings[at]?.type === 'attribute_item') found.push(textOf(source, siblings[at]));
  return found;
}

function formOf(family: Family, node: Syntax, parent: Syntax): Spot['form'] | undefined {
  const isListed = LISTS.test(parent.type) && (node.field === null || node.field === 'body');
  if (family === 'javascript' && node.type === 'export_statement') {
    const exported = fieldOf(node, 'value') ?? fieldOf(node, 'declaration');
    return exported && !/function|class|interface|type_alias|enum|module/.test(exported.type) ? 'listed' : undefined;
  }
  if (STATEMENTS[family].test(node.type)) {
    if (node.type === 'expression_statement' && partsOf(node)[0]?.type === 'string') return undefined;
    const isBody = parent.type === 'else_clause' || node.field === 'body' || node.field === 'consequence';
    return isListed ? 'listed' : family === 'javascript' && isBody ? 'alone' : undefined;
  }
  if (!node.isNamed || /block$|^(?:identifier|null|undefined|none|unit_expression)$/.test(node.type)) return undefined;
  if (family === 'rust') {
    if (parent.type === 'match_arm') return node.field === 'value' ? 'value' : undefined;
    return isListed && node === partsOf(parent).at(-1) && !/_(?:item|declaration|statement)$/.test(node.type)
      ? 'listed'
      : undefined;
  }
  const isBranch =
    parent.type === 'ternary_expression'
      ? node.field !== 'condition'
      : parent.type === 'conditional_expression' && node !== partsOf(parent)[1];
  const isShown =
    node.field === 'right' &&
    parent.type === 'binary_expression' &&
    /jsx_/.test((partsOf(node)[0] ?? node).type + node.type);
  return isBranch || isShown || (parent.type === 'arrow_function' && node.field === 'body') ? 'value' : undefined;
}

const nodesOf = (node: Syntax): Syntax[] => [node, ...node.children.flatMap(nodesOf)];

/** In the order of the text. */
export function statementsIn(source: Parsed): Statement[] {
  const family = familyOf(source.path) ?? 'javascript';
  const found: Statement[] = [];

  function visit(parent: Syntax, outer: Statement | undefined, result: { type?: Syntax; isTail: boolean }): void {
    for (const [index, node] of parent.children.entries()) {
      const attributes = family === 'rust' && node.isNamed ? attributesAt(source, parent.children, index) : [];
      if (!outer && DECLARED.test(node.type) && (fieldOf(node, 'value') ?? fieldOf(node, 'right')))
        found.push({ source, node, form: 'declared', own: nodesOf(node), isQuiet: false });
      if (isComment(node) || (family === 'rust' && isLeftOutInRust(node, attributes))) continue;
      const form = attributes.length > 0 ? undefined : formOf(family, node, parent);
      const isBranch = /^(?:(?:elif|else|except|case)_clause|function_definition|switch_default)$/.test(node.type);
      if ((form || isBranch) && isNotForTests(source, node, parent.children[index + 1])) continue;
      if (node.field === 'consequence' && (forwardsError(source, parent) || givesUp(source, parent))) continue;

      const isLast =
        !LISTS.test(parent.type) || (node === partsOf(parent).at(-1) && node.children.at(-1)?.type !== ';');
      const inner = FUNCTIONS.test(node.type)
        ? { type: fieldOf(node, 'result') ?? fieldOf(node, 'return_type'), isTail: true }
        : { type: result.type, isTail: result.isTail && isLast && node.field !== 'condition' };
      const returns = [node, node.children[0]].some((one) => one?.type.startsWith('return_'));
      const resultType = inner.isTail || returns ? inner.type : undefined;
      const isQuiet = outer?.isQuiet === true || (form !== undefined && logs(source, node));
      const statement: Statement | undefined = form && { source, node, form, outer, own: [], isQuiet, resultType };
      if (statement) found.push(statement);
      (statement ?? outer)?.own.push(node);
      const next = found.length;
      visit(node, statement ?? outer, inner);
      const first = statement ?? found[next];
      if (first && isForSomeRuntimes(source, node, parent)) first.opens = node;
    }
  }
  visit(source.tree, undefined, { isTail: false });

  // A condition around nothing but logging is logging.
  const inner = new Map<Statement, boolean>();
  for (const statement of found.toReversed()) {
    if (coreOf(statement.node).type.startsWith('if_') && inner.get(statement)) statement.isQuiet = true;
    if (statement.outer) inner.set(statement.outer, (inner.get(statement.outer) ?? true) && statement.isQuiet);
  }
  return found;
}
