// Checks that imports run one way: between the folders of src/, and without a cycle.
// Usage: node scripts/check-imports.js [SRC]
import fs from 'node:fs';
import path from 'node:path';
import { importsOf } from './imports.js';
import { root } from './root.js';

const ADAPTERS = ['plan', 'engines', 'gates', 'git', 'forges', 'sandbox', 'store', 'browser'];
const BASE = ['core', 'sys'];
/** What each part may import, beside itself. */
const ALLOWED = {
  core: [],
  loop: ['core'],
  sys: ['core'],
  ...Object.fromEntries(ADAPTERS.map((adapter) => [adapter, BASE])),
  checks: [...BASE, 'gates', 'browser'],
  config: [...BASE, 'gates', 'git', 'plan'],
  'plan-store': [...BASE, 'loop', 'config', 'git', 'plan'],
  workspace: [...BASE, 'loop', 'config', 'gates', 'git', 'plan', 'plan-store', 'store'],
  app: [...BASE, 'loop', ...ADAPTERS, 'checks', 'config', 'plan-store', 'workspace'],
  tui: ['core', 'app', 'config'],
  web: ['core', 'app', 'config', 'plan-store'],
  cli: ['core', 'app', 'config', 'plan-store', 'tui', 'web'],
  'addon.ts': [...BASE, 'loop', ...ADAPTERS, 'app', 'cli', 'tui', 'config', 'plan-store', 'workspace'],
  'index.ts': ['core', 'app', 'config', 'plan-store'],
};
/** These import neither Node nor libraries, so that they can run anywhere. */
const PURE = ['core', 'loop'];

const src = path.resolve(process.argv[2] ?? path.join(root, 'src'));
const partOf = (file) => path.relative(src, file).split(path.sep)[0];

function objection(file, specifier) {
  const part = partOf(file);
  if (!ALLOWED[part]) return `${part} has no rule: add one to scripts/check-imports.js`;
  if (specifier.startsWith('.')) {
    const allowed = [part, ...ALLOWED[part]];
    const target = partOf(path.join(file, '..', specifier));
    // Files that ship beside src/, such as package.json, are data.
    if (allowed.includes(target) || (target === '..' && specifier.endsWith('.json'))) return undefined;
    return `${part} may import only ${allowed.join(', ')}`;
  }
  if (PURE.includes(part)) return `${part} imports neither Node nor libraries`;
  if (/^(node:)?child_process$/.test(specifier) && part !== 'sys') return 'only sys starts processes';
  return undefined;
}

function complain(text) {
  console.error(text);
  process.exitCode = 1;
}

const sourcesIn = (dir) =>
  fs
    .readdirSync(dir, { recursive: true })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => path.join(dir, name));

const imported = new Map();
for (const file of sourcesIn(src)) {
  imported.set(file, []);
  for (const { specifier, line } of importsOf(fs.readFileSync(file, 'utf8'))) {
    const reason = objection(file, specifier);
    if (reason) complain(`${path.relative('.', file)}:${line}: imports ${specifier}, but ${reason}`);
    if (specifier.startsWith('.')) imported.get(file).push(path.join(file, '..', specifier));
  }
}

const addOn = path.join(src, '../addons/temporal/src');
for (const file of fs.existsSync(addOn) ? sourcesIn(addOn) : []) {
  const targets = importsOf(fs.readFileSync(file, 'utf8')).map(({ specifier }) => path.join(file, '..', specifier));
  for (const target of targets.filter((one) => one.startsWith(`${src}/`) && partOf(one) !== 'addon.ts'))
    complain(`${path.relative('.', file)} imports ${path.relative('.', target)}, but an add-on imports only addon.ts`);
  imported.set(file, targets);
}

const finished = new Set();
function visit(file, trail) {
  if (trail.includes(file)) {
    const cycle = [...trail.slice(trail.indexOf(file)), file].map((one) => path.relative(src, one));
    return complain(`These import each other: ${cycle.join(' -> ')}`);
  }
  if (finished.has(file)) return;
  for (const next of imported.get(file) ?? []) visit(next, [...trail, file]);
  finished.add(file);
}
for (const file of imported.keys()) visit(file, []);
