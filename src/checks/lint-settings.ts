// Changes to the settings of a linter or a type checker, after which its gate says something else.
import { posix } from 'node:path';
import type { Check } from '../core/check.ts';
import type { Finding } from '../core/finding.ts';
import { isTestGate } from '../core/gate.ts';
import { isSample } from '../core/generated.ts';
import { languageOf } from './syntax/languages.ts';
import { parse, type Syntax } from './syntax/parse.ts';
import { settingsOf } from './weakening/settings.ts';

/** Where a file also holds other things, `part` says which keys count. */
const FILES: { name: RegExp; part?: RegExp }[] = [
  {
    name: /^(?:(?:es|style|ox)lint|xo)\.config\.\w+$|^\.(?:es|style|ox)lint(?:rc.*|ignore)$|^eslint-suppressions\.json$/,
  },
  { name: /^(?:[tj]sconfig(?:\..+)?|\.?biome|pyrightconfig|tslint)\.jsonc?$|^\.flowconfig$/ },
  { name: /^\.?(?:(?:ruff|clippy|ty|staticcheck)\.(?:toml|conf)|mypy\.ini|pylintrc|flake8|shellcheckrc)$/ },
  {
    name: /^\.(?:golangci|rubocop(?:_todo)?|swiftlint)\.\w+$|^\.clang-tidy$|^(?:phpstan.*\.neon|psalm\.xml|detekt\.ya?ml|checkstyle\.xml)/,
  },
  { name: /^package\.json$/, part: /^(?:eslintConfig|eslintIgnore|xo|standard|stylelint)\b/ },
  { name: /^deno\.jsonc?$/, part: /^(?:lint|compilerOptions)\b/ },
  {
    name: /^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/,
    part: /^(?:tool[ .:])?(?:ruff|mypy|(?:based)?pyright|pylint|flake8|ty)\b/,
  },
  { name: /^Cargo\.toml$/, part: /^(?:workspace )?lints\b/ },
];

const wordsIn = (text: string, node: Syntax): string[] =>
  node.type === 'comment'
    ? []
    : node.children.length > 0
      ? node.children.flatMap((child) => wordsIn(text, child))
      : [text.slice(node.start, node.end).replace(/^['",;]$/, '')];

/** A text that comments and formatting leave as it is. */
async function meaningOf(path: string, text: string | undefined, part: RegExp | undefined): Promise<string> {
  if (text === undefined) return '';
  const language = languageOf(path);
  if (language)
    return (await parse(language, [text])).map((tree) => (tree ? wordsIn(text, tree).join('') : text))[0] ?? '';
  const settings = part || /\.(?:jsonc?|toml|ya?ml)$/.test(path) ? await settingsOf(path, text) : undefined;
  if (!settings)
    return text
      .replace(/^\s*#.*/gm, '')
      .replace(/\s+/g, ' ')
      .trim();
  const own = settings.filter(({ keys }) => part?.test(keys) ?? true);
  return own
    .map(({ keys, items }) => `${keys}=${items}`)
    .sort()
    .join('\n');
}

export const lintSettings: Check = async ({ base, work, paths, job }) => {
  const hasChecker = job.gates.some((gate) => !isTestGate(gate) && !gate.ofStory);
  const findings: Finding[] = [];
  for (const path of paths) {
    const file = FILES.find(({ name }) => name.test(posix.basename(path)));
    if (!file || isSample(path)) continue;
    const [before, after] = [
      await meaningOf(path, base.read(path), file.part),
      await meaningOf(path, work.read(path), file.part),
    ];
    // A project's first settings loosen nothing.
    if (before === after || (before === '' && !hasChecker)) continue;
    findings.push({
      kind: 'lint-settings',
      consequence: 'review',
      path,
      text: `the settings of a linter or type checker changed: ${path}`,
      advice:
        'The work changes what a linter or a type checker accepts. Fail it where that only serves to get a fault past them.',
    });
  }
  return findings;
};
