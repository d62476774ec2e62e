// Bundles the commands and the library into dist/. Each command is a chunk of its own, loaded when it is used.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = path.join(import.meta.dirname, '..');
fs.rmSync(path.join(root, 'dist'), { recursive: true, force: true });

await build({
  absWorkingDir: root,
  entryPoints: { ralph: 'src/cli/ralph.ts', 'ralph-loop': 'src/cli/ralph-loop.ts', index: 'src/index.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The `main` of jsonc-parser is a UMD file whose requires a bundler cannot follow.
  mainFields: ['module', 'main'],
  // CommonJS dependencies require Node's own modules.
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
