// Finds the one small thing that the work has edited in a statement, so that a break can put it back.
import type { Syntax } from '../syntax/parse.ts';
import type { Edit, Statement } from './statements.ts';
import { calleeOf, fieldOf, isComment, logicalParts, meaningOf, partsOf, textOf } from './syntax.ts';
import { isMessageOrTuning } from './unbroken.ts';

/** Beyond this many, it is a rewrite, and no statement has one earlier form. */
const MOST_EARLIER = 200;
const LITERAL = /^(?:number|integer|float|true|false|regex|string|\w+_literal)$/;
const NO_LITERAL = /^(?:func|composite)_literal$/;
const LIST =
  /^(?:arguments|(?:argument|expression)_list|array(?:_expression)?|object|list|tuple|set|dictionary|literal_value|switch_body|\w+_comprehension|generator_expression)$/;
const WRAPPER = /^(?:call(?:_expression)?|binary_(?:expression|operator)|(?:or|union)_pattern)$/;

const isLiteral = ({ type }: Syntax) => LITERAL.test(type) && !NO_LITERAL.test(type);

/** A rename or another way to say the same is none: only a literal, an operator, or something more. */
function editBetween(old: Statement, now: Statement): Edit | undefined {
  const [oldOwn, own] = [new Set(old.own), new Set(now.own)];
  const oldMeaning = (node: Syntax) => meaningOf(old.source, node, (other) => !oldOwn.has(other));
  const meaning = (node: Syntax) => meaningOf(now.source, node, (other) => !own.has(other));
  const childrenOf = (node: Syntax, kept: Set<Syntax>) =>
    node.children.filter((child) => kept.has(child) && !isComment(child));

  const isAllOwn = (node: Syntax): boolean => isComment(node) || (own.has(node) && node.children.every(isAllOwn));
  const isSame = (before: Syntax | undefined, node: Syntax | undefined) =>
    before !== undefined && before.type === node?.type && oldMeaning(before) === meaning(node);

  /** Such as an argument, a member or a `case` more. What holds statements is judged by those. */
  function inserted(before: Syntax, list: Syntax): Edit | undefined {
    if (before.type !== list.type || !LIST.test(list.type)) return undefined;
    const [olds, news] = [childrenOf(before, oldOwn), childrenOf(list, own)];
    const more = news.length - olds.length;
    const differs = olds.findIndex((one, at) => !isSame(one, news[at]));
    const from = differs < 0 ? olds.length : differs;
    if (more <= 0 || !olds.slice(from).every((one, at) => isSame(one, news[from + more + at]))) return undefined;
    const added = news.slice(from, from + more);
    const isLoud = (one: Syntax) => one.isNamed && !isMessageOrTuning(textOf(now.source, partsOf(one)[0] ?? one));
    const node = added.find(isLoud);
    // A label that is added last has taken over the body, so it cannot simply go.
    const shares = node?.type === 'switch_case' && more === 1 && !isAllOwn(node) ? news[from - 1] : undefined;
    if (node && shares?.type === 'switch_case' && isAllOwn(shares)) {
      const [label, other] = [fieldOf(node, 'value'), fieldOf(shares, 'value')];
      return label && { node: label, was: textOf(now.source, other), isAddition: true };
    }
    return node && added.every(isAllOwn) ? { node, was: '', isAddition: true, added } : undefined;
  }

  /** Such as `max(0, a)`, `a.trim()` or `a ?? b` for `a`. */
  function wrapped(before: Syntax, node: Syntax): Edit | undefined {
    if (!WRAPPER.test(node.type) || /\bcast$/.test(calleeOf(now.source, node))) return undefined;
    const holds = (one: Syntax): boolean =>
      one.field !== 'attribute' && (isSame(before, one) || childrenOf(one, own).some(holds));
    // A literal may be in there by chance.
    const isInside = before.isNamed && (!isLiteral(before) || /pattern/.test(node.type)) && holds(node);
    return isInside ? { node, was: textOf(old.source, before), isAddition: true } : undefined;
  }

  const find = (before: Syntax, node: Syntax): Edit | undefined =>
    replaced(before, node) ?? inserted(before, node) ?? wrapped(before, node);

  function replaced(before: Syntax, node: Syntax): Edit | undefined {
    const edit = { node, was: textOf(old.source, before) };
    if (isLiteral(before) && isLiteral(node))
      return /string/.test(node.type) && /\w \w/.test(edit.was) ? undefined : edit;
    if (!before.isNamed && !node.isNamed) return node.field?.startsWith('operator') ? edit : undefined;
    const sides = logicalParts(node);
    if (sides && [sides.left, sides.right].some((side) => meaning(side) === oldMeaning(before))) return edit;
    const [olds, news] = [childrenOf(before, oldOwn), childrenOf(node, own)];
    if (before.type !== node.type || olds.length !== news.length) return undefined;
    const [first, second] = news.flatMap((one, at) => {
      const other = olds[at];
      return other && meaning(one) !== oldMeaning(other) ? { one, other } : [];
    });
    const isNamedValue = first && /^(?:value|right)$/.test(first.one.field ?? '') && !/binary|operator/.test(node.type);
    if (!first || second || (isNamedValue && isMessageOrTuning(textOf(now.source, partsOf(node)[0])))) return undefined;
    return find(first.other, first.one);
  }
  return oldMeaning(old.node) === meaning(now.node) ? undefined : find(old.node, now.node);
}

/** `gone` are the statements of the file that the work has edited or removed. */
export function editOf(statement: Statement, gone: readonly Statement[]): Edit | undefined {
  for (const old of gone.length > MOST_EARLIER ? [] : gone) {
    const edit = old.node.type === statement.node.type ? editBetween(old, statement) : undefined;
    if (edit) return edit;
  }
  return undefined;
}
