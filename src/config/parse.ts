import { CST, type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, parseDocument, visit } from 'yaml';
import type { core } from 'zod/mini';
import { messageOf, RalphError } from '../core/errors.ts';
import { CONFIG_LIMITS } from '../core/limits.ts';
import { isObject } from '../core/objects.ts';
import { clip, oneLine } from '../core/text.ts';
import { decodeText } from '../sys/text.ts';
import { foldKey } from './fields.ts';
import { type ConfigFile, configSchema } from './schema.ts';
import { suggestKey } from './suggest.ts';

type Path = readonly PropertyKey[];
type Issue = core.$ZodIssue;

const QUOTE_IT = 'Put quotes round a value that starts with *, !, @ or a bracket, or that holds ": ".';
const SYNTAX_REMEDIES: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Keep one of the two, or join them.',
  MULTIPLE_DOCS: 'Remove the `---` line.',
};

/** What pasting from a page or typing on a phone leaves behind. YAML would misread it, or blame something else. */
const PASTED: [pattern: RegExp, what: string, next: string][] = [
  [/^```/m, 'a Markdown fence', 'Remove the lines with ```.'],
  [/^ *(?:-|(?:- )?[\w-]+:)?\u00a0/m, 'a no-break space', 'Type a plain space in its place.'],
  [/^ *(?:- |[\w-]+: +\[?)[“‘][^\n“”‘’]*[”’] *(?:[,\]]|$)/m, 'curly quotes', 'Type straight ones in their place.'],
];

/** Checks one config file. Where it is `lenient`, an unknown key is a warning. */
export function parseConfig(
  bytes: Uint8Array,
  { file, lenient = false }: { file: string; lenient?: boolean },
): { values: ConfigFile; warnings: string[] } {
  const lineCounter = new LineCounter();
  const source = decodeText(bytes).replace(/\r\n?/g, '\n');
  refuseTooMany(file, source);
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const at = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;
  for (const [pattern, what, next] of PASTED) {
    const offset = source.search(pattern);
    if (offset !== -1) throw new RalphError('config', `${at(offset)}: this line has ${what}.`, { next });
  }
  const data = toData(document, at);
  const warnings: string[] = [];
  for (;;) {
    const result = configSchema.safeParse(data);
    if (result.success) return { values: refuseMisplaced(file, result.data), warnings };
    const issues = result.error.issues.flatMap(narrow);
    // A mistyped key is often why another is missing.
    const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as Issue);
    if (issue.code !== 'unrecognized_keys') {
      const found = valueAt(data, issue.path);
      const subject = nameOf(issue.path) || 'the config';
      throw new RalphError('config', `${at(offsetOf(document, issue.path))}: ${subject} is ${describe(found)}.`, {
        next: `Make it ${issue.message}.${isObject(found) && !issue.message.includes(' of ') ? ` ${QUOTE_IT}` : ''}`,
      });
    }
    const [key = ''] = issue.keys;
    const path = [...issue.path, key];
    const meant = suggestKey(key, issue.message.split(', '));
    const repeated = meant !== undefined && foldKey(meant) === foldKey(key);
    const problem = `${at(offsetOf(document, path))}: ${repeated ? 'repeated' : 'unknown'} key \`${nameOf(path)}\``;
    const guess = meant && (repeated ? `Keep only \`${meant}\`.` : `Did you mean \`${meant}\`?`);
    const parent = valueAt(data, issue.path);
    if (!lenient || !isObject(parent) || !Object.hasOwn(parent, key)) {
      throw new RalphError('config', `${problem}.`, {
        next: guess ?? `Remove it. The keys here are ${issue.message}.`,
      });
    }
    warnings.push(`${problem} is ignored.${guess ? ` ${guess}` : ''}`);
    delete parent[key];
  }
}

function refuseTooMany(file: string, source: string): void {
  const types = Array.from(new Lexer().lex(source), CST.tokenType);
  const count = (wanted: string) => types.filter((type) => type === wanted).length;
  const { keys, aliases } = CONFIG_LIMITS;
  if (count('map-value-ind') <= keys && count('alias') <= aliases) return;
  throw new RalphError('config', `${file} has more than ${keys} keys, or more than ${aliases} aliases.`, {
    next: 'Remove what is not a setting of Ralph, and write the values out.',
  });
}

/** One indent too many makes `never_touch` a gate or a rule, and then it protects nothing. */
function refuseMisplaced(file: string, values: ConfigFile): ConfigFile {
  const keys = [
    ...Object.keys(values.commands ?? {}),
    ...(values.rules ?? []).map((rule) => /^\S+(?=:)/.exec(rule)?.[0] ?? ''),
  ];
  if (!keys.some((key) => foldKey(key) === 'nevertouch')) return values;
  throw new RalphError('config', `${file}: \`never_touch\` protects nothing under \`commands\` or \`rules\`.`, {
    next: 'Move it under `boundaries`.',
  });
}

/** The document with every scalar as typed: `test: true` is a command, and `model: 4.10` is not 4.1. */
function toData(document: Document, at: (offset: number) => string): unknown {
  const refuse = (offset: number, message: string, next: string) =>
    new RalphError('config', `${at(offset)}: this is not valid YAML: ${oneLine(message)}.`, { next });
  const [error] = document.errors;
  if (error) {
    const next = SYNTAX_REMEDIES[error.code] ?? `Check the indentation and the quotes. ${QUOTE_IT}`;
    throw refuse(error.pos[0], error.message, next);
  }
  visit(document, {
    Alias(_, node) {
      if (!node.resolve(document)) throw refuse(node.range?.[0] ?? 0, `*${node.source} names no anchor`, QUOTE_IT);
    },
    Scalar(_, node) {
      // To YAML, the `!` of `! grep TODO` is a tag, and dropping it would turn the gate inside out.
      if (node.tag && !node.tag.startsWith('tag:'))
        throw refuse(node.range?.[0] ?? 0, `${node.tag} is a tag`, QUOTE_IT);
      if (node.value === null) node.value = '';
      else if (typeof node.value === 'number' || typeof node.value === 'boolean') node.value = node.source;
    },
  });
  try {
    return document.toJS() || {};
  } catch (cause) {
    throw refuse(0, messageOf(cause), 'Write the values out, without aliases.');
  }
}

/** Of a value's short and long forms, the issues of the one that the user was writing. */
function narrow(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const gotInside = (issues: Issue[]) =>
    issues.some(({ code, path }) => path.length > 0 || code === 'unrecognized_keys');
  const issues = issue.errors.find(gotInside) ?? issue.errors[0] ?? [];
  return issues.flatMap((inner) => narrow({ ...inner, path: [...issue.path, ...inner.path] }));
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = isNode(node) ? node.range?.[0] : 0;
  for (const step of path) {
    if (isSeq(node)) {
      node = node.items[Number(step)];
      if (isNode(node)) offset = node.range?.[0];
    } else if (isMap(node) && typeof step === 'string') {
      const keys = node.items.map(({ key }) => String(key));
      const pair = node.items[keys.indexOf(spelling(keys, step))];
      if (isScalar(pair?.key)) offset = pair.key.range?.[0];
      node = pair?.value;
    }
  }
  return offset ?? 0;
}

const spelling = (keys: string[], key: string) =>
  keys.includes(key) ? key : (keys.find((typed) => foldKey(typed) === foldKey(key)) ?? key);

const valueAt = (data: unknown, path: Path): unknown =>
  path.reduce((value, step) => {
    if (typeof step === 'number') return Array.isArray(value) ? value[step] : value;
    return isObject(value) ? value[spelling(Object.keys(value), String(step))] : undefined;
  }, data);

const nameOf = (path: Path) => clip(oneLine(path.filter((step) => typeof step === 'string').join('.')), 80);

function describe(value: unknown): string {
  if (value === undefined || value === '') return 'missing';
  if (Array.isArray(value)) return 'a list';
  return isObject(value) ? `a mapping of ${clip(Object.keys(value).join(', '), 60)}` : `"${clip(String(value), 60)}"`;
}
