import { posix } from 'node:path';
import { isObject } from '../../core/objects.ts';
import { objectAt, parseObject, stringsOf } from '../json.ts';
import { wildcard, workspacesOf } from '../workspaces.ts';
import { type Arguments, leadingOptions, parseArguments } from './arguments.ts';
import { findUp, foldersOf, inFolder, locate, moveTo, type Program, type Scope, type Tracer } from './scope.ts';
import { execute } from './scripts.ts';
import { parseSettings, SETTINGS_FILES } from './settings.ts';
import { UNKNOWN } from './values.ts';

/** The object of a JSON manifest that holds its commands. */
export const sectionOf = (path: string): string => (/deno\.jsonc?$/.test(path) ? 'tasks' : 'scripts');

export const scriptsIn = (path: string, tracer: Tracer) => objectAt(parseObject(tracer.read(path)), sectionOf(path));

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

function followMatching(pattern: RegExp, scope: Scope, tracer: Tracer): void {
  const path = findUp(tracer, scope, ['package.json']);
  if (!path) return;
  for (const name of Object.keys(scriptsIn(path, tracer)))
    if (pattern.test(name)) followScript(path, name, scope, tracer);
}

/** The workspaces that any of the filters names, by package or by folder. Without filters, all of them. */
function workspaces(filters: string[], scope: Scope, tracer: Tracer): Scope[] {
  const here = locate(scope, '.') ?? '.';
  const nearby = workspacesOf(tracer, here);
  const named = filters.flatMap((filter) => locate(scope, filter) ?? []);
  const direct = named.filter((dir) => tracer.read(posix.join(dir, 'package.json')) !== undefined);
  const matches = (dir: string) => (filter: string) => {
    const [name = ''] = stringsOf(parseObject(tracer.read(posix.join(dir, 'package.json')))?.name);
    const pattern = wildcard(filter.replace(/^\.\/|[{}]/g, '').replaceAll(UNKNOWN, '*'));
    // pnpm's `...name` and `!name` select packages that only its own graph can tell.
    return (
      /\.\.\.|^!/.test(filter) || [name, posix.basename(name), dir, posix.dirname(dir)].some((n) => pattern.test(n))
    );
  };
  const all = nearby.length > 0 ? nearby : workspacesOf(tracer, '.');
  // Being listed tells a workspace that a pattern finds from one that the gate names.
  const listed = all.filter((dir) => tracer.list(dir).some((name) => posix.basename(name) === 'package.json'));
  const chosen = [...direct, ...listed.filter((dir) => filters.length === 0 || filters.some(matches(dir)))];
  return chosen.map((dir) => inFolder(scope, dir));
}

const FOLDER_OPTIONS = ['--prefix', '-C', '--dir', '--cwd'];
const NPM_SHORTHANDS: Record<string, string> = { t: 'test', tst: 'test', test: 'test', start: 'start' };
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
  const [, pattern] = /^\/\^?([\w:.*-]+)\$?\/$/.exec(name) ?? [];
  if (pattern) followMatching(wildcard(`*${pattern.replaceAll('.*', '*')}*`), scope, tracer);
  if (name.includes(UNKNOWN)) followMatching(wildcard(name.replaceAll(UNKNOWN, '*')), scope, tracer);
  const manifest = findUp(tracer, scope, ['package.json']);
  if (manifest && followScript(manifest, name, scope, tracer, args)) return;
  if (manager === 'bun') execute({ file: name, args, language: 'other' }, scope, tracer);
  if (manager !== 'npm') tracer.command([name, ...args], scope);
}

function selection(options: Arguments, manager: string, scope: Scope, tracer: Tracer) {
  const [verb, second = '', ...others] = options.operands;
  if (verb === 'workspace') return { scopes: workspaces([second], scope, tracer), words: others };
  if (verb === 'workspaces') {
    return { scopes: workspaces([], scope, tracer), words: second === 'foreach' ? others : [second, ...others] };
  }
  const filters = options.values('--workspace', '--filter', '-F', ...(manager === 'npm' ? ['-w'] : []));
  const many = filters.length > 0 || options.has('--workspaces', '-ws', '--ws', '--recursive', '-r');
  const withRoot = !many || options.has('--include-workspace-root');
  const scopes = [...(withRoot ? [scope] : []), ...(many ? workspaces(filters, scope, tracer) : [])];
  return { scopes, words: options.operands };
}

export const packageManager =
  (manager: string): Program =>
  (args, outer, tracer) => {
    const valued = `${FOLDER_OPTIONS.join(' ')} --workspace --filter -F --loglevel${manager === 'npm' ? ' -w' : ''}`;
    const options = parseArguments(args, valued);
    const passed = args.includes('--') ? args.slice(args.indexOf('--') + 1) : [];
    for (const scope of foldersOf(moveTo(outer, options.values(...FOLDER_OPTIONS)[0]), tracer)) {
      const { scopes, words } = selection(options, manager, scope, tracer);
      const [verb = ''] = words;
      for (const each of scopes) {
        if (/^(exec|x|dlx)$/.test(verb)) tracer.command(['npx', ...args.slice(args.indexOf(verb) + 1)], each);
        else runIn(manager, [...words, ...passed], each, tracer);
      }
    }
  };

export const runAll: Program = (args, scope, tracer) => {
  for (const task of parseArguments(args, '--max-parallel --npm-path').operands) {
    const [pattern = ''] = task.split(' ');
    // One star stops at a colon; two do not.
    const source = pattern.replace(/\*+|\W/g, (text) =>
      text === '*' ? '[^:]*' : text[0] === '*' ? '.*' : `\\${text}`,
    );
    followMatching(new RegExp(`^${source}$`), scope, tracer);
  }
};

export const concurrently: Program = (args, scope, tracer) => {
  for (const command of parseArguments(args, '-n --names -c --prefix-colors -p --prefix -s --success -m').operands) {
    const script = /^(?:npm|pnpm|yarn|bun|node):([^\s(]+)/.exec(command)?.[1];
    if (script) followMatching(wildcard(script), scope, tracer);
    else tracer.script(command, scope);
  }
};

/** Monorepo tools run the script of that name in each package. */
export const everyWorkspace: Program = (args, scope, tracer) => {
  const options = parseArguments(args, '--filter -F --scope -t --target --targets');
  const names = [...options.operands, ...options.values('-t', '--target', '--targets').flatMap((t) => t.split(','))];
  for (const each of workspaces([], scope, tracer)) {
    for (const name of names) followScript(locate(each, 'package.json') ?? '', name, scope, tracer);
  }
};

export const denoTask: Program = (args, scope, tracer) => {
  const [name = ''] = leadingOptions(args, '-c --config --cwd').operands;
  for (const manifests of [['deno.json', 'deno.jsonc'], ['package.json']]) {
    const path = findUp(tracer, scope, manifests);
    const tasks = path ? Object.keys(scriptsIn(path, tracer)).filter((task) => wildcard(name).test(task)) : [];
    for (const task of tasks) followScript(path ?? '', task, scope, tracer);
    if (tasks.length > 0) return;
  }
};

export const composer: Program = (args, scope, tracer) => {
  const [name = ''] = parseArguments(args).operands.filter((word) => !/^run(-script)?$/.test(word));
  followScript(locate(scope, 'composer.json') ?? '', name, scope, tracer);
};
