// Installs the development tools unless they are current, so that `npm start` and `npm test` work in a fresh clone.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { readJson, root } from './root.js';

function isCurrent() {
  // A linked folder belongs to another checkout, and `npm ci` would empty it.
  if (fs.lstatSync(path.join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  return Object.entries(readJson(path.join(root, 'package-lock.json')).packages).every(
    ([dir, { version, optional }]) =>
      dir === '' || optional || readJson(path.join(root, dir, 'package.json'))?.version === version,
  );
}

if (!isCurrent()) {
  console.error('Installing the build tools…');
  // An outer npm hands its own settings down, such as those of `install --global` or `pack --dry-run`.
  const local = ['--global=false', '--prefix', root, '--dry-run=false', '--include=dev', '--include=optional'];
  const quick = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  // Stdout stays clear for `npm pack --json`.
  const { status, error } = spawnSync('npm', ['ci', ...local, ...quick], { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    console.error(`\`npm ci\` failed in ${root}${error ? `: ${error.message}` : ''}. Fix that, then try again.`);
    process.exit(1);
  }
}
