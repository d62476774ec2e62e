// Checks that imports between the folders of src/ run one way. Usage: node scripts/check-imports.js [SRC]
import fs from 'node:fs';
import path from 'node:path';
import { importsOf } from './imports.js';
import { root } from './root.js';

const ADAPTERS = ['plan', 'engines', 'gates', 'git', 'sandbox', 'store'];
/** What each part may import, beside itself. */
const ALLOWED = {
  core: [],
  loop: ['core'],
  sys: ['core'],
  ...Object.fromEntries(ADAPTERS.map((adapter) => [adapter, ['core', 'sys']])),
  checks: ['core', 'sys', 'gates'],
  app: ['core', 'loop', 'sys', 'checks', ...ADAPTERS],
  tui: ['core', 'app'],
  web: ['core', 'app'],
  cli: ['core', 'app', 'tui', 'web'],
  'index.ts': ['core', 'app'],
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

for (const name of fs.readdirSync(src, { recursive: true }).filter((name) => /\.tsx?$/.test(name))) {
  const file = path.join(src, name);
  for (const { specifier, line } of importsOf(fs.readFileSync(file, 'utf8'))) {
    const reason = objection(file, specifier);
    if (!reason) continue;
    console.error(`${path.relative('.', file)}:${line}: imports ${specifier}, but ${reason}`);
    process.exitCode = 1;
  }
}
