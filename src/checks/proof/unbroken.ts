// The code that no test is expected to hold in place: logging, messages, housekeeping, and what is not meant to run.
import type { Syntax } from '../syntax/parse.ts';
import { calleeOf, coreOf, fieldOf, isComment, logicalParts, type Parsed, partsOf, textOf } from './syntax.ts';

const LOGGERS =
  /^(?:(?:this|self|\w{1,3})\.)?_?(?:console|s?log|logger|logging|debug|warnings|tracing|metrics|klog|print|fmt\.F?[Pp]rint|process\.(?:std(?:out|err)|emitWarning)|sys\.std(?:out|err)|click\.s?echo|(?:e?print(?:ln)?|trace|debug|info|warn|error|dbg|debug_assert\w*)!)(?:f|ln)?(?!\w)/i;
const ERROR_MAKERS = /^(?:Err|\w*Error|errors\.New|fmt\.Errorf|panic!?)$/;
const HOUSEKEEPERS = /^super\b|\.(?:R?(?:Lock|Unlock)|[cC]lose|unref|reserve|Grow|Helper)$|^clear(?:Timeout|Interval)$/;
const MESSAGE_NAME =
  /(?:message|msg|description|help|usage|label|title|doc|hint|warning|reason|error|__all__|version_*)['"]?$/i;
const TUNING_NAME = /timeout|delay|interval|capacity|cache|logg?(?:er)?$|ttl/i;
const RUNTIME = /^(?:sys\.(?:version_info|platform)|os\.name|process\.(?:platform|versions?)|runtime\.GOOS)$/;
const NOTHING = /^(?:null|undefined|nil|none)$/;
const LEFT_OUT_IN_RUST = /^#\[(?:cfg\((?!not\(test|not\(windows).*\b(?:test|windows|wasm\w*|macos|doc)\b|[\w:]*test\b)/;

export const logs = (source: Parsed, node: Syntax): boolean =>
  !node.type.startsWith('return') && LOGGERS.test(calleeOf(source, node));

/** It throws or makes an error, so what is inside it is a message. */
export const fails = (source: Parsed, node: Syntax): boolean =>
  /^(?:throw|raise)_statement$/.test(node.type) || ERROR_MAKERS.test(calleeOf(source, node));

/** Dropping it changes nothing that a test could see. */
export const isHousekeeping = (source: Parsed, node: Syntax): boolean =>
  HOUSEKEEPERS.test(calleeOf(source, node)) || textOf(source, fieldOf(coreOf(node), 'left')) === 'this.name';

export const isMessageOrTuning = (name: string): boolean => MESSAGE_NAME.test(name) || TUNING_NAME.test(name);

/** Go's `if err != nil`. */
export function checksError(source: Parsed, node: Syntax): boolean {
  const condition = node.type === 'if_statement' ? fieldOf(node, 'condition') : undefined;
  return (
    fieldOf(condition, 'operator')?.type === '!=' &&
    fieldOf(condition, 'right')?.type === 'nil' &&
    /err$/i.test(textOf(source, fieldOf(condition, 'left')))
  );
}

/** The statement of an `if` that has just one. */
function onlyStatementOf(node: Syntax): Syntax | undefined {
  const unwrap = (one: Syntax): Syntax[] =>
    /block$|^statement_list$/.test(one.type) ? partsOf(one).flatMap(unwrap) : [one];
  const body = node.type === 'if_statement' ? fieldOf(node, 'consequence') : undefined;
  const [only, more] = body ? unwrap(body) : [];
  return more ? undefined : only;
}

/** It only asks whether a value is there, or of what type it is. */
export function isGuard(source: Parsed, condition: Syntax): boolean {
  const node = coreOf(condition);
  const sides = logicalParts(node);
  if (sides) return isGuard(source, sides.left) && isGuard(source, sides.right);
  const isAbsentOrType = (side: Syntax) =>
    NOTHING.test(side.type) || /^(?:''|"")$/.test(textOf(source, side)) || fieldOf(side, 'operator')?.type === 'typeof';
  const compares = /^(?:binary_expression|comparison_operator)$/.test(node.type);
  return compares ? partsOf(node).some(isAbsentOrType) : textOf(source, node) === '!ok';
}

/** Such as `if (x === undefined) return`, which is there for a case that may never come. */
export function givesUp(source: Parsed, node: Syntax): boolean {
  const [only, condition] = [onlyStatementOf(node), fieldOf(node, 'condition')];
  if (!only || !condition || !isGuard(source, condition)) return false;
  const values = partsOf(only).flatMap((one) => (one.type === 'expression_list' ? partsOf(one) : one));
  return only.type === 'return_statement'
    ? values.every(({ type }) => NOTHING.test(type))
    : calleeOf(source, only) === 'panic';
}

/** Go's `if err != nil { return err }`, which few projects test. */
export function forwardsError(source: Parsed, node: Syntax): boolean {
  const only = onlyStatementOf(node);
  if (!only || !checksError(source, node)) return false;
  const name = textOf(source, fieldOf(fieldOf(node, 'condition'), 'left'));
  const mentions = (one: Syntax): boolean =>
    one.type === 'identifier' ? textOf(source, one) === name : one.children.some(mentions);
  // To return another error in its place is behaviour of its own.
  if (only.type === 'return_statement') return mentions(only);
  return /^(?:panic$|log\.Fatal)/.test(calleeOf(source, only));
}

/** An `if` that asks only for the system or the version of the runtime, so one machine takes one branch. */
export function checksRuntime(source: Parsed, node: Syntax): boolean {
  const names = (one: Syntax): boolean => RUNTIME.test(textOf(source, one)) || one.children.some(names);
  const asks = (one: Syntax): boolean => {
    const sides = logicalParts(coreOf(one));
    return sides ? asks(sides.left) && asks(sides.right) : names(one) && !hasOtherName(one);
  };
  const hasOtherName = (one: Syntax): boolean =>
    !RUNTIME.test(textOf(source, one)) &&
    one.field !== 'attribute' &&
    (one.type === 'identifier' || one.children.some(hasOtherName));
  const condition = node.type === 'if_statement' ? fieldOf(node, 'condition') : undefined;
  return condition !== undefined && asks(condition);
}

/** Whether `node` is a branch of `parent` that may be for another runtime, or for one without some module. */
export function isForSomeRuntimes(source: Parsed, node: Syntax, parent: Syntax): boolean {
  if (node.type === 'except_clause') return /^(?:Import|ModuleNotFound)Error$/.test(textOf(source, partsOf(node)[0]));
  const isElse = node.field === 'alternative' && !parent.children.some(({ type }) => type === 'elif_clause');
  return (node.field === 'consequence' || isElse) && checksRuntime(source, parent);
}

/** TypeScript's `default` that only has the compiler check that no case is missing. */
function isExhaustive(source: Parsed, node: Syntax): boolean {
  const saysNever = (one: Syntax): boolean =>
    (/^(?:type_annotation|satisfies_expression)$/.test(one.type) && textOf(source, one.children.at(-1)) === 'never') ||
    calleeOf(source, one) === 'assertNever' ||
    one.children.some(saysNever);
  return node.type === 'switch_default' && saysNever(node);
}

/** A statement or a branch that is not meant to run in tests. */
export function isNotForTests(source: Parsed, node: Syntax, next: Syntax | undefined): boolean {
  const condition = node.type === 'if_statement' ? fieldOf(node, 'condition') : undefined;
  const [raised] = node.type === 'raise_statement' ? partsOf(node) : [];
  const isPragma = (one: Syntax | undefined) =>
    one !== undefined &&
    isComment(one) &&
    textOf(source, one).includes('pragma: no cover') &&
    !source.text.slice(node.start, one.start).includes('\n');
  return (
    /^(?:unreachable!|unimplemented!|(?:typing\.)?assert_never)$/.test(calleeOf(source, node)) ||
    isExhaustive(source, node) ||
    textOf(source, fieldOf(raised, 'function') ?? raised) === 'NotImplementedError' ||
    textOf(source, fieldOf(condition, 'attribute') ?? condition) === 'TYPE_CHECKING' ||
    textOf(source, partsOf(condition)[0]) === '__name__' ||
    [next, ...node.children].some(isPragma)
  );
}

/** In Rust: code that runs while compiling, where no probe can, or only in tests or on another system. */
export function isLeftOutInRust(node: Syntax, attributes: readonly string[]): boolean {
  const modifiers = node.children.find(({ type }) => type === 'function_modifiers');
  return (
    /^(?:const_item|static_item|macro_definition|const_block)$/.test(node.type) ||
    (modifiers?.children.some(({ type }) => type === 'const') ?? false) ||
    attributes.some((one) => LEFT_OUT_IN_RUST.test(one))
  );
}
