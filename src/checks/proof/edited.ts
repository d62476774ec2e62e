// Finds the one small thing that the work has edited in a statement, so that a break can put it back.
import type { Syntax } from '../syntax/parse.ts';
import type { Edit, Statement } from './statements.ts';
import { isComment, logicalParts, meaningOf, partsOf, textOf } from './syntax.ts';
import { isMessageOrTuning } from './unbroken.ts';

/** Beyond this many, it is a rewrite, and no statement has one earlier form. */
const MOST_EARLIER = 200;
const LITERAL = /^(?:number|integer|float|true|false|regex|string|\w+_literal)$/;
const NO_LITERAL = /^(?:func|composite)_literal$/;

const isLiteral = ({ type }: Syntax) => LITERAL.test(type) && !NO_LITERAL.test(type);

/** A rename or another way to say the same is none: only a literal, an operator, or an operand more. */
function editBetween(old: Statement, now: Statement): Edit | undefined {
  const [oldOwn, own] = [new Set(old.own), new Set(now.own)];
  const oldMeaning = (node: Syntax) => meaningOf(old.source, node, (other) => !oldOwn.has(other));
  const meaning = (node: Syntax) => meaningOf(now.source, node, (other) => !own.has(other));
  const childrenOf = (node: Syntax, kept: Set<Syntax>) =>
    node.children.filter((child) => kept.has(child) && !isComment(child));

  function find(before: Syntax, node: Syntax): Edit | undefined {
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
