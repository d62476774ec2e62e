// Small ways to make a statement wrong, each of which a test of it should notice.
import { clip, oneLine } from '../../core/text.ts';
import type { Syntax } from '../syntax/parse.ts';
import { aroundOtherValue, type Likeness, otherOfType } from './other-values.ts';
import { familyOf, probeAt } from './probes.ts';
import type { Edit, Statement } from './statements.ts';
import { calleeOf, coreOf, fieldOf, logicalParts, partsOf, replace, type Splice, textOf, wrap } from './syntax.ts';
import { checksError, checksRuntime, fails, isGuard, isHousekeeping, isMessageOrTuning } from './unbroken.ts';

export interface Break {
  statement: Statement;
  /** What it changes. */
  node: Syntax;
  /** For the user, such as "no test fails with `a > b` negated". */
  change: string;
  /** `probe` is a call that has to run exactly where the break has its effect, and `file` what that call makes. */
  splices(probe: string, file: string): Splice[];
  /** They change the text at the same place, but not what it does. */
  harmless: Splice[];
  undoes?: Edit;
}

const SWAPS: Record<string, string> = {
  ...{ '+': '-', '-': '+', '*': '/', '/': '*' },
  ...{ '==': '!=', '!=': '==', '===': '!==', '!==': '===', '<': '>=', '>=': '<', '>': '<=', '<=': '>' },
};
const BOUNDARIES: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const NO_VALUE =
  /^(?:null|undefined|none|nil|arrow_function|function_expression|lambda|class|yield|regex|jsx_\w+|ellipsis|assignment)$/;
const ONLY_DECLARES = /^(?:require|(?:typing\.)?(?:TypeVar|ParamSpec))$/;
const TEXT_OR_COLLECTION = /string|array|object|list|dictionary/;

const quote = (text: string) => `\`${clip(oneLine(text), 50)}\``;
const isOrHolds = (node: Syntax, type: RegExp): boolean =>
  type.test(node.type) || node.children.some((child) => isOrHolds(child, type));

/** The most telling first. */
export function breaksOf(statement: Statement): Break[] {
  const { source, node: whole, own, resultType, form, edit } = statement;
  const family = familyOf(source.path) ?? 'javascript';
  const isDynamic = family === 'javascript' || family === 'python';
  const text = (node: Syntax | undefined) => textOf(source, node);
  const reworded = (value: Syntax | undefined) => {
    if (!value || !isDynamic) return [];
    return family === 'python' ? wrap(value, '[(', ')][0]') : wrap(value, 'Array.of((', '))[0]');
  };
  const at = (node: Syntax, what: string, splices: Splice[], harmless: Splice[] = []): Break => ({
    statement,
    node,
    change: `no test fails ${what}`,
    splices: (probe) => [...probeAt(source, statement, probe), ...splices],
    harmless,
  });
  const returning = [whole, partsOf(whole)[0]].find((node) => /^return_/.test(node?.type ?? ''));

  function putBack(): Break[] {
    if (!edit) return [];
    const { node, was, added } = edit;
    const change = added ? `without ${quote(text(node))}` : `with ${quote(was)} again for ${quote(text(node))}`;
    const splices = added?.map((one) => replace(one, '')) ?? [replace(node, was)];
    return [{ ...at(node, change, splices, logicalParts(node) ? reworded(node) : []), undoes: edit }];
  }

  function dropped(): Break[] {
    const [inner] = partsOf(whole);
    const isEffect =
      whole.type === 'expression_statement'
        ? /^(?:call|await|(?:augmented_|compound_)?assignment|update|try_expression|macro_invocation)/.test(
            inner?.type ?? '',
          )
        : /^(?:throw|raise|assignment|inc|dec|send|delete|continue)_statement$/.test(whole.type);
    // In Python that declares a name, and without it any use would crash.
    const declares =
      family === 'python' &&
      inner?.type === 'assignment' &&
      !/^(?:attribute|subscript)$/.test(fieldOf(inner, 'left')?.type ?? '');
    const onlyReturns = returning && partsOf(returning).length === 0;
    if (!(isEffect || onlyReturns) || declares || isHousekeeping(source, whole)) return [];
    // The statement stays in the text, so that nothing becomes unused.
    const splices =
      family === 'python'
        ? [replace(whole, 'pass')]
        : wrap(
            whole,
            family === 'javascript' ? '{ if (false) { ' : 'if false { ',
            family === 'javascript' ? ' } }' : ' }',
          );
    return [at(whole, 'without this statement', splices)];
  }

  function otherValue(value: Syntax | undefined, keeps: Likeness): Break[] {
    if (!value || NO_VALUE.test(value.type) || fails(source, value) || ONLY_DECLARES.test(calleeOf(source, value)))
      return [];
    const splices = (probe: string, file: string) => wrap(value, ...aroundOtherValue(source, probe, file, keeps));
    const change = `no test fails when ${quote(text(value))} gives another value`;
    return [{ statement, node: value, change, splices, harmless: reworded(value) }];
  }

  /** Only the sign of its result counts. */
  function isComparator(): boolean {
    const sorts = (node: Syntax) =>
      /\.(?:sort|toSorted)$/.test(text(fieldOf(node, 'function'))) &&
      (fieldOf(node, 'arguments')?.start ?? Infinity) < whole.start &&
      whole.end < node.end;
    return family === 'javascript' && (statement.outer?.own.some(sorts) ?? false);
  }

  /** A first value that later code assigns over may never be read. */
  function isPlaceholder(declaration: Syntax, value: Syntax): boolean {
    const name = text(partsOf(declaration)[0]);
    const assigns = (node: Syntax): boolean =>
      node.end > whole.end &&
      ((/^assignment/.test(node.type) && text(fieldOf(node, 'left')) === name) || node.children.some(assigns));
    return (
      /^(?:true|false|number|integer|string|unary_\w+)$/.test(value.type) &&
      declaration.type !== 'pair' &&
      assigns(source.tree)
    );
  }

  function otherResult(): Break[] {
    const isTail =
      family === 'rust' &&
      resultType &&
      !/^(?:expression_statement|let_declaration|if_expression|match_expression)$/.test(whole.type);
    const value = returning ? partsOf(returning)[0] : form === 'value' || isTail ? whole : undefined;
    if (value && isComparator())
      return [at(value, 'with this order reversed', wrap(value, '-(', ')'), reworded(value))];
    // Where a factory returns `new Csv()`, the class is all there is to test.
    const isBare =
      value &&
      /(?:^|\.)[A-Z]\w*$/.test(calleeOf(source, value)) &&
      partsOf(fieldOf(coreOf(value), 'arguments')).length === 0;
    if (isDynamic) return otherValue(value, isBare ? 'shape' : 'class');
    const values = value?.type === 'expression_list' ? partsOf(value) : [value];
    const types =
      resultType?.type === 'parameter_list' ? partsOf(resultType).map((one) => fieldOf(one, 'type')) : [resultType];
    // With an error, the other results mean nothing.
    const index = text(types.at(-1)) === 'error' && values.at(-1)?.type !== 'nil' ? types.length - 1 : 0;
    const [chosen, type] = [values[index], types[index]];
    const other = chosen && type && otherOfType(source, type, chosen);
    if (!chosen || !other || values.length !== types.length) return [];
    const [before = '', after = ''] = other.split('#');
    return [at(chosen, `when ${quote(text(chosen))} gives another value`, wrap(chosen, before, after))];
  }

  function negated(node: Syntax): Break[] {
    const isChoice = /^(?:(?:if|while|do)_(?:statement|expression)|elif_clause|ternary_expression)$/.test(node.type);
    const condition =
      node.type === 'conditional_expression' ? partsOf(node)[1] : isChoice ? fieldOf(node, 'condition') : undefined;
    if (!condition || /^let_(?:condition|chain)$/.test(condition.type)) return [];
    const inside = coreOf(condition);
    const splices = wrap(inside, family === 'python' ? 'not (' : '!(', ')');
    return [at(inside, `with ${quote(text(inside))} negated`, splices, reworded(inside))];
  }

  function withoutOperand(node: Syntax): Break[] {
    const { right, operator = '' } = logicalParts(node) ?? {};
    // `a || []` is a default.
    if (!right || TEXT_OR_COLLECTION.test(right.type) || isOrHolds(right, /^jsx_/)) return [];
    const isAnd = operator === '&&' || operator === 'and';
    // A guard often only repeats what the rest of the condition implies.
    if (isAnd && isGuard(source, right)) return [];
    const neutral = family === 'python' ? (isAnd ? 'True or' : 'False and') : isAnd ? 'true ||' : 'false &&';
    return [
      at(right, `without ${quote(`${operator} ${text(right)}`)}`, wrap(right, `(${neutral} (`, '))'), reworded(right)),
    ];
  }

  function swapped(node: Syntax): Break[] {
    const [left, operator, right] = node.children;
    if (!/^(?:binary_expression|(?:binary|comparison)_operator)$/.test(node.type) || !operator) return [];
    const sign = operator.type;
    // Joined text is often a message.
    if (sign === '+' && [left, right].some((side) => side && isOrHolds(side, TEXT_OR_COLLECTION))) return [];
    const other = (Number(text(right)) > 1 && BOUNDARIES[sign]) || SWAPS[sign];
    return other
      ? [at(operator, `with \`${other}\` for \`${sign}\``, [replace(operator, ` ${other} `)], reworded(right))]
      : [];
  }

  function otherNamedValue(node: Syntax): Break[] {
    if (!/^(?:variable_declarator|assignment|pair|keyword_argument|keyed_element|field_initializer)$/.test(node.type))
      return [];
    const value = fieldOf(node, 'value') ?? fieldOf(node, 'right');
    if (isMessageOrTuning(text(partsOf(node)[0]))) return [];
    if (value && isPlaceholder(node, value)) return [];
    // The code itself may need no more of a local value than its length.
    if (isDynamic) return otherValue(value, source.tree.children.includes(whole) ? 'shape' : 'nothing');
    const flipped = new Map([
      ['true', 'false'],
      ['false', 'true'],
    ]).get(text(value));
    return value && flipped ? [at(value, `with \`${flipped}\` here`, [replace(value, flipped)])] : [];
  }

  if (statement.isQuiet) return [];
  if (form === 'declared') return putBack();
  if (fails(source, whole) && !(returning && family === 'go')) return dropped();
  const choices =
    checksError(source, whole) || checksRuntime(source, whole)
      ? []
      : [withoutOperand, negated, swapped].flatMap((kind) => own.flatMap(kind));
  return [...putBack(), ...dropped(), ...otherResult(), ...choices, ...own.flatMap(otherNamedValue)];
}
