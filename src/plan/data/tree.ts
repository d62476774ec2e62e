// JSON and YAML as one tree that knows where its values stand, so that one set of rules reads both.
import type { Splice } from '../../sys/text.ts';
import { fold } from '../words.ts';

interface Span {
  start: number;
  end: number;
}

export interface Scalar extends Span {
  kind: 'scalar';
  value: string | number | boolean | null;
}

export interface List extends Span {
  kind: 'list';
  items: Node[];
}

export interface Mapping extends Span {
  kind: 'map';
  fields: Field[];
}

export interface Field {
  key: string;
  /** The key, folded. */
  name: string;
  start: number;
  value: Node;
  /** It came through a YAML merge key, so it is written elsewhere and shared. */
  inherited?: boolean;
}

export type Node = Scalar | List | Mapping;
export type Value = Scalar['value'] | Value[] | { [key: string]: Value };

/** How one syntax writes, in the style of the text around. */
export interface Writer {
  set(node: Node, value: Value): Splice[];
  insert(map: Mapping, key: string, value: Value): Splice[];
  append(list: List, value: Value): Splice[];
  replace(list: List, item: Node, values: Value[]): Splice[];
}

export const field = (key: string, start: number, value: Node): Field => ({ key, name: fold(key), start, value });

/** The fields with one of these names, in the order of the names. */
export function fieldsOf(node: Node | undefined, names: readonly string[]): Field[] {
  if (node?.kind !== 'map') return [];
  const found = node.fields.filter(({ name }) => names.includes(name));
  return found.length > 1 ? found.sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name)) : found;
}

export const textOf = (node: Node | undefined): string =>
  node?.kind === 'scalar' && node.value !== null ? String(node.value).trim() : '';

/** The first of these fields that holds any text. */
export const textField = (node: Node | undefined, names: readonly string[]): Field | undefined =>
  fieldsOf(node, names).find(({ value }) => textOf(value) !== '');

export const textAt = (node: Node | undefined, names: readonly string[]): string | undefined =>
  textOf(textField(node, names)?.value) || undefined;

/** A lone value is a list of one. */
export const itemsOf = (node: Node): Node[] => (node.kind === 'list' ? node.items : [node]);

/** Any value as one piece of text. */
export function flatten(node: Node): string {
  if (node.kind === 'scalar') return textOf(node);
  if (node.kind === 'list') return node.items.map(flatten).filter(Boolean).join('\n');
  return node.fields.map(({ key, value }) => `${key}: ${flatten(value)}`).join('; ');
}
