import type { Language } from '../syntax/languages.ts';
import type { Syntax } from '../syntax/parse.ts';
import { DIALECTS, type Dialect } from './dialects.ts';
import { isTestFile, mayBeScript } from './paths.ts';
import { readStatements, type Statement } from './statements.ts';

/** A statement that the tests are organised by. A `script` is a file that declares no tests, but is run as one. */
export interface Unit {
  kind: 'file' | 'script' | 'suite' | 'test' | 'hook' | 'helper';
  name: string;
  statement: Statement;
}

/** One version of one test file. */
export interface Source {
  path: string;
  text: string;
  dialect: Dialect;
  tokens: string[];
  root: Unit;
  statements: Statement[];
  units: Map<Statement, Unit>;
  /** The names of its tests, and of its helpers. */
  tests: Set<string>;
  helpers: Set<string>;
  /** For each imported name, its module and how it is taken from there. */
  imports: Map<string, string>;
}

/** The function or variable that a statement defines. */
export const nameOf = ({ name, variables: [first] }: Statement) => name ?? (first?.value && first.names[0]);

function titleOf({ own }: Statement): string {
  const title = own.findLast((token, at) => token[0] === '"' && own[at - 1] === '(' && own[at + 1] === ',');
  return (title ?? own.find((token) => token[0] === '"'))?.slice(1) ?? own.at(-1) ?? '';
}

const LAMBDA = /^(\w+ ){1,3}:?= (async )?(function|func|lambda|\||(\w+|\( [^()]*\)) =>|(vi|jest) \. fn)/;

function kindOf({ code, name, children, isInFunction }: Statement, dialect: Dialect): Unit['kind'] | undefined {
  // No runner collects a function that is defined inside another.
  if (dialect.test.test(code) && !(name && isInFunction)) return 'test';
  if ((name || children.length > 0) && dialect.hook?.test(code)) return 'hook';
  if (name || LAMBDA.test(code)) return 'helper';
  return dialect.suite?.test(code) ? 'suite' : undefined;
}

const holdsRustTests = ({ code, children }: Statement): boolean =>
  /^# .*test\b/.test(code) || children.some(holdsRustTests);

function importsIn(tree: Syntax, text: string): Map<string, string> {
  const textOf = (node?: Syntax) => text.slice(node?.start ?? 0, node?.end ?? 0).replace(/['"]/g, '');
  const names = (node: Syntax): Syntax[] =>
    /^(identifier|import_specifier|aliased_import)$/.test(node.type) ? [node] : node.children.flatMap(names);
  const entries = tree.children.flatMap(({ type, children }) => {
    const module = children.find(({ field }) => field === 'source' || field === 'module_name');
    const imported = type.startsWith('import_') ? children.filter((child) => child !== module).flatMap(names) : [];
    return imported.map((name) => [textOf(name.children.at(-1) ?? name), `${textOf(module)} ${textOf(name)}`] as const);
  });
  return new Map(entries);
}

export function readSource(path: string, text: string, tree: Syntax, language: Language, globs: string[]): Source {
  const { root: file, tokens } = readStatements(tree, text);
  // An assertion in the product's own code is no test.
  if (!isTestFile(path, globs)) file.children = file.children.filter(holdsRustTests);
  const dialect = DIALECTS[language];
  const root: Unit = { kind: 'file', name: '', statement: file };
  const [units, tests, helpers] = [new Map([[file, root]]), new Set<string>(), new Set<string>()];
  const statements: Statement[] = [];
  function visit(statement: Statement): void {
    const kind = kindOf(statement, dialect);
    const name = kind ? (nameOf(statement) ?? titleOf(statement)) : '';
    if (kind) units.set(statement, { kind, name, statement });
    if (kind === 'test' || kind === 'helper') (kind === 'test' ? tests : helpers).add(name);
    statements.push(statement);
    statement.children.forEach(visit);
  }
  file.children.forEach(visit);
  if (tests.size === 0 && mayBeScript(path, globs)) root.kind = 'script';
  return { path, text, dialect, tokens, root, statements, units, tests, helpers, imports: importsIn(tree, text) };
}
