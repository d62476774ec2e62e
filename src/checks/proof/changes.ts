// Sorts a piece of work into changed behaviour and the tests that come with it.
import { diffArrays } from 'diff';
import type { Version } from '../../core/check.ts';
import { isGeneratedCode, isSample } from '../../core/generated.ts';
import { inTestFolder } from '../../gates/test-paths.ts';
import { languageOf } from '../syntax/languages.ts';
import { parse, type Syntax } from '../syntax/parse.ts';
import { isTestFile } from '../weakening/paths.ts';
import { editOf } from './edited.ts';
import { familyOf } from './probes.ts';
import { attributesAt, type Statement, statementsIn } from './statements.ts';
import { fieldOf, lineFinder, meaningOf, type Parsed, partsOf, textOf } from './syntax.ts';
import { changedTests, type Test, testsIn } from './tests.ts';
import { fails } from './unbroken.ts';

/** A longer file is not parsed, and counts as changed behaviour that could not be tried. */
const MOST_CHARACTERS = 500_000;
const MOST_CHANGED_LINES = 5000;

const OTHER_CODE =
  /\.(?:vue|svelte|astro|html?|s?css|less|erb|ejs|hbs|pug|njk|j(?:inja)?2|jinja|twig|liquid|tmpl|php|kts?|scala|swift|dart|exs?|lua|[ch](?:pp|c)?|mm?|fs|hs|ml|clj|zig|sql|pl|r|jl)$/i;
/** Code that configures a tool, or that is there to be read. */
const NOT_THE_PRODUCT = [
  /(?:^|\/)(?:\.[^/]+|[^/]*\.(?:stories|bench|tst)\.\w+|(?:setup|noxfile|conf)\.py|[^/]*\.gradle\.kts)$/,
  /^(?!(?:.*\/)?(?:src|app|lib)\/).*\.(?:config|conf)\.\w+$/,
  /(?:^|\/)\.(?!\.|server\/|client\/|well-known\/)[^/]+\//,
  /(?:^|(?:packages|crates|apps)\/[^/]+\/)(?:docs?|_?examples?|bench(?:es|marks?)?|dist)\//,
];
const OTHER_SYSTEM = /_(?:windows|darwin|plan9|js|wasm|wasip1|\w*bsd|solaris)\.go$/;

export interface SourceChange {
  path: string;
  /** The file with the change taken out. In Rust it keeps its new tests. */
  without: string | undefined;
  /** Absent where it gets no probes. */
  parsed?: Parsed;
  statements: Statement[];
  lines: ReadonlySet<number>;
  lineOf(offset: number): number;
}

export interface TestFile {
  path: string;
  parsed?: Parsed;
  tests: Test[];
  /** Those that the work adds or changes. */
  changed: Test[];
  /** So has something that the other tests may use. */
  isBesideChanged?: boolean;
}

export interface Changes {
  sources: SourceChange[];
  testFiles: TestFile[];
  /** What the work declares that the base did not have. */
  newNames: Set<string>;
}

export async function parseFile(path: string, text: string | undefined): Promise<Parsed | undefined> {
  const language = languageOf(path);
  if (!language || text === undefined || text.length > MOST_CHARACTERS) return undefined;
  const [tree] = await parse(language, [text]);
  return tree && { path, text, tree };
}

/** Counted from 1. Indentation does not count, nor a sign that only leads on to a new line. */
function changedLines(before = '', after = ''): Set<number> {
  const [old = [], lines = []] = [before, after].map((text) => text.split('\n').map((line) => line.trim()));
  const parts = diffArrays(old, lines, { maxEditLength: MOST_CHANGED_LINES }) ?? [
    { added: true, removed: false, count: lines.length },
  ];
  const changed = new Set<number>();
  const known = new Set(old);
  const onlyLeadsOn = (text = '') => !known.has(text) && known.has(text.replace(/ ?(?:,|\|\||&&)$/, ''));
  let line = 1;
  for (const { added, count } of parts.filter(({ removed }) => !removed))
    for (const end = line + count; line < end; line++) if (added && !onlyLeadsOn(lines[line - 1])) changed.add(line);
  return changed;
}

/** A Rust file's test modules and test functions, with their attributes. */
function testItems(source: Parsed | undefined): Syntax[] {
  const items = source?.path.endsWith('.rs') ? source.tree.children : [];
  const isOfTests = (index: number) =>
    source && attributesAt(source, items, index).some((one) => /^#\[(?:cfg\((?:all\()?|[\w:]*)test\b/.test(one));
  const itemAfter = (index: number) =>
    items.findIndex(({ type }, at) => at >= index && type !== 'attribute_item' && !type.endsWith('comment'));
  return items.filter((_, index) => isOfTests(itemAfter(index)));
}

function withNewTests(before: Parsed | undefined, after: Parsed | undefined): string | undefined {
  if (!before || !after) return undefined;
  const old = new Set(testItems(before));
  const product = before.tree.children.filter((node) => !old.has(node)).map((node) => textOf(before, node));
  return [...product, ...testItems(after).map((node) => textOf(after, node))].join('\n');
}

/** The order of imports is a formatter's business, unless they are there for their effect alone. */
const importsNames = ({ type, children }: Syntax) =>
  /^(?:use_declaration|import_from_statement)$/.test(type) || children.some((child) => child.type === 'import_clause');

function behaviourOf(source: Parsed | undefined): string {
  if (!source) return '';
  const tests = new Set(testItems(source));
  const imports = source.tree.children.filter((node) => importsNames(node) && !tests.has(node));
  const apart = new Set([...tests, ...imports]);
  const imported = imports
    .map((node) => meaningOf(source, node))
    .filter(Boolean)
    .sort();
  return [...imported, meaningOf(source, source.tree, (node) => apart.has(node))].filter(Boolean).join('\n');
}

function declaredIn(source: Parsed | undefined): string[] {
  const names = (node: Syntax): string[] => [
    ...(/^(?:function|method|class|generator_function)_(?:declaration|definition|item)$/.test(node.type) ||
    fieldOf(node, 'value')?.type === 'arrow_function'
      ? [textOf(source as Parsed, fieldOf(node, 'name'))]
      : []),
    ...node.children.flatMap(names),
  ];
  return source ? names(source.tree) : [];
}

/** Without the wording of its errors. */
const ownMeaning = ({ source, node, own }: Statement) => {
  const inside = new Set(own);
  for (const call of own.filter((one) => fieldOf(one, 'arguments') && fails(source, one)))
    for (const argument of partsOf(fieldOf(call, 'arguments')))
      if (/string/.test(argument.type)) inside.delete(argument);
  return meaningOf(source, node, (other) => !inside.has(other));
};

/** A statement that the work has only moved or reformatted is none of its changes. */
function dropMoved(sources: SourceChange[], all: Statement[], earlier: Statement[]): void {
  const spare = new Map<string, number>();
  const count = (statement: Statement, by: number) => {
    const meaning = ownMeaning(statement);
    return spare.set(meaning, (spare.get(meaning) ?? 0) + by).get(meaning) ?? 0;
  };
  const changed = new Set(sources.flatMap(({ statements }) => statements));
  for (const statement of earlier) count(statement, 1);
  for (const statement of all) if (!changed.has(statement)) count(statement, -1);
  // Under a new condition, the same words are new behaviour.
  const isNew = new Set<Statement | undefined>();
  for (const source of sources) {
    source.statements = source.statements.filter(
      (statement) => (count(statement, -1) < 0 || isNew.has(statement.outer)) && isNew.add(statement),
    );
  }
}

function markEdits(changed: readonly Statement[], all: readonly Statement[], earlier: readonly Statement[]): void {
  const left = new Map<string, number>();
  for (const meaning of all.map(ownMeaning)) left.set(meaning, (left.get(meaning) ?? 0) + 1);
  const gone = earlier.filter((statement) => {
    const meaning = ownMeaning(statement);
    return (left.set(meaning, (left.get(meaning) ?? 0) - 1).get(meaning) ?? 0) < 0;
  });
  for (const statement of changed) statement.edit = editOf(statement, gone);
}

export async function readChanges(
  base: Version,
  work: Version,
  paths: readonly string[],
  testGlobs: string[],
  isRefactoring = false,
): Promise<Changes> {
  const [sources, testFiles]: [SourceChange[], TestFile[]] = [[], []];
  const [all, earlier, names, oldNames] = [
    [] as Statement[][],
    [] as Statement[][],
    [] as string[][],
    [] as string[][],
  ];
  for (const path of paths) {
    const isOfTests =
      isTestFile(path, testGlobs) || inTestFolder(path) || /(?:^|\/)(?:_*(?:fixtures?|mocks?)_*|testdata)\//.test(path);
    const isScript = () =>
      /(?:^|\/)[^/.]+$/.test(path) && (work.read(path) ?? base.read(path))?.startsWith('#!') === true;
    const isCode = languageOf(path) !== undefined || OTHER_CODE.test(path) || isScript();
    if (
      !isOfTests &&
      (!isCode || NOT_THE_PRODUCT.some((one) => one.test(path)) || isSample(path) || isGeneratedCode(path))
    )
      continue;
    const [old, text] = isCode ? [base.read(path), work.read(path)] : [];
    const [before, after] = [await parseFile(path, old), await parseFile(path, text)];
    const probed = familyOf(path) ? after : undefined;

    const tests = probed && (isOfTests || path.endsWith('.rs')) ? testsIn(probed) : [];
    const changed = probed ? changedTests(tests, probed, before) : { changed: [] };
    const testsOf = (source?: Parsed) =>
      isOfTests
        ? source && meaningOf(source, source.tree)
        : testItems(source)
            .map((node) => source && meaningOf(source, node))
            .join();
    const areTestsChanged =
      isOfTests && !after ? !isCode || text !== undefined : testsOf(before) !== testsOf(after) && after;
    if (areTestsChanged) testFiles.push({ path, parsed: probed, tests, ...changed });
    if (isOfTests || /^(?:\/\/|#) Code generated .* DO NOT EDIT|@generated/m.test(text?.slice(0, 1000) ?? '')) continue;

    const isParsed = (old === undefined || before) && (text === undefined || after);
    if (isParsed && behaviourOf(before) === behaviourOf(after)) continue;
    const [lines, lineOf] = [changedLines(old, text), lineFinder(text ?? '')];
    const isChanged = ({ own }: Statement) =>
      own.some(
        ({ children, start, isNamed, type }) =>
          children.length === 0 && (isNamed || /\w|[-+*/<>=!&|]/.test(type)) && lines.has(lineOf(start)),
      );
    const statements = probed && !OTHER_SYSTEM.test(path) ? statementsIn(probed) : [];
    all.push(statements);
    earlier.push(before && familyOf(path) ? statementsIn(before) : []);
    const touched = statements.filter(isChanged);
    markEdits(touched, statements, earlier.at(-1) ?? []);
    for (const statement of touched) if (isRefactoring && statement.edit?.isAddition) statement.edit = undefined;
    names.push(declaredIn(probed));
    oldNames.push(declaredIn(before));
    const without = (path.endsWith('.rs') && withNewTests(before, after)) || old;
    const tried = touched.filter(({ form, edit }) => form !== 'declared' || edit);
    sources.push({ path, without, parsed: probed, statements: tried, lines, lineOf });
  }
  dropMoved(sources, all.flat(), earlier.flat());
  const known = new Set(oldNames.flat());
  return { sources, testFiles, newNames: new Set(names.flat().filter((name) => name && !known.has(name))) };
}
