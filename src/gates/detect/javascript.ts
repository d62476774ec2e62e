import { posix } from 'node:path';
import { isObject } from '../../core/objects.ts';
import { type JsonObject, objectAt, parseObject, stringsOf } from '../json.ts';
import { workspacesOf } from '../workspaces.ts';
import { type Commands, type Ecosystem, type Folder, findFile, GATE_NAMES, type GateName, when } from './ecosystem.ts';
import { isUsable, pickScript } from './scripts.ts';

const FRAMEWORKS = {
  next: 'Next.js',
  nuxt: 'Nuxt',
  '@sveltejs/kit': 'SvelteKit',
  '@remix-run/react': 'Remix',
  astro: 'Astro',
  '@angular/core': 'Angular',
  '@nestjs/core': 'NestJS',
  expo: 'Expo',
  'react-native': 'React Native',
  electron: 'Electron',
  react: 'React',
  vue: 'Vue',
  svelte: 'Svelte',
  'solid-js': 'Solid',
  express: 'Express',
  fastify: 'Fastify',
  hono: 'Hono',
};

export type Manager = 'npm' | 'pnpm' | 'yarn' | 'bun';

export const LOCKFILES: Record<Manager, string[]> = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
const MANAGERS = Object.keys(LOCKFILES) as Manager[];
/** Runs a program that the project installed, and never downloads one. */
const EXEC: Record<Manager, string> = { npm: 'npx --no-install', pnpm: 'pnpm exec', yarn: 'yarn run', bun: 'bun run' };

const declaredManager = (folder: Folder) => stringsOf(parseObject(folder.read('package.json'))?.packageManager)[0];

export function managerOf(folder: Folder): Manager {
  const declared = declaredManager(folder);
  return (
    MANAGERS.find((manager) => declared?.startsWith(`${manager}@`)) ??
    MANAGERS.find((manager) => folder.has(...LOCKFILES[manager])) ??
    (folder.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm')
  );
}

/** Yarn 2 and later, whose commands differ from those of Yarn 1. */
export const isModernYarn = (folder: Folder): boolean =>
  folder.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(declaredManager(folder) ?? '');

export const dependenciesOf = (manifest?: JsonObject): string[] =>
  Object.keys({ ...objectAt(manifest, 'dependencies'), ...objectAt(manifest, 'devDependencies') });

export function scriptsOf(manifest: JsonObject | undefined, section = 'scripts'): Map<string, string> {
  const entries = Object.entries(objectAt(manifest, section));
  const textOf = (value: unknown) => stringsOf(isObject(value) ? (value.command ?? value.dependencies) : value);
  return new Map(entries.map(([name, value]) => [name, textOf(value).join('\n')]));
}

function runScript(manager: Manager, name: string, script = ''): string {
  const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
  // Angular's runner watches even when CI is set.
  const watches = /\bng test\b[^&|;]*$/.test(script) && !/--(no-)?watch/.test(script);
  return watches ? `${command}${manager === 'npm' ? ' --' : ''} --watch=false` : command;
}

function acrossWorkspaces(gate: GateName, folder: Folder, packages: Map<string, string>[]): string | undefined {
  const name = packages.map((scripts) => pickScript(gate, scripts)).find(Boolean);
  if (!name) return undefined;
  const manager = managerOf(folder);
  const able = packages.filter((scripts) => pickScript(gate, scripts) === name).length;
  // One package's placeholder or watcher would spoil the gate for all.
  if (able < packages.filter((scripts) => scripts.has(name)).length) return undefined;
  if (manager === 'npm') return `npm run ${name} --workspaces --if-present`;
  if (manager === 'pnpm') return `pnpm -r --if-present run ${name}`;
  if (manager === 'bun') return `bun run --filter '*' ${name}`;
  if (isModernYarn(folder)) return `yarn workspaces foreach -At run ${name}`;
  return when(able === packages.length, `yarn workspaces run ${name}`);
}

/** The runners of Bun and Deno fail where they find no tests. */
const hasTests = (folder: Folder) => findFile(folder, /(^|[._/])test\.[jt]sx?$/);

export const node: Ecosystem = (folder) => {
  if (!folder.has('package.json')) return undefined;
  const manifest = parseObject(folder.read('package.json'));
  const manager = managerOf(folder);
  const scripts = scriptsOf(manifest);
  const members = workspacesOf(folder, '.').map((dir) => parseObject(folder.read(posix.join(dir, 'package.json'))));
  const own = dependenciesOf(manifest);
  const all = [...own, ...members.flatMap(dependenciesOf)];

  const commands: Commands = {};
  for (const gate of GATE_NAMES) {
    const name = pickScript(gate, scripts);
    const packages = members.map((member) => scriptsOf(member));
    commands[gate] = name ? runScript(manager, name, scripts.get(name)) : acrossWorkspaces(gate, folder, packages);
  }
  const check = scripts.get('check') ?? '';
  if (/\b(svelte-check|vue-tsc|astro check|tsc)\b/.test(check) && isUsable(check, scripts)) {
    commands.typecheck ??= runScript(manager, 'check');
  }
  // With project references, `tsc --noEmit` checks nothing.
  const isOneProgram = folder.has('tsconfig.json') && !folder.text('tsconfig.json').includes('"references"');
  if (isOneProgram && own.includes('typescript') && members.length === 0) {
    commands.typecheck ??= `${EXEC[manager]} ${own.includes('vue-tsc') ? 'vue-tsc' : 'tsc'} --noEmit`;
  }
  const watcher = /^(vitest|jest)\b/.exec(scripts.get('test') ?? '')?.[1];
  if (watcher) commands.test ??= `${EXEC[manager]} ${watcher === 'vitest' ? 'vitest run' : watcher}`;
  if (manager === 'bun' && members.length === 0) commands.test ??= when(hasTests(folder), 'bun test');

  return {
    name: stringsOf(manifest?.name)[0],
    language: folder.has('tsconfig.json') || all.includes('typescript') ? 'TypeScript' : 'JavaScript',
    framework: Object.entries(FRAMEWORKS).find(([dependency]) => all.includes(dependency))?.[1],
    packageManager: manager,
    commands,
  };
};

export const deno: Ecosystem = (folder) => {
  if (!folder.has('deno.json', 'deno.jsonc')) return undefined;
  const text = folder.read('deno.json') ?? folder.text('deno.jsonc');
  const manifest = parseObject(text);
  const tasks = scriptsOf(manifest, 'tasks');
  const task = (gate: GateName) => {
    const name = pickScript(gate, tasks);
    return name && `deno task ${name}`;
  };
  return {
    name: stringsOf(manifest?.name)[0],
    language: 'TypeScript',
    framework: when(/[$@]fresh\//.test(text), 'Fresh'),
    packageManager: 'deno',
    commands: {
      lint: task('lint') ?? 'deno lint',
      typecheck: task('typecheck') ?? 'deno check .',
      test: task('test') ?? when(hasTests(folder), 'deno test'),
      build: task('build'),
    },
  };
};
