// Code that turns a value into a wrong one. A result keeps its type and its shape, so a test of only those passes.
import type { Syntax } from '../syntax/parse.ts';
import { calleeOf, fieldOf, type Parsed, partsOf, textOf } from './syntax.ts';

/** It calls `__ralphRan` only where the value is in fact another. */
export const JAVASCRIPT_OTHER = `
function __ralphAlike(value, depth) {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return Number.isFinite(value) && value + 1 !== value ? value + 1 : 0;
  if (typeof value === 'bigint') return value + BigInt(1);
  if (typeof value === 'string') return (value[0] === 'r' ? 'R' : 'r').repeat(value.length);
  if (typeof value !== 'object' || value === null || depth > 3) return value;
  if (value instanceof Date) return new Date(value.getTime() + 90061001);
  const isList = Array.isArray(value) || value instanceof Set;
  const isPlain = Object.getPrototypeOf(value) === Object.prototype && !value.$$typeof;
  if (!isList && !isPlain && !(value instanceof Map)) return value;
  const entries = isPlain ? Object.entries(value) : [...value.entries()];
  const others = entries.map(([key, one]) => [key, __ralphAlike(one, depth + 1)]);
  if (others.every(([, one], at) => Object.is(one, entries[at][1]))) return value;
  if (!isList) return isPlain ? Object.fromEntries(others) : new Map(others);
  return value instanceof Set ? new Set(others.map(([, one]) => one)) : others.map(([, one]) => one);
}
function __ralphOther(file, keeps, value) {
  if (value instanceof Promise) return value.then((result) => __ralphOther(file, keeps, result));
  if (value === undefined || value === null || (typeof value !== 'function' && value.length === 0)) return value;
  if (value.size === 0 || (value.constructor === Object && Object.keys(value).length === 0)) return value;
  __ralphRan(file);
  if (typeof value === 'function') return function () {};
  if (keeps === 'nothing' && typeof value === 'string') return 'ralph';
  if (keeps === 'nothing' && Array.isArray(value)) return [];
  const alike = __ralphAlike(value, 0);
  if (!Object.is(alike, value)) return alike;
  if (Array.isArray(value)) return value.map(() => undefined);
  if (value.constructor === Object) return {};
  if (keeps !== 'class' || typeof value !== 'object') return undefined;
  const get = (hollow, key) => (key === 'constructor' ? hollow[key] : undefined);
  return new Proxy(Object.create(Object.getPrototypeOf(value)), { get });
}
`;

/** One expression, as a module may use it before any line that could define a function has run. */
const PYTHON_ALIKE = `lambda f, v, d: v if d > 3 else {${[
  '"bool": lambda: not v',
  '"int": lambda: v + 1',
  '"float": lambda: v + 1 if v + 1 != v else 0.0',
  '"str": lambda: ("R" if v[:1] == "r" else "r") * v.__len__()',
  '"bytes": lambda: (b"R" if v[:1] == b"r" else b"r") * v.__len__()',
  '"dict": lambda: {k: f(f, v[k], d + 1) for k in v}',
  '**{}.fromkeys(("list", "tuple", "set"), lambda: v.__class__([f(f, o, d + 1) for o in v]))',
].join(', ')}}.get(v.__class__.__name__, lambda: None)()`;

/** It passes `isinstance`, and has nothing inside. A match is often only asked whether it is there. */
const PYTHON_HOLLOW = `None if v.__class__.__name__ == "Match" else "".__class__.__class__("Other", (), {"__class__": v.__class__})()`;

/** What the wrong value has in common with the right one. With `class`, an object also stays an instance of its class. */
export type Likeness = 'nothing' | 'shape' | 'class';

/** What goes before and after a JavaScript or Python expression. */
export function aroundOtherValue({ path }: Parsed, probe: string, file: string, keeps: Likeness): [string, string] {
  if (!path.endsWith('.py')) return [`__ralphOther(${JSON.stringify(file)}, '${keeps}', (`, '))'];
  const hasLength = 'v.__class__.__name__ in ("str", "list", "dict", "set", "tuple", "bytes")';
  const other = {
    nothing: `v.__class__() if ${hasLength} else f(f, v, 0)`,
    shape: 'f(f, v, 0)',
    class: `(lambda o: o if o is not None else (${PYTHON_HOLLOW}))(f(f, v, 0))`,
  }[keeps];
  return [
    `(lambda v, f=(${PYTHON_ALIKE}): v if v is None or (${hasLength} and not v) else (${probe}, ${other})[1])((`,
    '))',
  ];
}

function isEmpty(source: Parsed, value: Syntax): boolean {
  const [callee, [inside]] = [calleeOf(source, value), partsOf(fieldOf(value, 'arguments') ?? value.children.at(-1))];
  return ['nil', 'None', '""'].includes(textOf(source, value)) || (/^vec!$|::new$/.test(callee) && !inside);
}

/** In a literal, so that it is more than its type's zero. */
const hasVariable = (node: Syntax): boolean =>
  node.type === 'identifier'
    ? node.field !== 'function'
    : (node.type === 'keyed_element' ? partsOf(node).slice(1) : node.children).some(hasVariable);

/** A Go struct with nothing in it, which a test for `nil` lets pass. */
function emptyStruct(source: Parsed, type: Syntax, value: Syntax): string | undefined {
  const isAddress = fieldOf(value, 'operator')?.type === '&';
  const literal = (isAddress && fieldOf(value, 'operand')) || value;
  const pointerTo = (name: string) => `func(*${name}) *${name} { return new(${name}) }(#)`;
  if (literal.type !== 'composite_literal')
    return type.type === 'pointer_type' && value.type === 'identifier'
      ? pointerTo(textOf(source, partsOf(type)[0]))
      : undefined;
  const name = textOf(source, fieldOf(literal, 'type'));
  if (!hasVariable(literal)) return undefined;
  return isAddress ? pointerTo(name) : `func(${name}) (zero ${name}) { return }(#)`;
}

/** For Go and Rust, where the type is known before it runs. `#` stands for the expression. */
export function otherOfType(source: Parsed, typeNode: Syntax, value: Syntax): string | undefined {
  const type = textOf(source, typeNode);
  if (type === 'bool') return '!(#)';
  if (/^(?:u?int\d*|[iu](?:\d+|size))$/.test(type)) return '(#) ^ 1';
  if (/^f(?:loat)?(?:32|64)$/.test(type)) return '(#) + 1.0';
  if (isEmpty(source, value)) return undefined;
  if (source.path.endsWith('.rs')) {
    const inner = textOf(source, fieldOf(typeNode, 'type'));
    if (type === 'String') return '{ let v: String = #; "r".repeat(v.len().max(1)) }';
    if (typeNode.type === 'reference_type' && inner === 'str') return '{ let _ = #; "ralph" }';
    const [heldType] = partsOf(fieldOf(typeNode, 'type_arguments'));
    const [held] = /^(?:Some|Ok)$/.test(calleeOf(source, value)) ? partsOf(fieldOf(value, 'arguments')) : [];
    // `is_some()` and `is_ok()` say nothing about what is inside.
    const otherHeld = held && heldType && otherOfType(source, heldType, held);
    if (otherHeld) return `({ let v: ${type} = #; v.map(|v| ${otherHeld.replace('#', 'v')}) })`;
    const hasDefault = typeNode.type === 'generic_type' && (inner === 'Option' || inner === 'Vec');
    return hasDefault ? `{ let _: ${type} = #; Default::default() }` : undefined;
  }
  if (type === 'string') return 'func(string) string { return "ralph" }(#)';
  const empty = type === 'error' ? undefined : emptyStruct(source, typeNode, value);
  if (empty) return empty;
  const name = textOf(source, fieldOf(value, 'field') ?? value);
  const isError =
    /^(?:errors\.New|fmt\.Errorf)$/.test(calleeOf(source, value)) ||
    value.type === 'unary_expression' ||
    name.startsWith('Err');
  const isNilable = /^(?:slice|pointer|map)_type$/.test(typeNode.type) || (type === 'error' && isError);
  return isNilable ? `func(${type}) (zero ${type}) { return }(#)` : undefined;
}
