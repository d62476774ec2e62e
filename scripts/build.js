// Bundles the commands and the library into dist/. Each command is a chunk of its own, loaded when it is used.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { writeLicences } from './licences.js';
import { nodeBundle } from './node-bundle.js';
import { dist, manifest, root } from './root.js';
import { copyWasm } from './wasm.js';

fs.rmSync(dist, { recursive: true, force: true });

const program = await build({
  ...nodeBundle,
  absWorkingDir: root,
  entryPoints: {
    ralph: 'src/cli/ralph.ts',
    'ralph-loop': 'src/cli/ralph-loop.ts',
    'after-kill': 'src/app/run/after-kill.ts',
    'browser-session': 'src/browser/session.ts',
    'browser-visitor': 'src/browser/visitor.ts',
    keeper: 'src/app/detach/keeper.ts',
    'demo-agent': 'src/app/demo/agent.ts',
    index: 'src/index.ts',
  },
  // Names stay, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
});

const page = await build({
  absWorkingDir: root,
  entryPoints: ['page.tsx', 'styles/page.css', 'index.html', 'icon.svg'].map((file) => `src/web/client/${file}`),
  outdir: 'dist/web',
  entryNames: '[name]',
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome111', 'firefox115', 'safari16.4'],
  metafile: true,
  logLevel: 'warning',
});

for (const bin of Object.values(manifest.bin)) fs.chmodSync(path.join(root, bin), 0o755);
writeLicences([program, page], await copyWasm(dist));
