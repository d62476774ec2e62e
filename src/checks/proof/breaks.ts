// Small ways to make a statement wrong, each of which a test of it should notice.
import { clip, oneLine } from '../../core/text.ts';
import type { Syntax } from '../syntax/parse.ts';
import { type Family, familyOf, probeAt } from './probes.ts';
import type { Statement } from './statements.ts';
import { fieldOf, partsOf, replace, type Splice, textOf, wrap } from './syntax.ts';

export interface Break {
  statement: Statement;
  /** What it changes. */
  node: Syntax;
  /** For the user, such as "still passes with `a > b` negated". */
  change: string;
  /** `probe` is a call that has to run exactly where the break has its effect, and `file` what that call makes. */
  splices(probe: string, file: string): Splice[];
}

const SWAPS: Record<string, string> = {
  ...{ '+': '-', '-': '+', '*': '/', '/': '*', '&&': '||', '||': '&&', and: 'or', or: 'and' },
  ...{ '==': '!=', '!=': '==', '===': '!==', '!==': '===', '<': '>=', '>=': '<', '>': '<=', '<=': '>' },
};
const BOUNDARIES: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const MESSAGE_NAME =
  /(?:message|msg|description|help|usage|label|title|doc|hint|warning|reason|__all__|version_*)['"]?$/i;
/** Tuning, which no test pins. */
const TUNING_NAME = /timeout|delay|interval|capacity|cache|logg?(?:er)?$|ttl/i;
const NO_VALUE =
  /^(?:null|undefined|none|nil|arrow_function|function_expression|lambda|class|yield|regex|jsx_\w+|ellipsis)$/;
const FAILS = /^(?:throw|raise)\b|^(?:return )?(?:new )?(?:Err|\w*Error|errors\.New|fmt\.Errorf|panic!?)\(/;
/** Dropping these changes nothing that a test could see. */
const HOUSEKEEPING =
  /^(?:defer |super\b|this\.name =|[\w.]*\.(?:R?(?:Lock|Unlock)|[cC]lose|unref|reserve|Grow|Helper)\(|clear(?:Timeout|Interval)\()/;

const quote = (text: string) => `\`${clip(oneLine(text), 50)}\``;

/** A value of the same type, as far as that is known before it runs. `#` stands for the expression. */
function otherOfType(family: Family, type: string, value: string): string | undefined {
  if (type === 'bool') return '!(#)';
  if (/^(?:u?int\d*|[iu](?:\d+|size))$/.test(type)) return '(#) + 1';
  if (/^f(?:loat)?(?:32|64)$/.test(type)) return '(#) + 1.0';
  if (/^(?:nil|None|""|vec!\[\]|\w+::new\(\))$/.test(value)) return undefined;
  if (family === 'rust') {
    if (/^(?:String|&(?:'\w+ )?str)$/.test(type)) return '{ let _ = #; "ralph".into() }';
    return /^(?:Option|Vec)</.test(type) ? `{ let _: ${type} = #; Default::default() }` : undefined;
  }
  if (type === 'string') return 'func(string) string { return "ralph" }(#)';
  const isNilable =
    /^(?:\[\]|\*|map\[)/.test(type) || (type === 'error' && /^(?:errors\.New|fmt\.Errorf|&|(?:\w+\.)?Err)/.test(value));
  return isNilable ? `func(${type}) (zero ${type}) { return }(#)` : undefined;
}

/** The most telling first. */
export function breaksOf(statement: Statement): Break[] {
  const { source, node: whole, own, resultType, form } = statement;
  const family = familyOf(source.path) ?? 'javascript';
  const text = (node: Syntax | undefined) => textOf(source, node);
  const at = (node: Syntax, what: string, splices: Splice[]): Break => ({
    statement,
    node,
    change: `no test fails ${what}`,
    splices: (probe) => [...probeAt(source, statement, probe), ...splices],
  });

  function dropped(): Break[] {
    const [inner] = partsOf(whole);
    const isEffect =
      whole.type === 'expression_statement'
        ? /^(?:call|await|(?:augmented_|compound_)?assignment|update|try_expression|macro_invocation)/.test(
            inner?.type ?? '',
          )
        : /^(?:throw|raise|assignment|inc|dec|send|delete|continue)_statement$/.test(whole.type) ||
          /^return;?$/.test(text(whole));
    // In Python that declares a name, and without it any use would crash.
    const declares =
      family === 'python' &&
      inner?.type === 'assignment' &&
      !/^(?:attribute|subscript)$/.test(fieldOf(inner, 'left')?.type ?? '');
    if (!isEffect || declares || HOUSEKEEPING.test(text(whole))) return [];
    // The statement stays in the text, so that nothing becomes unused.
    const splices =
      family === 'python'
        ? [replace(whole, 'pass')]
        : wrap(whole, family === 'javascript' ? 'if (false) { ' : 'if false { ', ' }');
    return [at(whole, 'without this statement', splices)];
  }

  /** It counts as run only where the value is in fact another. */
  function otherValue(value: Syntax | undefined): Break[] {
    if (!value || NO_VALUE.test(value.type) || FAILS.test(text(value)) || /^require\(/.test(text(value))) return [];
    const python = (probe: string) =>
      `(lambda v: v if v is None or (v.__class__.__name__ in ("str", "list", "dict", "set", "tuple", "bytes") and not v) else (${probe}, {"bool": lambda: not v, "int": lambda: v + 1, "float": lambda: v + 1, "str": lambda: "ralph", **{}.fromkeys(("list", "dict", "set", "tuple", "bytes"), v.__class__)}.get(v.__class__.__name__, lambda: None)())[1])((`;
    const splices = (probe: string, file: string) =>
      wrap(value, family === 'python' ? python(probe) : `__ralphOther(${JSON.stringify(file)}, (`, '))');
    return [
      { statement, node: value, change: `no test fails when ${quote(text(value))} gives another value`, splices },
    ];
  }

  function otherResult(): Break[] {
    const returned = /^return\b/.test(text(whole))
      ? partsOf(own.find(({ type }) => type.startsWith('return_')))[0]
      : undefined;
    const isTail =
      family === 'rust' &&
      resultType &&
      !/^(?:expression_statement|let_declaration|if_expression|match_expression)$/.test(whole.type);
    const value = returned ?? (form === 'value' || isTail ? whole : undefined);
    if (family === 'javascript' || family === 'python') return otherValue(value);
    const values = value?.type === 'expression_list' ? partsOf(value) : [value];
    const types =
      resultType?.type === 'parameter_list' ? partsOf(resultType).map((one) => fieldOf(one, 'type')) : [resultType];
    // With an error, the other results mean nothing.
    const index = text(types.at(-1)) === 'error' && text(values.at(-1)) !== 'nil' ? types.length - 1 : 0;
    const [chosen, other] = [values[index], otherOfType(family, text(types[index]), text(values[index]))];
    if (!chosen || !other || values.length !== types.length) return [];
    const [before = '', after = ''] = other.split('#');
    return [at(chosen, `when ${quote(text(chosen))} gives another value`, wrap(chosen, before, after))];
  }

  function negated(node: Syntax): Break[] {
    const isChoice = /^(?:(?:if|while|do)_(?:statement|expression)|elif_clause|ternary_expression)$/.test(node.type);
    const condition =
      node.type === 'conditional_expression' ? partsOf(node)[1] : isChoice ? fieldOf(node, 'condition') : undefined;
    if (!condition || /^let\b|&& let /.test(text(condition))) return [];
    const splices = wrap(
      condition,
      family === 'python' ? '(not (' : family === 'rust' ? '!(' : '(!(',
      family === 'rust' ? ')' : '))',
    );
    return [at(condition, `with ${quote(text(condition).replace(/^\((.*)\)$/s, '$1'))} negated`, splices)];
  }

  function swapped(node: Syntax): Break[] {
    const [left, operator, right] = node.children;
    if (!/^(?:binary_expression|(?:binary|boolean|comparison)_operator)$/.test(node.type) || !operator) return [];
    const sign = text(operator);
    // Joined text is often a message, and `a || b` a default.
    if (
      /^(?:\+|\|\||or)$/.test(sign) &&
      [left, right].some((side) => /string|array|object|list|dictionary/.test(side?.type ?? ''))
    )
      return [];
    const other = (Number(text(right)) > 1 && BOUNDARIES[sign]) || SWAPS[sign];
    return other ? [at(operator, `with \`${other}\` for \`${sign}\``, [replace(operator, other)])] : [];
  }

  function otherNamedValue(node: Syntax): Break[] {
    if (!/^(?:variable_declarator|assignment|pair|keyword_argument|keyed_element|field_initializer)$/.test(node.type))
      return [];
    const [name, value] = [text(partsOf(node)[0]), fieldOf(node, 'value') ?? fieldOf(node, 'right')];
    if (MESSAGE_NAME.test(name) || TUNING_NAME.test(name)) return [];
    if (family === 'javascript' || family === 'python') return otherValue(value);
    const flipped = { true: 'false', false: 'true' }[text(value)];
    return value && flipped ? [at(value, `with \`${flipped}\` here`, [replace(value, flipped)])] : [];
  }

  if (statement.isQuiet) return [];
  // What is inside an error is its message.
  if (FAILS.test(text(whole))) return dropped();
  const forwardsError = /^if .*\berr != nil \{/i.test(text(whole));
  return [
    ...dropped(),
    ...otherResult(),
    ...(forwardsError ? [] : [...own.flatMap(negated), ...own.flatMap(swapped)]),
    ...own.flatMap(otherNamedValue),
  ];
}
