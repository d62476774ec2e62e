// Writes the library's type declarations into dist/types.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { importsOf, packageOf } from './imports.js';
import { dist, root } from './root.js';

const types = path.join(dist, 'types');
const filesIn = (dir) => fs.readdirSync(dir, { recursive: true }).map((name) => path.join(dir, name));

/** Dependencies are bundled, so a consumer has the types of one only if they ship too. Returns what was copied. */
function copyTypesOf(name) {
  return [name, `@types/${name}`].flatMap((dir) => {
    const [from, to] = [root, types].map((base) => path.join(base, 'node_modules', dir));
    if (!fs.existsSync(from) || fs.existsSync(to)) return [];
    const filter = (file) => /\.d\.[cm]?ts$|package\.json$|licen[cs]e/i.test(file) || fs.statSync(file).isDirectory();
    fs.cpSync(from, to, { recursive: true, filter });
    return filesIn(to).filter((file) => /\.d\.[cm]?ts$/.test(file));
  });
}

const emit = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck'];
const tsc = path.join(root, 'node_modules/.bin/tsc');
execFileSync(tsc, [...emit, '--rootDir', 'src', '--outDir', types], { cwd: root, stdio: ['ignore', 2, 2] });
const emitted = filesIn(types).filter((file) => file.endsWith('.d.ts'));

const reached = new Set([path.join(types, 'index.d.ts')]);
for (const file of reached) {
  for (const { specifier } of importsOf(fs.readFileSync(file, 'utf8'))) {
    if (specifier.startsWith('.')) {
      const target = path.join(file, '..', specifier.replace(/\.tsx?$/, '.d.ts'));
      if (emitted.includes(target)) reached.add(target);
    } else if (!isBuiltin(specifier)) {
      for (const copy of copyTypesOf(packageOf(specifier))) reached.add(copy);
    }
  }
}
for (const file of emitted) if (!reached.has(file)) fs.rmSync(file);
