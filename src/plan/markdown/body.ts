// The lines under a task. Known fields and boxes are taken out, and all the rest is its description.
import type { Story } from '../../core/plan.ts';
import { accepts, isCommand, withoutBackticks } from '../commands.ts';
import { agentNameIn, KEYS, priorityOf } from '../words.ts';
import { type Field, type FieldMarker, fieldOf, jsonList, markerOf, nestedMarkerOf, referencesIn } from './fields.ts';
import { unquote } from './label.ts';
import { type Box, isInside, type Line } from './lines.ts';

/** A field with the lines that belong to it. */
export interface Block extends Field {
  children: Line[];
  end: number;
}

export interface Body
  extends Pick<Story, 'description' | 'criteria' | 'priority' | 'dependsOn' | 'verify' | 'notes' | 'engine' | 'model'> {
  id?: string;
  allow: string[];
  markers: FieldMarker[];
  boxes: Box[];
  blocks: Block[];
}

/** `- Steps:` and `- Subtasks:` under a task say how to work, unless they are boxes. */
const CRITERIA = KEYS.criteria.filter((name) => name !== 'subtasks');
const CHECKS = [...KEYS.check, ...KEYS.command];
const SETTINGS = [
  ...KEYS.dependsOn,
  ...KEYS.notes,
  ...KEYS.command,
  ...KEYS.allow,
  'engine',
  'model',
  'verify',
  'priority',
];
export const FIELD_NAMES = [...CRITERIA, ...CHECKS, ...SETTINGS, 'description', 'id'];

/** What is nested under a field or, after a label such as `**Criteria:**`, the list that follows. */
function childrenOf(field: Field, lines: Line[], from: number): Line[] {
  const isLabel = field.line.kind !== 'item' && field.value === '';
  let to = from;
  for (let line = lines[to]; line; line = lines[++to]) {
    if (nestedMarkerOf(line)) break;
    if (isInside(line, field.line)) continue;
    if (!isLabel || line.kind === 'heading' || line.kind === 'rule') break;
    if (line.parent !== field.line.parent) continue;
    const next = fieldOf(line);
    if (markerOf(next) || SETTINGS.includes(next?.name ?? '')) break;
    if (line.kind === 'text' && (next || (to > from && field.line.kind !== 'heading'))) break;
  }
  return lines.slice(from, to);
}

function textOf(lines: readonly Line[]): string {
  const margin = lines.reduce((min, { indent }) => Math.min(min, indent), Number.POSITIVE_INFINITY);
  const rows = lines.map((line) => {
    const text = ' '.repeat(line.indent - margin) + line.raw.trimStart();
    return (line.afterBlank ? '\n' : '') + (line.kind === 'text' ? text.replace(/^> ?/, '') : text);
  });
  return rows.join('\n').trim();
}

/** One text for each item of a list, with whatever is nested in it. */
function itemsOf(lines: readonly Line[]): string[] {
  const groups: Line[][] = [];
  for (const line of lines) {
    const head = groups.at(-1)?.[0];
    const continues = head && !line.box && (isInside(line, head) || line.kind === 'code');
    if (continues) groups.at(-1)?.push(line);
    else groups.push([line]);
  }
  return groups.map(([head, ...rest]) => `${unquote(head?.content ?? '')}\n${textOf(rest)}`.trim()).filter(Boolean);
}

const valuesOf = ({ value, children }: Block) => [
  ...(jsonList(value) ?? (value ? [unquote(value)] : [])),
  ...itemsOf(children),
];
const proseOf = ({ value, children }: Block) => `${unquote(value)}\n${textOf(children)}`.trim();

/** Undefined unless the field holds nothing but commands. */
function commandsOf(block: Block): string[] | undefined {
  if (block.children[0]?.kind === 'fence') return undefined;
  const values = valuesOf(block);
  const isList = jsonList(block.value) !== undefined;
  const runs = (value: string) =>
    KEYS.command.includes(block.name) && isList
      ? true
      : isCommand(withoutBackticks(value)) ||
        (value !== withoutBackticks(value) && accepts(block.name, withoutBackticks(value)));
  return values.length > 0 && values.every(runs)
    ? values.map((value) => (isList ? value : withoutBackticks(value)))
    : undefined;
}

/** Undefined unless the field holds nothing but paths: `Allow: GET, POST` is about the product. */
function pathsOf(block: Block): string[] | undefined {
  if (jsonList(block.value)) return valuesOf(block);
  const values = valuesOf(block).flatMap((value) => value.split(/, +/));
  const isPath = (value: string) => value !== withoutBackticks(value) || /^\S*(?:[./]\S|\/$|file$)\S*$/.test(value);
  return values.length > 0 && values.every(isPath) ? values.map(withoutBackticks) : undefined;
}

/** Spreading a very long list into `push` would overflow the stack. */
function append(list: string[], items: string[]): void {
  for (const item of items) list.push(item);
}

/** Takes a field into the body, or returns false to leave it in the description. */
function take(body: Body, block: Block, prose: string[]): boolean {
  const { name, value } = block;
  if (CRITERIA.includes(name)) append(body.criteria, valuesOf(block));
  else if (name === 'description') prose.push(proseOf(block));
  else if (KEYS.notes.includes(name) && body.notes === undefined) body.notes = proseOf(block);
  else if (name === 'id' && unquote(value) !== value) body.id = unquote(value).trim() || undefined;
  else if (name === 'priority' && priorityOf(value) !== undefined) body.priority = priorityOf(value);
  else if (KEYS.dependsOn.includes(name)) {
    const references = [value, ...block.children.map(({ content }) => content)].flatMap(referencesIn);
    append(body.dependsOn, references);
    // `Requires: Node 20` is for the agent to read.
    return jsonList(value) !== undefined || !references.some((reference) => reference.includes(' '));
  } else if (name === 'engine' || name === 'model') {
    body[name] ??= agentNameIn(withoutBackticks(unquote(value).trim()));
    // It may as well be about the product, so the agent reads it too.
    return false;
  } else if (KEYS.allow.includes(name)) {
    const paths = pathsOf(block);
    append(body.allow, paths ?? []);
    return paths !== undefined;
  } else {
    const commands = CHECKS.includes(name) ? commandsOf(block) : undefined;
    append(body.verify, commands ?? []);
    return commands !== undefined;
  }
  return true;
}

/** `owner` is the list item that the lines are nested in, if they are. */
export function readBody(lines: Line[], owner?: Line): Body {
  // What the story itself rules out is a part of its description, and no criterion.
  const isAsked = ({ ruledOutBy }: Line) => !ruledOutBy || ruledOutBy.index < (lines[0]?.index ?? 0);
  const boxes = lines.filter(isAsked).flatMap(({ box }) => box ?? []);
  const body: Body = { criteria: [], dependsOn: [], verify: [], allow: [], markers: [], boxes, blocks: [] };
  const prose: string[] = [];
  const loose: Line[] = [];
  for (let at = 0, line = lines[0]; line; line = lines[++at]) {
    const field = line.parent === undefined || line.parent === owner ? fieldOf(line) : undefined;
    const marker = markerOf(field);
    // Beside a box, only `passes` is a done marker: a `Status:` there is a remark.
    if (marker && (!owner?.box || field?.name === 'passes')) body.markers.push(marker);
    else if (field && FIELD_NAMES.includes(field.name)) {
      const children = childrenOf(field, lines, at + 1);
      const block = Object.assign(field, { children, end: (children.at(-1) ?? line).end });
      if (field.name === 'description') prose.push(textOf(loose.splice(0)));
      const isTaken = take(body, block, prose);
      if (isTaken || KEYS.dependsOn.includes(field.name)) body.blocks.push(block);
      if (isTaken) at += children.length;
      else loose.push(line);
    } else if (line.box && isAsked(line)) {
      const from = at;
      while (lines[at + 1] && isInside(lines[at + 1] as Line, line)) at++;
      for (const criterion of itemsOf(lines.slice(from, at + 1))) body.criteria.push(criterion);
    } else if (line.kind !== 'rule') loose.push(line);
  }
  if (!owner && body.markers.length === 0) body.markers = lines.flatMap((line) => nestedMarkerOf(line) ?? []);
  const markerLines = new Set(body.markers.map(({ field }) => field.line));
  const isProse = (line: Line) => !markerLines.has(line);
  body.description = [...prose, textOf(loose.filter(isProse))].filter(Boolean).join('\n\n') || undefined;
  return body;
}
