import { posix } from 'node:path';
import { isInstalled } from '../../core/generated.ts';
import { objectAt, parseObject, stringsOf } from '../json.ts';
import { hasTestName, inTestFolder } from '../test-paths.ts';
import type { Tree } from '../workspaces.ts';
import { locate, noteUnclear, ROOT, recursing, type Scope, subshell, type Tracer } from './scope.ts';
import { isPattern, SEPARATOR, UNKNOWN, unique, Variables } from './values.ts';

const TOOL_FOLDER = /^(?!(?:.*\/)?src\/)(.*\/)?(scripts?|tools?|tooling|\.?ci|hack|\.github|\.husky|\.?(git)?hooks)\//;
const TOOL_NAME =
  /^(run[-_]?)?(all|gates?|checks?|verify|lint|typecheck|ci|smoke|harness)$|^run[-_]?tests?$|^test[-_]?(runner|all)$/;
const TOOL_WORD = /(^|[-_.])(check|verify|validate|lint|audit|gate|build)/;
const PASSES_JUDGEMENT = /\b(assert\w*|throw|raise|exit(Code)?|subprocess|child_process|system|unittest|pytest)\b/i;
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|internal|dist|out|target|examples?)\//;
const PRODUCT_NAME = /^(main|__main__|app|index|cli|server|manage)$/;
const MANIFESTS = ['package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml', 'Gemfile', 'pom.xml'];
export const SCRIPT_NAME = /\.((ba|z|k)?sh|[cm]?[jt]s|py|rb|pl|php|lua|ps1)$/;

/** Undefined for a file that does not look like a script. */
export function languageOf(path: string, tree: Tree): 'shell' | 'other' | undefined {
  const extension = posix.extname(path);
  const text = extension && !SCRIPT_NAME.test(path) ? undefined : tree.read(path);
  if (text === undefined) return undefined;
  if (text.startsWith('#!')) return /^.*\b(ba|da|z|k)?sh\b/.test(text) ? 'shell' : 'other';
  if (extension) return extension.endsWith('sh') ? 'shell' : 'other';
  return TOOL_FOLDER.test(path) || TOOL_NAME.test(posix.basename(path)) ? 'shell' : undefined;
}

function isEntryPoint(path: string, tree: Tree): boolean {
  const manifest = parseObject(tree.read('package.json'));
  const entries = [manifest?.main, manifest?.bin, ...Object.values(objectAt(manifest, 'bin'))].flatMap(stringsOf);
  return entries.some((entry) => posix.normalize(entry) === path);
}

export interface Execution {
  file: string;
  args: string[];
  /** Absent where the file's first line decides. */
  language?: 'shell' | 'other';
  /** It runs in the caller's shell. */
  sourced?: boolean;
  /** The gate may well not run it, so it has to look like a script and a tool. */
  guessed?: boolean;
}

/** Among the product's files, a check is known by its name, or by being a shell script in another language's project. */
const isCheckInProduct = (path: string, language: Execution['language'], tree: Tree) =>
  /(^|\/)(src|lib)\/(.*\/)?((check|verify|lint)[-_][^/]*|(scripts|tools)\/(check|verify|validate|lint)[^/]*)$/.test(
    path,
  ) ||
  (language === 'shell' && /(^|\/)(src|lib)\//.test(path) && MANIFESTS.some((name) => tree.read(name) !== undefined));

/** A gate also runs tests, and the product as a smoke test. Those are the story's to change. */
export function roleOf(
  path: string,
  { args, language, guessed }: Omit<Execution, 'file'>,
  tree: Tree,
  checked = false,
) {
  const name = posix.parse(path).name;
  if (PRODUCT_FOLDER.test(path) && isEntryPoint(path, tree)) return 'product';
  if (TOOL_NAME.test(name)) return 'tool';
  if (TOOL_FOLDER.test(path)) return /[._](test|spec)\./.test(path) ? 'test' : 'tool';
  if (inTestFolder(path)) return /^run(ner)?$/.test(name) ? 'tool' : 'test';
  if (hasTestName(path)) return 'test';
  const text = tree.read(path) ?? '';
  const mayJudge = TOOL_WORD.test(name) || ((!guessed || text.startsWith('#!')) && PASSES_JUDGEMENT.test(text));
  const isProduct =
    args.some((arg) => /^(--help|--version|-h|--self-?test)$/.test(arg)) ||
    (!guessed && checked) ||
    (PRODUCT_FOLDER.test(path) && (guessed || !isCheckInProduct(path, language, tree))) ||
    (language !== 'shell' && (PRODUCT_NAME.test(name) || !mayJudge)) ||
    isEntryPoint(path, tree);
  return isProduct ? 'product' : 'tool';
}

/** A tool's own modules are part of it. Any word on a line that imports may name one. */
function followImports(path: string, text: string, scope: Scope, tracer: Tracer): void {
  const lines = text.split('\n').filter((line) => /\b(from|import|require\w*)\b/.test(line));
  const words = unique(lines.flatMap((line) => line.match(/[\w./-]+/g) ?? []));
  for (const name of words.map((word) => (path.endsWith('.py') ? word.replaceAll('.', '/') : word))) {
    for (const extension of unique(['', '.js', posix.extname(path)])) {
      const imported = posix.join(posix.dirname(path), name + extension);
      const isBeside =
        posix.dirname(imported) === posix.dirname(path) && /^(check|gate)[-_]/.test(posix.basename(imported));
      if (!(TOOL_FOLDER.test(imported) || isBeside) || hasTestName(imported)) continue;
      const source = tracer.read(imported);
      if (source === undefined || !tracer.firstVisit(scope, 'import', imported)) continue;
      tracer.protect(imported);
      followImports(imported, source, scope, tracer);
    }
  }
}

const SPAWN =
  /\b(?:exec(?:File)?Sync|spawn(?:Sync)?|execa(?:Sync)?|system|subprocess\.\w+)\(\s*((?:[[\s,]*(['"`])[^\n]*?\2)+)/g;

/** Commands that a JavaScript or Python tool spells out. */
function followSpawns(text: string, scope: Scope, tracer: Tracer): void {
  for (const [, strings = ''] of text.matchAll(SPAWN)) {
    tracer.script([...strings.matchAll(/(['"`])(.*?)\1/g)].map((match) => match[2]).join(' '), scope);
  }
}

/** Protects a file that a gate executes, and whatever that file goes on to execute. */
export function execute(execution: Execution, scope: Scope, tracer: Tracer): void {
  const { file, args, sourced } = execution;
  const guessed = execution.guessed || /^(\.\/)?[\uE000/*]+(\.\w+)?$/.test(file.includes(UNKNOWN) ? file : '');
  const place = locate(scope, file) ?? '';
  for (const path of tracer.match(place)) {
    tracer.spend(1);
    if (guessed && args.length === 0 && tracer.executed.has(path)) continue;
    const apparent = languageOf(path, tracer);
    if (guessed && (!apparent || apparent !== (execution.language ?? apparent))) continue;
    if (place.includes(UNKNOWN) && !apparent && posix.extname(path) !== posix.extname(place)) continue;
    const text = isInstalled(path) ? undefined : tracer.read(path);
    if (text === undefined || text.includes('\0')) continue;
    const language = execution.language ?? apparent ?? 'shell';
    const role = roleOf(path, { args, language, guessed }, tracer, scope.checked);
    if (role === 'test' && !guessed) tracer.tests.add(path);
    if (!guessed) tracer.executed.add(path);
    if (role !== 'tool') continue;
    tracer.protect(path);
    const self = [posix.join(ROOT, path)];
    if (sourced && !guessed) {
      const outer = ['BASH_SOURCE', ...(args.length > 0 ? ['@'] : [])].map(
        (name) => [name, scope.variables.get(name) ?? self] as const,
      );
      scope.variables.set('BASH_SOURCE', self);
      if (args.length > 0) scope.variables.set('@', [args.join(SEPARATOR)]);
      tracer.unlessRunning(path, () => tracer.script(text, scope, true));
      for (const [name, value] of outer) scope.variables.set(name, value);
      continue;
    }
    recursing(path, args, tracer, (given) => {
      const start = { ...subshell(scope), checked: false, inLoop: false };
      // A guess is traced once, or scripts that guess at each other would be traced in every order.
      const key = guessed ? { cwd: ROOT, variables: new Variables() } : start;
      if (!tracer.firstVisit(key, 'file', path, ...given)) return [];
      start.variables.set('0', self).set('BASH_SOURCE', self);
      start.variables.set('@', [given.join(SEPARATOR)]);
      if (language === 'shell') return tracer.script(text, start);
      followImports(path, text, start, tracer);
      followSpawns(text, start, tracer);
      return [];
    });
  }
}

/** Protects every script that a text names, whatever it does with it. */
export function protectNamed(text: string, scope: Scope, tracer: Tracer): void {
  tracer.spend(text.length);
  const words = text.replace(/\$\{[^{}\n]*\}|\$\w+|\)(?="?\/)/g, UNKNOWN).match(/[\p{L}\d_./*@+\uE000-]+/gu) ?? [];
  for (const file of unique(words)) {
    // `$name.sh` names nothing. Nor does a word without a folder or an extension, where the folder is unknown.
    if (!/[\p{L}\d]/u.test(file.replace(/(?<=\uE000)\.\w+$/, ''))) continue;
    const isPath = SCRIPT_NAME.test(file) || /\/.*\p{L}/u.test(file);
    if (isPath || !isPattern(scope.cwd + file)) execute({ file, args: [], guessed: true }, scope, tracer);
  }
}

/** Programs that take scripts, and are sure not to run them. */
export const ONLY_READS = /^(echo|shellcheck|shfmt|eslint|prettier|biome|ruff|black|flake8|mypy|pylint) [^;&|`(>]*$/;

/** Each line of a recipe has a shell of its own, unless it `isScript`. What make and just do is only estimated. */
export function traceRecipe(text: string, isScript: boolean, scope: Scope, tracer: Tracer): void {
  const lines = text.split('\n').map((line) => line.replace(/^[@+\s-]+/, ''));
  for (const script of isScript ? [lines.join('\n')] : lines) {
    tracer.script(script, scope);
    if (!ONLY_READS.test(script)) noteUnclear(script, scope, tracer);
  }
}
