import type { ParameterExpansionPart, SyntaxNode, Word, WordPart } from 'unbash';
import { concatenate, fields, SEPARATOR, UNKNOWN, type Value, type Variables } from './values.ts';

export interface Expansion {
  variables: Variables;
  /** Traces the commands within a node, and gives what they print. */
  run(node: SyntaxNode): Value;
}

function lookUp(name: string, variables: Variables): Value | undefined {
  if (/^[1-9]\d*$/.test(name)) return variables.get('@')?.map((list) => fields(list)[Number(name) - 1] ?? '');
  return variables.get(name === '*' ? '@' : name);
}

function parameter(part: ParameterExpansionPart, context: Expansion): Value {
  const { operation, index, prefix } = part;
  let value = lookUp(part.parameter, context.variables);
  if (index && !/^[@*]$/.test(index.text)) value = value?.flatMap(fields);
  if (prefix) value = prefix === '!' ? value?.flatMap((name) => context.variables.get(name) ?? UNKNOWN) : undefined;
  if (!value?.length) value = undefined;
  if (operation?.type === 'Default' && !operation.operator.endsWith('?')) {
    const operand = expand(operation.operand, context);
    const result = [...(operation.operator.endsWith('+') ? [''] : (value ?? [])), ...operand];
    if (operation.operator.endsWith('=')) context.variables.set(part.parameter, result);
    return result;
  }
  if (operation) context.run(operation);
  if (operation?.type === 'Slice' && value && (index || part.parameter === '@')) {
    const from = Number(operation.offset.text) - (index ? 0 : 1);
    return value.map((list) => fields(list).slice(from).join(SEPARATOR));
  }
  return ((!operation || operation.type === 'Default') && value) || [UNKNOWN];
}

function expandPart(part: WordPart, context: Expansion, splits: boolean): Value {
  const split = (value: Value) => (splits ? value.map((text) => text.replace(/\s+/g, SEPARATOR)) : value);
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return concatenate(part.parts.map((each) => expandPart(each, context, false)));
    case 'Glob':
    case 'ExtendedGlob':
      return ['*'];
    case 'SimpleExpansion':
      return split(lookUp(part.text.slice(1), context.variables) ?? [UNKNOWN]);
    case 'ParameterExpansion':
      return split(parameter(part, context));
    case 'CommandExpansion':
      return split(context.run(part));
    case 'BraceExpansion':
      if (/^\{[\w./,*-]*,[\w./,*-]*\}$/.test(part.text)) return part.text.slice(1, -1).split(',');
      context.run(part);
      return [UNKNOWN];
    default:
      context.run(part);
      return [part.type === 'ProcessSubstitution' ? '/dev/fd/63' : '*'];
  }
}

/** What a word may stand for. `splits` is set where the shell splits unquoted values. Globs are left as patterns. */
export function expand(word: Pick<Word, 'parts' | 'value'>, context: Expansion, splits = false): Value {
  return concatenate(word.parts?.map((part) => expandPart(part, context, splits)) ?? [[word.value]]);
}
