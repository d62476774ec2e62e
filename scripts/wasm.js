import fs from 'node:fs';
import path from 'node:path';
import { transform } from 'esbuild';
import { root } from './root.js';

/** Copies the parser and the grammars that Ralph uses into `dist`, and returns their paths in this checkout. */
export async function copyWasm(dist) {
  const source = fs.readFileSync(path.join(root, 'src/checks/syntax/languages.ts'), 'utf8');
  const { code } = await transform(source, { loader: 'ts' });
  const { LANGUAGES } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  const files = [
    'node_modules/web-tree-sitter/web-tree-sitter.wasm',
    ...Object.keys(LANGUAGES).map((name) => `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  ];
  fs.mkdirSync(path.join(dist, 'wasm'), { recursive: true });
  for (const file of files) fs.copyFileSync(path.join(root, file), path.join(dist, 'wasm', path.basename(file)));
  return files;
}
