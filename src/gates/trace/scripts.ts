import { posix } from 'node:path';
import { objectAt, parseObject, stringsOf } from '../json.ts';
import { hasTestName, inTestFolder } from '../test-paths.ts';
import { expandGlob } from '../workspaces.ts';
import { locate, ROOT, type Scope, type Tracer, UNKNOWN } from './scope.ts';

const TOOL_FOLDER = /^(?!(?:.*\/)?src\/)(.*\/)?(scripts?|tools?|tooling|\.?ci|hack|\.github|\.husky|\.?(git)?hooks)\//;
const TOOL_NAME =
  /^(run[-_]?)?(all|gates?|checks?|verify|lint|typecheck|ci|smoke|harness)$|^run[-_]?tests?$|^test[-_]?(runner|all)$/;
const TOOL_WORD = /(^|[-_.])(check|verify|validate|lint|audit|gate|build)/;
const PASSES_JUDGEMENT = /\b(assert\w*|throw|raise|exit(Code)?|subprocess|child_process|system|unittest|pytest)\b/i;
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|internal|dist|out|target|examples?)\//;
const PRODUCT_NAME = /^(main|__main__|app|index|cli|server|manage)$/;
const INSTALLED = /(^|\/)(node_modules|\.?venv|vendor)\//;

/** Set while the output of a command goes to one that judges it: `./tool | grep ok`, `test "$(./tool)" = ok`. */
export const OUTPUT_IS_CHECKED = '<checked>';

function isEntryPoint(path: string, tracer: Tracer): boolean {
  const manifest = parseObject(tracer.read('package.json'));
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
}

/** A gate also runs tests, and the product as a smoke test. Those are the story's to change. */
function roleOf(path: string, { args, language }: Execution, scope: Scope, tracer: Tracer) {
  const name = posix.parse(path).name;
  if (TOOL_NAME.test(name)) return 'tool';
  if (TOOL_FOLDER.test(path)) return /[._](test|spec)\./.test(path) ? 'test' : 'tool';
  if (inTestFolder(path)) return /^run(ner)?$/.test(name) ? 'tool' : 'test';
  if (hasTestName(path)) return 'test';
  const mayJudge = TOOL_WORD.test(name) || PASSES_JUDGEMENT.test(tracer.read(path) ?? '');
  const isProduct =
    args.some((arg) => /^(--help|--version|-h)$/.test(arg)) ||
    scope.variables.has(OUTPUT_IS_CHECKED) ||
    PRODUCT_FOLDER.test(path) ||
    (language !== 'shell' && (PRODUCT_NAME.test(name) || !mayJudge)) ||
    isEntryPoint(path, tracer);
  return isProduct ? 'product' : 'tool';
}

function candidates(word: string, scope: Scope, tracer: Tracer): string[] {
  // `$SOME_DIR/check.sh` is most often beside the script that says so, or at the root.
  const folders = [posix.dirname(scope.variables.get('0') ?? '.'), ROOT];
  const words = word.startsWith(`${UNKNOWN}/`) ? folders.map((dir) => word.replace(UNKNOWN, dir)) : [word];
  return words
    .flatMap((each) => locate(scope, each) ?? [])
    .flatMap((path) => (path.includes('*') ? expandGlob(tracer, path) : path));
}

/** A tool's own modules are part of it. The product's modules, which it may import to check them, are not. */
function followImports(path: string, text: string, tracer: Tracer): void {
  const modules = path.endsWith('.py')
    ? [...text.matchAll(/^\s*(?:from|import)\s+\.?([\w.]+)/gm)].map(([, name = '']) => name.replaceAll('.', '/'))
    : [...text.matchAll(/\b(?:from|import|require)\s*\(?\s*['"](\.[^'"]+)/g)].map(([, name = '']) => name);
  for (const name of modules) {
    for (const extension of ['', '.js', '.ts', '.py']) {
      const imported = posix.join(posix.dirname(path), name + extension);
      if (!TOOL_FOLDER.test(imported) || hasTestName(imported)) continue;
      const source = tracer.read(imported);
      if (source === undefined || !tracer.firstVisit('import', imported)) continue;
      tracer.protect(imported);
      followImports(imported, source, tracer);
    }
  }
}

const SPAWN = /\b(?:exec(?:File)?Sync|spawnSync|system|subprocess\.\w+)\(\s*((?:[[\s,]*(['"`])[^\n]*?\2)+)/g;

/** Commands that a JavaScript or Python tool spells out. */
function followSpawns(text: string, scope: Scope, tracer: Tracer): void {
  for (const [, strings = ''] of text.matchAll(SPAWN)) {
    tracer.script([...strings.matchAll(/(['"`])(.*?)\1/g)].map((match) => match[2]).join(' '), { ...scope });
  }
}

/** Protects a file that a gate executes, and whatever that file goes on to execute. */
export function execute(execution: Execution, scope: Scope, tracer: Tracer): void {
  for (const path of candidates(execution.file, scope, tracer)) {
    const text = INSTALLED.test(path) ? undefined : tracer.read(path);
    if (text === undefined || text.includes('\0')) continue;
    const isShell = text.startsWith('#!') ? /^.*\b(ba|da|z|k)?sh\b/.test(text) : !/\.([cm]?[jt]s|py|rb)$/.test(path);
    const language = execution.language ?? (isShell ? 'shell' : 'other');
    const role = roleOf(path, { ...execution, language }, scope, tracer);
    if (role === 'test') tracer.noteTest(path);
    if (role !== 'tool') continue;
    tracer.protect(path);
    if (!tracer.firstVisit('file', path, scope.cwd, ...execution.args)) continue;
    if (language === 'other') {
      followImports(path, text, tracer);
      followSpawns(text, scope, tracer);
    } else if (execution.sourced) tracer.script(text, scope);
    else {
      const variables = new Map(scope.variables).set('@', execution.args.join(' '));
      for (const [index, word] of [posix.join(ROOT, path), ...execution.args].entries()) {
        variables.set(String(index), word);
      }
      variables.delete(OUTPUT_IS_CHECKED);
      tracer.script(text, { cwd: scope.cwd, variables });
    }
  }
}
