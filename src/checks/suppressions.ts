// New comments and attributes that tell a linter, a type checker or a coverage tool to look away.
import type { Check, Version } from '../core/check.ts';
import type { Finding } from '../core/finding.ts';
import { isGeneratedCode, isSample } from '../core/generated.ts';
import { clip, oneLine } from '../core/text.ts';
import { languageOf } from './syntax/languages.ts';
import { parse, type Syntax } from './syntax/parse.ts';
import { isTestFile } from './weakening/paths.ts';

const DIRECTIVES = [
  /@ts-(?:ignore|nocheck|expect-error)|\$Flow(?:FixMe|Ignore)/,
  /(?:es|ox|ts|style)lint[-:]disable|\/\*\s*eslint\s[^*]*:\s*["']?(?:off|0|warn|1)\b|(?:biome|deno-lint|svelte)-ignore/,
  /(?:type|pyright|ty|mypy):\s*(?:ignore|basic|disable|allow)|\bnoqa\b|pylint:\s*(?:disable|skip)|\bnosec\b|@(?:typing\.)?no_type_check/,
  /\bnolint\b|lint:(?:file-)?ignore|#!?\[(?:cfg_attr\(.*)?(?:allow|expect)\(/,
  /@Suppress(?:Warnings)?\b|pragma warning disable|#nullable disable|SuppressMessage|\bNOLINT|\bNOSONAR/,
  /(?:rubocop|standard|swiftlint):\s*(?:disable|todo)|shellcheck\s+disable|phpcs:(?:ignore|disable)|@p(?:hpstan-ignore|salm-suppress)/,
  /pragma:\s*no\s*cover|\b(?:istanbul|[cv]8) ignore|node:coverage (?:ignore|disable)/,
];
const DIRECTIVE = new RegExp(DIRECTIVES.map(({ source }) => source).join('|'));
const HOLDS_DIRECTIVE =
  /comment$|attribute_item$|^(?:decorator|attribute_list|preproc_pragma|preproc_nullable)$|^(?:marker_)?annotation$/;
/** Ralph has no grammar for these, so a directive counts wherever it stands. */
const OTHER_CODE = /\.(?:vue|svelte|astro|s?css|php|kts?|swift|[ch](?:pp|c)?)$/;
const MOST_PARSED_CHARACTERS = 500_000;
const MOST_NAMED = 20;

interface Suppression {
  path: string;
  line: number;
  /** With the rules that it names, and without its reason. */
  directive: string;
  /** Of the code that it applies to. */
  words: Set<string>;
}

type Span = Pick<Syntax, 'start' | 'end'>;

const spansIn = (node: Syntax): Span[] => (HOLDS_DIRECTIVE.test(node.type) ? [node] : node.children.flatMap(spansIn));

async function suppressionsIn(version: Version, path: string): Promise<Suppression[]> {
  const language = languageOf(path);
  const text = language || OTHER_CODE.test(path) ? (version.read(path) ?? '') : '';
  if (!DIRECTIVE.test(text)) return [];
  const [tree] = language && text.length <= MOST_PARSED_CHARACTERS ? await parse(language, [text]) : [];
  const spans = tree ? spansIn(tree) : [{ start: 0, end: text.length }];
  const lines = text.split('\n');
  const found: Suppression[] = [];
  let [start, next] = [0, 0];
  for (const [index, line] of lines.entries()) {
    const end = start + line.length;
    while ((spans[next]?.end ?? Infinity) <= start) next++;
    for (let at = next; (spans[at]?.start ?? Infinity) < end; at++) {
      const from = Math.max(start, spans[at]?.start ?? 0);
      const part = text.slice(from, Math.min(end, spans[at]?.end ?? end, from + 1000));
      const match = DIRECTIVE.exec(part);
      if (!match) continue;
      const directive = oneLine(part.slice(match.index).replace(/\s--\s.*|\s*\*\/.*|(?<=@ts-[\w-]+)[\s:].*/, ''));
      const before = text.slice(start, from + match.index);
      const code = /\w/.test(before) ? before : (lines[index + 1] ?? '');
      found.push({ path, line: index + 1, directive, words: new Set(code.slice(0, 1000).match(/\w+/g)) });
    }
    start = end + 1;
  }
  return found;
}

/** One that has moved, or whose line has been edited, is not new. */
function isSame(old: Suppression, { directive, words }: Suppression): boolean {
  if (old.directive !== directive) return false;
  return 2 * [...words].filter((word) => old.words.has(word)).length >= Math.min(words.size, old.words.size);
}

export const suppressions: Check = async ({ base, work, paths, job }) => {
  const [earlier, later]: [Suppression[], Suppression[]] = [[], []];
  for (const path of paths.filter((one) => !isSample(one) && !isGeneratedCode(one))) {
    for (const one of await suppressionsIn(base, path)) earlier.push(one);
    for (const one of await suppressionsIn(work, path)) later.push(one);
  }
  const findings: Finding[] = [];
  for (const one of later) {
    const { path, line, directive } = one;
    const at = earlier.findIndex((old) => isSame(old, one));
    if (at >= 0) earlier.splice(at, 1);
    // In a test, that is how one asserts that a wrong type is refused.
    if (at >= 0 || (directive === '@ts-expect-error' && isTestFile(path, job.settings.testGlobs))) continue;
    findings.push({
      kind: 'suppression',
      consequence: 'review',
      path,
      lines: [line, line],
      text: `a check is silenced in ${path}: ${clip(directive, 80)}`,
      advice: 'The work silences a check. Fail it where that hides a fault which it should have mended.',
    });
    if (findings.length === MOST_NAMED) break;
  }
  return findings;
};
