import { posix } from 'node:path';
import { isObject } from '../../core/objects.ts';
import { objectAt, parseObject, stringsOf } from '../json.ts';
import { type Tree, wildcard, workspacesOf } from '../workspaces.ts';
import { parseArguments } from './arguments.ts';
import { findUp, foldersOf, inFolder, locate, moveTo, type Program, type Scope, type Tracer } from './scope.ts';
import { execute } from './scripts.ts';
import { parseSettings, SETTINGS_FILES } from './settings.ts';
import { UNKNOWN } from './values.ts';

/** The object of a JSON manifest that holds its commands. */
export const sectionOf = (path: string): string => (/deno\.jsonc?$/.test(path) ? 'tasks' : 'scripts');

export const scriptsIn = (path: string, tree: Tree) => objectAt(parseObject(tree.read(path)), sectionOf(path));

/** Follows one script of a manifest. False where there is no such script. */
function followScript(path: string, name: string, outer: Scope, tracer: Tracer, args: string[] = []): boolean {
  const scripts = scriptsIn(path, tracer);
  if (!Object.hasOwn(scripts, name)) return false;
  const scope = inFolder(outer, posix.dirname(path));
  if (!tracer.firstVisit(scope, 'script', path, name, ...args)) return true;
  tracer.spend((tracer.read(path)?.length ?? 0) / 10);
  tracer.protect(path, [name]);
  for (const file of path.endsWith('package.json') ? SETTINGS_FILES : []) {
    for (const each of [posix.join(posix.dirname(path), file), findUp(tracer, inFolder(scope, '.'), [file]) ?? file]) {
      const settings = parseSettings(tracer.read(each) ?? '').flatMap(({ names }) => names);
      if (settings.length > 0) tracer.protect(each, settings);
    }
  }
  const script = scripts[name];
  const needed = isObject(script) ? stringsOf(script.dependencies) : [`pre${name}`, `post${name}`];
  for (const other of needed) followScript(path, other, scope, tracer);
  for (const line of stringsOf(isObject(script) ? script.command : script)) {
    // Composer writes a reference to another script as `@name`.
    if (line.startsWith('@') && followScript(path, line.slice(1), scope, tracer)) continue;
    tracer.script([line.replace(/^@/, ''), ...args].join(' '), scope);
  }
  return true;
}

/** Follows the scripts that a name with stars may be, in the nearest of the manifests. False where there is none. */
function followMatching(name: string, scope: Scope, tracer: Tracer, manifests = ['package.json'], args?: string[]) {
  const [path, pattern] = [findUp(tracer, scope, manifests) ?? '', wildcard(name.replaceAll(UNKNOWN, '*'))];
  const names = Object.keys(scriptsIn(path, tracer)).filter((each) => pattern.test(each));
  for (const each of names) followScript(path, each, scope, tracer, args);
  return names.length > 0;
}

/** The workspaces that the filters name, by package or by folder. Any other filter, or none, may select them all. */
function workspaces(filters: string[], scope: Scope, tracer: Tracer): Scope[] {
  const nearby = workspacesOf(tracer, locate(scope, '.') ?? '.');
  // Being listed tells a workspace that a pattern finds from one that the gate names.
  const all = (nearby.length > 0 ? nearby : workspacesOf(tracer, '.')).filter((dir) => tracer.list(dir).length > 0);
  const nameOf = (dir: string) => parseObject(tracer.read(`${dir}/package.json`))?.name;
  const named = filters.map((filter) => all.find((dir) => dir === locate(scope, filter) || nameOf(dir) === filter));
  const isExact = named.length > 0 && !named.includes(undefined);
  return all.filter((dir) => !isExact || named.includes(dir)).map((dir) => inFolder(scope, dir));
}

const FOLDER_OPTIONS = ['--prefix', '-C', '--dir', '--cwd'];
const NPM_SHORTHANDS: Record<string, string> = {
  t: 'test',
  it: 'test',
  cit: 'test',
  tst: 'test',
  test: 'test',
  start: 'start',
};
const NEVER_A_SCRIPT = /^(install|i|ci|add|remove|audit|publish|pack)$/;

function runIn(manager: string, words: string[], scope: Scope, tracer: Tracer): void {
  const [verb = '', ...operands] = words;
  const explicit = /^run(-script)?$/.test(verb);
  const [name, ...args] = explicit ? operands : [NPM_SHORTHANDS[verb] ?? verb, ...operands];
  if (typeof name !== 'string') return;
  if (!explicit && (NEVER_A_SCRIPT.test(verb) || (manager === 'npm' && !NPM_SHORTHANDS[verb]))) return;
  // These are bun's own test runner and bundler.
  if (manager === 'bun' && /^(test|build)$/.test(verb)) return;
  // pnpm takes a regular expression.
  const pattern = name.replace(/^\/\^?([\w:-]*).*\/$/, '*$1*');
  if (followMatching(pattern, scope, tracer, ['package.json'], args)) return;
  if (manager === 'bun') execute({ file: name, args, language: 'other' }, scope, tracer);
  if (manager !== 'npm') tracer.command([name, ...args], scope);
}

export const packageManager =
  (manager: string): Program =>
  (args, outer, tracer) => {
    const valued = `${FOLDER_OPTIONS.join(' ')} --workspace --filter -F --loglevel${manager === 'npm' ? ' -w' : ''}`;
    const options = parseArguments(args, valued);
    const [first = '', second = ''] = options.operands;
    const filters =
      first === 'workspace' ? [second] : options.values('--workspace', '--filter', '-F', '-w').filter(Boolean);
    const isMany =
      filters.length > 0 || first === 'workspaces' || options.has('--workspaces', '-ws', '--ws', '--recursive', '-r');
    const words = options.operands.slice(
      first === 'workspace' || second === 'foreach' ? 2 : Number(first === 'workspaces'),
    );
    const passed = args.includes('--') ? args.slice(args.indexOf('--') + 1) : [];
    for (const scope of foldersOf(moveTo(outer, options.values(...FOLDER_OPTIONS)[0]), tracer)) {
      const root = !isMany || options.has('--include-workspace-root') ? [scope] : [];
      for (const each of [...root, ...(isMany ? workspaces(filters, scope, tracer) : [])]) {
        if (/^(exec|x|dlx)$/.test(words[0] ?? ''))
          tracer.command(['npx', ...args.slice(args.indexOf(words[0] ?? '') + 1)], each);
        else runIn(manager, [...words, ...passed], each, tracer);
      }
    }
  };

/** A program whose arguments may each be a script of one of these manifests, or else a command. */
export const scriptRunner =
  (...manifests: string[]): Program =>
  (args, scope, tracer) => {
    for (const operand of parseArguments(args, '-n --names').operands.filter((word) => word !== 'run')) {
      const [, manager, name = ''] = /^(npm:|pnpm:|yarn:|bun:|node:)?([^\s(]*)/.exec(operand) ?? [];
      const isScript = manifests.map((manifest) => followMatching(name, scope, tracer, [manifest])).includes(true);
      if (!isScript && !manager) tracer.script(operand, scope);
    }
  };

/** Monorepo tools run the script of that name in each package. */
export const everyWorkspace: Program = (args, scope, tracer) => {
  const names = args.flatMap((arg) => arg.replace(/^--targets?=/, '').split(','));
  for (const each of workspaces([], scope, tracer))
    for (const name of names) followScript(locate(each, 'package.json') ?? '', name, scope, tracer);
};
